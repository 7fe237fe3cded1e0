import { groupBy } from "../../../../src/core/group-by";
import type { FileChanges, Site } from "../../../sites/site";
import { loadSourceFile, type SourceFile } from "../syntax/source-file";
import { applyOperations } from "./apply-operations";
import { diffTrees } from "./diff-trees";
import type { Edit, TreeDiff } from "./edit";
import { ConflictError, EditRebaser } from "./rebase-edits";

/** `before` and `after` are absent if the file is compared as a whole. */
export interface FileDiff extends TreeDiff {
  before?: SourceFile;
  after?: SourceFile;
}

export interface SiteDiff {
  before: Site;
  after: Site;
  /** The files that differ, by path. */
  files: Map<string, FileDiff>;
}

function getAsset(site: Site, path: string): { asset: string } | null {
  const file = site.files.get(path);
  return file ? { asset: file.asset } : null;
}

function hasSameFile(first: Site, second: Site, path: string): boolean {
  return getAsset(first, path)?.asset === getAsset(second, path)?.asset;
}

async function diffFile(beforeSite: Site, afterSite: Site, path: string): Promise<FileDiff> {
  const [before, after] = [await loadSourceFile(beforeSite, path), await loadSourceFile(afterSite, path)];
  if (before && after && before.text !== after.text)
    return { before, after, ...(await diffTrees(path, before.root, after.root)) };
  const action = before && after ? "format" : "file";
  return { edits: [{ path, action, operations: [], links: [] }], counterparts: new Map() };
}

export async function diffSites(before: Site, after: Site): Promise<SiteDiff> {
  const files = new Map<string, FileDiff>();
  for (const path of after.listChangedPaths(before)) files.set(path, await diffFile(before, after, path));
  return { before, after, files };
}

export function listEdits({ files }: SiteDiff): Edit[] {
  return [...files.values()].flatMap(({ edits }) => edits);
}

/** Returns the later version of `diff` without `removedEdits`. */
export function removeEdits({ before, after, files }: SiteDiff, removedEdits: readonly Edit[]): Promise<Site> {
  const changes: FileChanges = {};
  const removedSet = new Set(removedEdits);
  for (const path of new Set(removedEdits.map((edit) => edit.path))) {
    const file = files.get(path) as FileDiff;
    const operations = file.edits.flatMap((edit) => (removedSet.has(edit) ? [] : edit.operations));
    changes[path] =
      file.before && operations.length > 0 ? applyOperations(file.before.root, operations) : getAsset(before, path);
  }
  return after.withFiles(changes);
}

/** Applies edits of `diff` to `target`, which is any other version of the site. */
export class SiteMerger {
  readonly #targetDiffs = new Map<string, Promise<{ root?: SourceFile["root"]; rebaser: EditRebaser }>>();

  constructor(
    private readonly diff: SiteDiff,
    private readonly target: Site,
  ) {}

  /** Returns the files that `groups` change. Throws a `ConflictError` if one of the groups conflicts with the target. */
  async merge(groups: readonly (readonly Edit[])[]): Promise<FileChanges> {
    const { before, after, files } = this.diff;
    const changes: FileChanges = {};
    for (const [path, edits] of groupBy(groups.flat(), (edit) => edit.path)) {
      const file = files.get(path) as FileDiff;
      if (hasSameFile(this.target, after, path)) continue;
      if (hasSameFile(this.target, before, path)) {
        const operations = edits.flatMap((edit) => edit.operations);
        const isPartial = file.before && edits.length < file.edits.length;
        changes[path] =
          isPartial && file.before ? applyOperations(file.before.root, operations) : getAsset(after, path);
        continue;
      }
      if (!this.target.files.has(path)) throw new ConflictError(`this card has no file ${path}`);
      const { root, rebaser } = await this.#diffTarget(path, file);
      if (!root) throw new ConflictError(`this card has another version of ${path}`);
      const operations = groups.flatMap((group) => rebaser.rebase(group.filter((edit) => edit.path === path)));
      if (operations.length > 0) changes[path] = applyOperations(root, operations);
    }
    return changes;
  }

  #diffTarget(path: string, { before }: FileDiff): Promise<{ root?: SourceFile["root"]; rebaser: EditRebaser }> {
    const targetDiff =
      this.#targetDiffs.get(path) ??
      loadSourceFile(this.target, path).then(async (file) => {
        const diff = before && file ? await diffTrees(path, before.root, file.root) : undefined;
        return { root: diff && file?.root, rebaser: new EditRebaser(diff ?? { edits: [], counterparts: new Map() }) };
      });
    this.#targetDiffs.set(path, targetDiff);
    return targetDiff;
  }
}
