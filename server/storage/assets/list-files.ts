import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";

export interface FileEntry {
  name: string;
  path: string;
  bytes: number;
  modifiedAt: number;
}

/**
 * Lists `directory` recursively. Each directory is read synchronously, which is several times faster than awaiting each
 * file.
 */
export async function listFiles(directory: string): Promise<FileEntry[]> {
  await yieldToEventLoop();
  const entries = existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : [];
  const files = entries.flatMap((entry): FileEntry[] => {
    const path = join(directory, entry.name);
    const stats = entry.isFile() ? statSync(path, { throwIfNoEntry: false }) : undefined;
    return stats ? [{ name: entry.name, path, bytes: stats.size, modifiedAt: stats.mtimeMs }] : [];
  });
  const fileLists: FileEntry[][] = [files];
  for (const entry of entries) if (entry.isDirectory()) fileLists.push(await listFiles(join(directory, entry.name)));
  return fileLists.flat();
}

export function getTotalBytes(files: readonly FileEntry[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes, 0);
}
