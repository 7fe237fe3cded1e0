import { readdir, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";

const PARTIAL_NAME_PATTERN = /(^|\.)[0-9a-f-]{36}\.partial$/;

/** Deletes the temporary files and directories that a killed Save left in `exportsDirectory` before `startedAt`. */
export async function deletePartialExports(exportsDirectory: string, startedAt: number): Promise<void> {
  // The directory may not exist, and the user may have put files beside the runs' directories.
  const listPaths = async (directory: string): Promise<string[]> =>
    (await readdir(directory).catch(() => [])).map((name) => join(directory, name));
  for (const runDirectory of await listPaths(exportsDirectory)) {
    for (const path of await listPaths(runDirectory)) {
      if (!PARTIAL_NAME_PATTERN.test(basename(path))) continue;
      const stats = await stat(path).catch(() => undefined);
      if (stats && stats.mtimeMs < startedAt) await rm(path, { recursive: true, force: true });
    }
  }
}
