import { open } from "node:fs/promises";
import Sqlite from "better-sqlite3";
import { AppError } from "../../src/core/errors";
import { MIGRATIONS } from "./migrations";
import { createShutdownError } from "./normalize-error";

/** Returns the schema version. Closes `sqlite` and throws if the file is unreadable or from a newer release. */
function readVersion(sqlite: Sqlite.Database): number {
  let problem = "is from a newer Burnish and was left untouched. Update Burnish to open it";
  try {
    const version = sqlite.pragma("user_version", { simple: true }) as number;
    if (version <= MIGRATIONS.length) return version;
  } catch (error) {
    problem = `cannot be read (${(error as Error).message}) and was left untouched. Restore it from a backup, or choose another --dir`;
  }
  sqlite.close();
  throw new AppError("storage", `${sqlite.name} ${problem}.`);
}

export function checkDatabase(path: string): void {
  const sqlite = new Sqlite(path, { readonly: true });
  readVersion(sqlite);
  const checkResult = sqlite.pragma("quick_check", { simple: true });
  sqlite.close();
  if (checkResult !== "ok")
    throw new AppError("storage", `${path} is damaged (${checkResult}). Restore it from a backup.`);
}

/** A SQLite connection that caches prepared statements. The `Row` type parameter of a query is not validated. */
export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #currentFlush: Promise<unknown> = Promise.resolve();
  #nextFlush?: Promise<void>;

  /** A `readonly` database is not migrated, so it may have the schema of an earlier release. */
  constructor(path: string, { readonly = false } = {}) {
    this.#sqlite = new Sqlite(path, { readonly });
    const version = readVersion(this.#sqlite);
    if (readonly) return;
    this.#sqlite.pragma("journal_mode = WAL");
    this.#sqlite.pragma("synchronous = NORMAL");
    this.#sqlite.pragma("foreign_keys = ON");
    this.transaction(() => {
      for (const migrate of MIGRATIONS.slice(version)) migrate(this.#sqlite);
      this.#sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
    });
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#prepareStatement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepareStatement(sql).all(...values) as Row[];
  }

  iterate<Row>(sql: string, ...values: unknown[]): IterableIterator<Row> {
    return this.#prepareStatement(sql).iterate(...values) as IterableIterator<Row>;
  }

  /** Returns the number of changed rows. */
  run(sql: string, ...values: unknown[]): number {
    return this.#prepareStatement(sql).run(...values).changes;
  }

  transaction<Result>(callback: () => Result): Result {
    this.#assertOpen();
    return this.#sqlite.transaction(callback)();
  }

  /**
   * For a transaction of several megabytes, whose commit would include a checkpoint and its two syncs. Here the log is
   * synced in the background, and the checkpoint follows in a later turn of the event loop.
   */
  async runBulkTransaction<Result>(callback: () => Result): Promise<Result> {
    this.#assertOpen();
    const checkpointPageCount = this.#sqlite.pragma("wal_autocheckpoint", { simple: true });
    this.#sqlite.pragma("wal_autocheckpoint = 0");
    let result: Result;
    try {
      result = this.transaction(callback);
    } finally {
      this.#sqlite.pragma(`wal_autocheckpoint = ${checkpointPageCount}`);
    }
    await this.flush();
    this.#assertOpen();
    this.#sqlite.pragma("wal_checkpoint(PASSIVE)");
    return result;
  }

  /**
   * Syncs the write-ahead log, so that all commits survive a power failure and not only a crash. SQLite's
   * `synchronous = FULL` would instead block the event loop on every commit.
   */
  flush(): Promise<void> {
    this.#nextFlush ??= this.#currentFlush.then(async () => {
      this.#nextFlush = undefined;
      const walFile = await open(`${this.#sqlite.name}-wal`, "r+");
      await walFile.datasync().finally(() => walFile.close());
    });
    this.#currentFlush = this.#nextFlush.catch(() => {});
    return this.#nextFlush;
  }

  /** Opens a read-only connection to the same file. Its open queries do not block writes on this connection. */
  openReader(): Database {
    this.#assertOpen();
    return new Database(this.#sqlite.name, { readonly: true });
  }

  /** Makes `callback` available to SQL as the variadic function `name`. */
  defineFunction(name: string, callback: (...values: unknown[]) => void): void {
    this.#assertOpen();
    this.#sqlite.function(name, { varargs: true }, callback);
  }

  close(): void {
    this.#sqlite.close();
  }

  /**
   * A request that is in progress during shutdown fails at its next query, with a `cancelled` error that is not logged.
   */
  #assertOpen(): void {
    if (!this.#sqlite.open) throw createShutdownError();
  }

  #prepareStatement(sql: string): Sqlite.Statement {
    this.#assertOpen();
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
