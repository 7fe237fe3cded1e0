import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Database } from "../database";

export type FileStatus = "intact" | "missing" | "damaged";

interface FileRecord {
  size: number | null;
  modifiedAt: number | null;
}

/** Whether the SHA-256 of the asset at `path` is the one in its file name. */
export function matchesHash(path: string): boolean {
  return basename(path).startsWith(`${hash("sha256", readFileSync(path))}.`);
}

/**
 * Stores the size and modification time of each file that was written or verified, so that a check costs one `stat`.
 */
export class StoredFiles {
  constructor(private readonly db: Database) {}

  /** Hashes the file only if it has no record, or has been modified without a change of size. */
  getAssetStatus(path: string): FileStatus {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "missing";
    const { size, modifiedAt } = this.#getRecord(path);
    if (size !== null && size !== stats.size) return "damaged";
    if (modifiedAt === stats.mtimeMs) return "intact";
    if (!matchesHash(path)) return "damaged";
    this.updateRecord(path);
    return "intact";
  }

  /** A derived file has no hash, so only its size is compared. */
  hasDerivedFile(path: string): boolean {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    return size > 0 && size === (this.#getRecord(path).size ?? size);
  }

  /** Records the current size and modification time of the file at `path`. Returns false if there is no such file. */
  updateRecord(path: string): boolean {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return false;
    try {
      this.db.run("INSERT OR REPLACE INTO stored_files VALUES (?, ?, ?)", basename(path), stats.size, stats.mtimeMs);
    } catch {
      // A full disk must not fail a read. Without a record, the next check hashes the file again.
    }
    return true;
  }

  /** Returns the `names` that have no record. */
  findUnrecorded(names: readonly string[]): string[] {
    const sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT name FROM stored_files)";
    return this.db.all<{ value: string }>(sql, JSON.stringify(names)).map(({ value }) => value);
  }

  /** Adds a record without size or modification time for each of `names`, so that the next check hashes the file. */
  addUnverifiedRecords(names: readonly string[]): void {
    this.db.run("INSERT OR IGNORE INTO stored_files (name) SELECT value FROM json_each(?)", JSON.stringify(names));
  }

  deleteRecords(names: readonly string[]): void {
    this.db.run("DELETE FROM stored_files WHERE name IN (SELECT value FROM json_each(?))", JSON.stringify(names));
  }

  #getRecord(path: string): FileRecord {
    const sql = "SELECT size, modified_at AS modifiedAt FROM stored_files WHERE name = ?";
    return this.db.get<FileRecord>(sql, basename(path)) ?? { size: null, modifiedAt: null };
  }
}
