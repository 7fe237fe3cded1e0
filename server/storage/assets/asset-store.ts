import { createHash, hash, randomUUID, subtle } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { AppError } from "../../../src/core/errors";
import { formatBytes } from "../../../src/core/format";
import { LIMITS } from "../../../src/core/limits";
import { isSiteAsset } from "../../../src/core/site-paths";
import { assetIdSchema } from "../../../src/core/values";
import { Database } from "../database";
import { createShutdownError } from "../normalize-error";
import { renameFile } from "../rename-file";
import type { Workspace } from "../workspace";
import { writeFileAtomic } from "../write-file-atomic";
import { readManifest, readManifestFile } from "./manifest";
import { StoredFiles } from "./stored-files";

const SUBSTITUTE_VARIANT = "substitute.png";
/** Below this size, handing a file to the thread pool costs more than reading or hashing it. */
const MAX_SYNC_BYTES = 64 * 1024;

export async function readStoredFile(path: string): Promise<Buffer> {
  return statSync(path).size <= MAX_SYNC_BYTES ? readFileSync(path) : readFile(path);
}

/** A content-addressed file store. Assets are immutable, so files that are derived from them never become stale. */
export class AssetStore {
  readonly files: StoredFiles;
  readonly #pendingDerivations = new Map<string, Promise<string>>();
  #isClosed = false;

  /** Without `db`, each file is hashed when this store first checks it. */
  constructor(
    private readonly workspace: Workspace,
    db = new Database(":memory:"),
  ) {
    this.files = new StoredFiles(db);
  }

  /** Replaces a stored file whose content differs from `bytes`, which repairs it. */
  async put(bytes: Uint8Array, extension: string): Promise<string> {
    const digest =
      bytes.length <= MAX_SYNC_BYTES
        ? hash("sha256", bytes)
        : Buffer.from(await subtle.digest("SHA-256", bytes)).toString("hex");
    const id = `${digest}.${extension}`;
    const path = this.getPath(id);
    // A file that cannot be read is replaced like a damaged one.
    const storedBytes = existsSync(path) ? await readStoredFile(path).catch(() => undefined) : undefined;
    if (storedBytes?.equals(bytes) && this.files.updateRecord(path)) return id;
    await writeFileAtomic(path, bytes, { flush: true });
    this.files.updateRecord(path);
    return id;
  }

  /** Stores a file that can be regenerated for free and is too large to buffer. `write` receives a temporary path. */
  async putDisposable(extension: string, write: (path: string) => Promise<void>): Promise<string> {
    const partialPath = join(this.workspace.artifacts, "derived", `${randomUUID()}.partial.${extension}`);
    mkdirSync(dirname(partialPath), { recursive: true });
    try {
      await write(partialPath);
      const id = `${await hashFile(partialPath)}.${extension}`;
      mkdirSync(dirname(this.getPath(id)), { recursive: true });
      if (this.has(id)) return id;
      renameFile(partialPath, this.getPath(id));
      this.files.updateRecord(this.getPath(id));
      return id;
    } finally {
      if (existsSync(partialPath)) await rm(partialPath, { force: true });
    }
  }

  /** Stores the PNG `substituteId` as the fallback for `id`, a lost screenshot whose page now renders differently. */
  async putSubstitute(id: string, substituteId: string): Promise<void> {
    await this.deriveFile(id, SUBSTITUTE_VARIANT, () => this.read(substituteId));
  }

  /** Returns false for a missing or damaged file. */
  has(id: string): boolean {
    return this.files.getAssetStatus(this.getPath(id)) === "intact";
  }

  /** Like `has`, but for a manifest also checks the files that it lists itself, such as the page of a filled row. */
  hasWithOwnFiles(id: string): boolean {
    return this.has(id) && (!isSiteAsset(id) || readManifestFile(this, id).files.every(({ asset }) => this.has(asset)));
  }

