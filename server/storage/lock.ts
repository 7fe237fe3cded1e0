import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { z } from "zod";
import type { Workspace } from "./workspace";

const lockOwnerSchema = z.object({
  url: z.string(),
  token: z.string().optional(),
  /** True if the owner is a CLI command, whose server stops when the command ends. */
  temporary: z.boolean().optional(),
  /** True if `burnish mcp` started the owner, which gives up the workspace when the designer starts a studio. */
  background: z.boolean().optional(),
});
export type LockOwner = z.output<typeof lockOwnerSchema>;

interface Lock {
  writeOwner(owner: LockOwner): void;
  release(): void;
}

function getOwnerPath(workspace: Workspace): string {
  return join(workspace.artifacts, "owner.json");
}

/**
 * Returns undefined if another process owns the workspace. The lock is an exclusive SQLite transaction on an empty
 * file. Every operating system releases it when the process exits, so a crash leaves no stale lock.
 */
export function acquireLock(workspace: Workspace): Lock | undefined {
  mkdirSync(workspace.artifacts, { recursive: true });
  const lockDb = new Sqlite(join(workspace.artifacts, "owner.lock"), { timeout: 0 });
  try {
    lockDb.pragma("journal_mode = MEMORY");
    lockDb.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lockDb.close();
    if (error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  rmSync(getOwnerPath(workspace), { force: true });
  return {
    writeOwner: (owner) => writeFileSync(getOwnerPath(workspace), JSON.stringify(owner), { mode: 0o600 }),
    release(): void {
      rmSync(getOwnerPath(workspace), { force: true });
      lockDb.close();
    },
  };
}

/** Returns true if a running server has published its address. The address that a crash leaves behind is removed. */
export function hasLockOwner(workspace: Workspace): boolean {
  if (!readLockOwner(workspace)) return false;
  const lock = acquireLock(workspace);
  lock?.release();
  return lock === undefined;
}

/** Returns undefined while the owner is starting, and after it has released the lock. */
export function readLockOwner(workspace: Workspace): LockOwner | undefined {
  try {
    return lockOwnerSchema.parse(JSON.parse(readFileSync(getOwnerPath(workspace), "utf8")));
  } catch {
    return undefined;
  }
}
