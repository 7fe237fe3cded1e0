import type { Database } from "./database";

interface WriteBatch {
  writes: (() => void)[];
  commit: Promise<void>;
}

/** Batches the writes of one event loop iteration into one transaction, because a commit costs more than a row. */
export class GroupCommit {
  #batch?: WriteBatch;

  constructor(private readonly db: Database) {}

  /** Resolves when `write` is committed. If one write of a batch throws, the whole batch is rolled back. */
  write(write: () => void): Promise<void> {
    this.#batch ??= this.#createBatch();
    this.#batch.writes.push(write);
    return this.#batch.commit;
  }

  #createBatch(): WriteBatch {
    const writes: (() => void)[] = [];
    const commit = new Promise((resolve) => setImmediate(resolve)).then(() => {
      this.#batch = undefined;
      this.db.transaction(() => {
        for (const write of writes) write();
      });
    });
    return { writes, commit };
  }
}
