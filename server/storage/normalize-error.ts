import { AppError, type ErrorInfo, toErrorInfo } from "../../src/core/errors";

const DISK_FULL_MESSAGE = "There is no space left on the disk: free some space, then try again.";
const NOT_WRITABLE_MESSAGE =
  "Burnish cannot write to that folder: make it writable, or choose another workspace with --dir.";

const MISSING_BINDINGS_MESSAGE =
  "SQLite is not compiled for this Node: allow the install script of better-sqlite3, and run “npm rebuild better-sqlite3”.";

const DISK_ERROR_MESSAGES: Partial<Record<string, string>> = {
  ENOSPC: DISK_FULL_MESSAGE,
  EDQUOT: DISK_FULL_MESSAGE,
  EFBIG: DISK_FULL_MESSAGE,
  SQLITE_FULL: DISK_FULL_MESSAGE,
  SQLITE_IOERR_WRITE: DISK_FULL_MESSAGE,
  EACCES: NOT_WRITABLE_MESSAGE,
  EPERM: NOT_WRITABLE_MESSAGE,
  ENOTDIR: NOT_WRITABLE_MESSAGE,
  EROFS: NOT_WRITABLE_MESSAGE,
  SQLITE_READONLY: NOT_WRITABLE_MESSAGE,
  SQLITE_CANTOPEN: NOT_WRITABLE_MESSAGE,
};

export function createShutdownError(): AppError {
  return new AppError("cancelled", "Burnish is shutting down. Start it again to continue.");
}

/** Converts a server error to its API form, with a remedy for known storage errors. Logs unexpected errors. */
export function normalizeError(error: unknown): ErrorInfo {
  const diskMessage = DISK_ERROR_MESSAGES[(error as NodeJS.ErrnoException | undefined)?.code ?? ""];
  if (diskMessage) return { code: "storage", message: diskMessage };
  const errorInfo = toErrorInfo(error);
  // libvips reports the operating system's error message without the error code.
  if (
    /No space left on device|File too large|Disk quota exceeded/.test(errorInfo.message) &&
    errorInfo.code === "internal"
  )
    return { code: "storage", message: DISK_FULL_MESSAGE };
  if (/bindings file|NODE_MODULE_VERSION/.test(errorInfo.message))
    return { code: "storage", message: MISSING_BINDINGS_MESSAGE };
  if (errorInfo.code === "internal") console.error(error);
  return errorInfo;
}
