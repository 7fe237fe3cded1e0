import { lstatSync, realpathSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { AppError } from "../../src/core/errors";
import { formatNames } from "../../src/core/format";
import { findExcludedPrefix, isPrivatePath } from "../../src/core/site-paths";
import { isInside } from "../cli/local-files";
import { isSameContent } from "../cli/output-writer";
import type { Workspace } from "../storage/workspace";
import { writeFileAtomic } from "../storage/write-file-atomic";

export interface OutputFile {
  /** Relative to the project directory. */
  path: string;
  content: Uint8Array;
  /** Whether Burnish stores `existingContent` too, so that replacing it loses nothing. */
  isRecoverable?(existingContent: Buffer): Promise<boolean>;
}

export type WriteOutcome = Record<"created" | "replaced" | "unchanged", string[]>;

const MAX_LISTED_PATHS = 10;

/** Resolves the symbolic links in the part of `path` that exists. Throws for a link whose target does not exist. */
function resolveLinks(path: string): string {
  const exists = dirname(path) === path || lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  return exists ? realpathSync.native(path) : join(resolveLinks(dirname(path)), basename(path));
}

/** The directory that an agent may read and write. Every path that it gives passes through `resolvePath`. */
export class ProjectDirectory {
  readonly root: string;

  constructor(
    root: string,
    readonly workspace: Workspace,
    private readonly configDirectory: string,
  ) {
    this.root = resolveLinks(resolve(root));
  }

  /** The database, the assets, the server's token and the saved API keys, which may be inside `root`. */
  listProtectedPaths(): string[] {
    return [this.workspace.artifacts, this.configDirectory].map((path) => resolveLinks(resolve(path)));
  }

  /** Returns the real path of `path`, which need not exist. Throws unless an agent may read and write it. */
  resolvePath(path: string): string {
    if (dirname(this.root) === this.root)
      throw new AppError(
        "forbidden",
        `burnish mcp was started in ${this.root}, which would give access to every file. Add --root and a project's directory to its arguments.`,
      );
    const createError = (reason: string): AppError => new AppError("forbidden", `“${path}” ${reason}.`);
    const outsideError = createError(`is not a path inside ${this.root}, the only directory that an agent may use`);
    let realPath: string;
    try {
      realPath = resolveLinks(resolve(this.root, path));
    } catch {
      throw outsideError;
    }
    if (!isInside(this.root, realPath)) throw outsideError;
    if (this.listProtectedPaths().some((directory) => isInside(directory, realPath)))
      throw createError("is one of Burnish’s own files, which an agent may not use");
    const relativePath = relative(this.root, realPath).replaceAll(sep, "/");
    if (findExcludedPrefix(relativePath) || isPrivatePath(relativePath))
      throw createError("is hidden, or may hold credentials or server code, so an agent may not use it");
    return realPath;
  }

  /** Returns undefined if `path` does not exist. */
  async findContent(path: string): Promise<Buffer | undefined> {
    const realPath = this.resolvePath(path);
    const stats = await stat(realPath).catch(() => undefined);
    if (stats && !stats.isFile())
      throw new AppError("invalid", `“${path}” exists and is not a file. Give another path.`);
    return stats && readFile(realPath);
  }

  /** Checks all of `files` before it writes any. Without `overwrite`, it throws if content that exists only on disk would be lost. */
  async writeFiles(files: readonly OutputFile[], overwrite: boolean): Promise<WriteOutcome> {
    const outcome: WriteOutcome = { created: [], replaced: [], unchanged: [] };
    const conflictingPaths: string[] = [];
    const writes: { realPath: string; content: Uint8Array; mode: number | undefined }[] = [];
    for (const { path, content, isRecoverable } of files) {
      const existingContent = await this.findContent(path);
      if (existingContent && isSameContent(path, existingContent, content)) {
        outcome.unchanged.push(path);
        continue;
      }
      if (existingContent && !overwrite && !(await isRecoverable?.(existingContent))) conflictingPaths.push(path);
      outcome[existingContent ? "replaced" : "created"].push(path);
      const realPath = this.resolvePath(path);
      writes.push({ realPath, content, mode: existingContent && (await stat(realPath)).mode });
    }
    if (conflictingPaths.length > 0)
      throw new AppError(
        "conflict",
        `Nothing was written, because Burnish has no copy of the present content of ${formatNames(conflictingPaths, MAX_LISTED_PATHS)}. Give another path, or ask the designer whether that content may be lost and pass overwrite: true.`,
      );
    for (const { realPath, content, mode } of writes) await writeFileAtomic(realPath, content, { flush: true, mode });
    return outcome;
  }
}