  /** Returns the asset's path relative to `artifacts/`. */
  getFilename(id: string): string {
    if (!assetIdSchema.safeParse(id).success) throw new AppError("not-found", `“${id}” is not an asset id.`);
    return `assets/${id.slice(0, 2)}/${id}`;
  }

  getPath(id: string): string {
    return join(this.workspace.artifacts, this.getFilename(id));
  }

  /** Returns the path of the intact asset or of its substitute, if there is one. */
  findPath(id: string): string | undefined {
    if (this.has(id)) return this.getPath(id);
    const substitutePath = this.getDerivedPath(id, SUBSTITUTE_VARIANT);
    return this.files.hasDerivedFile(substitutePath) ? substitutePath : undefined;
  }

  /** Like `findPath`, but throws for a missing or damaged file. `sitePath` is the asset's path in a site. */
  getVerifiedPath(id: string, sitePath?: string): string {
    const path = this.findPath(id);
    if (path) return path;
    const problem = existsSync(this.getPath(id)) ? "is damaged on disk" : "is not in this workspace";
    const remedy = id.endsWith(".v") ? "Run again to recreate it" : "Add it again";
    const subject = sitePath ? `site's file “${sitePath}”` : `file ${id.slice(0, 8)}`;
    throw new AppError("not-found", `The ${subject} ${problem}. ${remedy}.`);
  }

  /** Throws if the asset `id`, or any file of the site that it is the manifest of, is missing or damaged. */
  verifyAsset(id: string): void {
    this.getVerifiedPath(id);
    if (isSiteAsset(id)) for (const { asset, path } of readManifest(this, id).files) this.getVerifiedPath(asset, path);
  }

  /**
   * Returns the path of a file that is derived from the asset `id`, such as a thumbnail. The file may be evicted at any
   * time.
   */
  getDerivedPath(id: string, variant: string): string {
    return join(this.workspace.artifacts, "derived", `${this.getFilename(id)}.${variant}`);
  }

  /**
   * Returns the path of a derived file, and calls `createBytes` if the file is missing. Concurrent calls share one
   * write.
   */
  async deriveFile(id: string, variant: string, createBytes: () => Promise<Uint8Array>): Promise<string> {
    const path = this.getDerivedPath(id, variant);
    if (this.files.hasDerivedFile(path)) return path;
    if (this.#isClosed) throw createShutdownError();
    const derivation =
      this.#pendingDerivations.get(path) ??
      createBytes()
        .then((bytes) => writeFileAtomic(path, bytes, { flush: false }))
        .then(() => {
          this.files.updateRecord(path);
          return path;
        })
        .finally(() => this.#pendingDerivations.delete(path));
    this.#pendingDerivations.set(path, derivation);
    return derivation;
  }

  /** Resolves when all pending derived files are written. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#pendingDerivations.values());
  }

  async read(id: string): Promise<Buffer> {
    return readFile(this.getVerifiedPath(id));
  }

  /** A string is stored as UTF-8. */
  async putPage(html: string | Buffer): Promise<string> {
    const bytes = typeof html === "string" ? Buffer.from(html) : html;
    if (bytes.length <= LIMITS.pageBytes) return this.put(bytes, "html");
    throw new AppError(
      "limit",
      `A page may be at most 25 MB; this one is ${formatBytes(bytes.length)}. Make its embedded images or fonts smaller.`,
    );
  }
}

/**
 * Shared by all calls, because one buffer per file would trigger frequent garbage collection. No use of it spans an
 * `await`.
 */
const readBuffer = Buffer.allocUnsafeSlow(256 * 1024);

/** Reads synchronously, because the file was just written and is still in the page cache. */
async function hashFile(path: string): Promise<string> {
  const fileHash = createHash("sha256");
  const descriptor = openSync(path, "r");
  try {
    for (let length = readSync(descriptor, readBuffer); length > 0; length = readSync(descriptor, readBuffer)) {
      fileHash.update(readBuffer.subarray(0, length));
      await setImmediate();
    }
    return fileHash.digest("hex");
  } finally {
    closeSync(descriptor);
  }
}
