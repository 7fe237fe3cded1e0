import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { renameFile } from "./rename-file";

interface WriteOptions {
  /** Syncs the file to disk, so that it survives a power failure. */
  flush: boolean;
  mode?: number;
  /** Returns the next path to try if the previous one exists. Without it, an existing file is replaced. */
  getNextPath?: () => string;
}

/** Writes `bytes` to a temporary file and renames it, so readers never see a partial file. Returns the final path. */
export async function writeFileAtomic(
  path: string,
  bytes: Uint8Array | string,
  { getNextPath, ...options }: WriteOptions,
): Promise<string> {
  const partialPath = `${path}.${randomUUID()}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    await writeFile(partialPath, bytes, options);
    // The existence check and the rename are synchronous, so two writers never get the same path.
    let targetPath = path;
    while (getNextPath && existsSync(targetPath)) targetPath = getNextPath();
    renameFile(partialPath, targetPath);
    return targetPath;
  } catch (error) {
    await rm(partialPath, { force: true });
    throw error;
  }
}
