import { randomUUID } from "node:crypto";
import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Site } from "../../sites/site";
import { renameFile } from "../../storage/rename-file";

/** Writes `site` as a new directory at `path`, or at the first unused `getNextPath()`. Returns the final path. */
export async function writeSiteDirectory(
  site: Site,
  path: string,
  getNextPath: () => string,
  signal: AbortSignal,
): Promise<string> {
  const partialPath = join(dirname(path), `${randomUUID()}.partial`);
  try {
    for (const filePath of site.files.keys()) {
      signal.throwIfAborted();
      const targetPath = join(partialPath, filePath);
      await mkdir(dirname(targetPath), { recursive: true });
      // On a case-insensitive file system, `COPYFILE_EXCL` fails instead of replacing a file that differs only in case.
      await copyFile(site.getStoredPath(filePath), targetPath, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    }
    // The existence check and the rename are synchronous, so two writers never get the same path.
    let finalPath = path;
    while (existsSync(finalPath)) finalPath = getNextPath();
    renameFile(partialPath, finalPath);
    return finalPath;
  } catch (error) {
    await rm(partialPath, { recursive: true, force: true });
    throw error;
  }
}
