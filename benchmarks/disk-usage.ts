import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import Database from "better-sqlite3";

/** Returns the size in bytes of each file of a workspace, by name. A database has the size of its pages in use. */
export function readDiskUsage(workspaceDirectory) {
  const directory = join(workspaceDirectory, "artifacts");
  const sizesByName = new Map();
  for (const path of readdirSync(directory, { recursive: true })) {
    const stats = statSync(join(directory, path), { throwIfNoEntry: false });
    // The write-ahead log is reused, so it does not grow with the content.
    if (!stats?.isFile() || /-(wal|shm)$/.test(path)) continue;
    sizesByName.set(basename(path), /\.(db|sqlite)$/.test(path) ? getDatabaseBytes(join(directory, path)) : stats.size);
  }
  return sizesByName;
}

function getDatabaseBytes(path) {
  const database = new Database(path, { readonly: true });
  const [pageCount, freePageCount, pageSize] = ["page_count", "freelist_count", "page_size"].map((name) =>
    database.pragma(name, { simple: true }),
  );
  database.close();
  return (pageCount - freePageCount) * pageSize;
}

/** Returns the kilobytes by which the files whose names satisfy `isIncluded` grew from `before` to `after`. */
export function getGrowthKilobytes(before, after, isIncluded = (_name) => true) {
  const sumSizes = (sizesByName) =>
    [...sizesByName].reduce((sum, [name, size]) => sum + (isIncluded(name) ? size : 0), 0);
  return (sumSizes(after) - sumSizes(before)) / 1024;
}
