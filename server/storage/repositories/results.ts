import { AppError, type ErrorInfo, errorInfoSchema } from "../../../src/core/errors";
import type { Path, Result, StepDetails } from "../../../src/core/workflow/run";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";
import { storedResultSchema } from "./step-schemas";

/** Identifies the results of one node for one item. */
export interface ResultSlot {
  workflowId: string;
  nodeId: string;
  item: string;
}

/** Identifies one of a node's cache entries. */
export interface CacheAddress {
  item: string;
  key: string;
}

export interface StoredResult extends Result {
  item: string;
  /** Only previews have used the result, so it is deleted once no node displays it. */
  draft: boolean;
}

export interface Pagination {
  limit: number;
  offset: number;
}

interface AddResultOptions {
  draft: boolean;
  /** If true, any node with the same cache key may reuse the result. */
  shared: boolean;
  /** The asset that represents the result in the gallery. */
  galleryAsset?: string;
  /** If true, the cache entry keeps a result that the canvas displays, and the new result is only in the history. */
  keepsDisplayedEntry?: boolean;
}

interface ResultRow {
  id: string;
  result: string;
  item: string;
  draft: number;
}

const SLOT_FILTER = "cache_entries.workflow_id = ? AND cache_entries.node_id = ? AND cache_entries.item = ?";
const ENTRY_FILTER = `${SLOT_FILTER} AND cache_entries.key = ?`;

/** Parses a `path` column that contains dot-separated indexes. */
export function parsePathColumn(path: string): Path {
  return path === "" ? [] : path.split(".").map(Number);
}

function toResult({ id, result }: Pick<ResultRow, "id" | "result">): Result {
  return parseJsonColumn(storedResultSchema, result, "results.result", id);
}

function toStoredResult(row: ResultRow): StoredResult {
  return { ...toResult(row), item: row.item, draft: row.draft === 1 };
}

/** Stores the history of results, and the cache entries that map a slot and a cache key to a result or an error. */
export class ResultStore {
  constructor(private readonly db: Database) {}

  /** Inserts `result` and its cache entry. Must be called inside a transaction. */
  add(slot: ResultSlot, key: string, result: Result, options: AddResultOptions): void {
    const { draft, shared, galleryAsset, keepsDisplayedEntry } = options;
    this.db.run(
      `INSERT INTO results (id, workflow_id, node_id, item, shared_key, draft, gallery_asset, result)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      result.id,
      slot.workflowId,
      slot.nodeId,
      slot.item,
      shared ? key : null,
      Number(draft),
      galleryAsset ?? null,
      JSON.stringify(result),
    );
    if (!keepsDisplayedEntry || !this.#isEntryDisplayed(slot, key)) this.setCacheEntry(slot, key, result.id);
  }

  #isEntryDisplayed({ workflowId, nodeId, item }: ResultSlot, key: string): boolean {
    const sql = `SELECT 1 FROM cache_entries JOIN latest_steps USING (workflow_id, node_id, result_id) WHERE ${ENTRY_FILTER}`;
    return this.db.get(sql, workflowId, nodeId, item, key) !== undefined;
  }

  setCacheEntry({ workflowId, nodeId, item }: ResultSlot, key: string, resultId: string): void {
    this.db.run(
      `INSERT INTO cache_entries (workflow_id, node_id, item, key, result_id) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET result_id = excluded.result_id, failure = NULL, rerun_run_id = NULL`,
      ...[workflowId, nodeId, item, key, resultId],
    );
  }

  /** Leaves the entry's `result_id` unchanged, so that a failed re-run does not evict a cached result. */
  cacheError({ workflowId, nodeId, item }: ResultSlot, key: string, failure: ErrorInfo): void {
    this.db.run(
      `INSERT INTO cache_entries (workflow_id, node_id, item, key, failure) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET failure = excluded.failure, rerun_run_id = NULL`,
      ...[workflowId, nodeId, item, key, JSON.stringify(failure)],
    );
  }

  getCacheEntry({ workflowId, nodeId, item }: ResultSlot, key: string): { result?: StoredResult; failure?: ErrorInfo } {
    const row = this.db.get<ResultRow & { failure: string | null }>(
      `SELECT id, result, results.item, draft, failure FROM cache_entries LEFT JOIN results ON results.id = result_id
       WHERE ${ENTRY_FILTER}`,
      ...[workflowId, nodeId, item, key],
    );
    if (row?.result) return { result: toStoredResult(row) };
    return row?.failure ? { failure: parseJsonColumn(errorInfoSchema, row.failure, "cache_entries.failure", key) } : {};
  }

  /** Returns undefined if there is no cache entry, and null if the entry has no request key yet. */
  getRequestKey({ workflowId, nodeId, item }: ResultSlot, key: string): string | null | undefined {
    const sql = `SELECT request_key FROM cache_entries WHERE ${ENTRY_FILTER}`;
    return this.db.get<{ request_key: string | null }>(sql, workflowId, nodeId, item, key)?.request_key;
  }

  setRequestKey({ workflowId, nodeId, item }: ResultSlot, key: string, requestKey: string): void {
    const sql = `UPDATE cache_entries SET request_key = ? WHERE ${ENTRY_FILTER}`;
    this.db.run(sql, requestKey, workflowId, nodeId, item, key);
  }

  /** Returns the node's cache entries for `requestKey`, those with a result first. */
  findByRequestKey({ workflowId, nodeId }: ResultSlot, requestKey: string): CacheAddress[] {
    const sql = `SELECT item, key FROM cache_entries INDEXED BY cache_entries_by_request
       WHERE workflow_id = ? AND node_id = ? AND request_key = ? ORDER BY result_id IS NULL`;
    return this.db.all<CacheAddress>(sql, workflowId, nodeId, requestKey);
  }

  moveCacheEntry({ workflowId, nodeId }: ResultSlot, source: CacheAddress, target: CacheAddress): void {
    const sql = `UPDATE OR IGNORE cache_entries SET item = ?, key = ? WHERE ${ENTRY_FILTER}`;
    this.db.run(sql, target.item, target.key, workflowId, nodeId, source.item, source.key);
  }

  /** Deletes the slot's entry for `key`, or all of its entries. The results stay in the history. */
  deleteCacheEntries({ workflowId, nodeId, item }: ResultSlot, key?: string): void {
    const sql = `DELETE FROM cache_entries WHERE ${SLOT_FILTER} AND key = coalesce(?, key)`;
    this.db.run(sql, workflowId, nodeId, item, key ?? null);
  }

  /** Records that the run `runId` will execute the cached step again. */
  markRerunPending({ workflowId, nodeId, item }: ResultSlot, key: string, runId: string): void {
    const sql = `UPDATE cache_entries SET rerun_run_id = ? WHERE ${ENTRY_FILTER}`;
    this.db.run(sql, runId, workflowId, nodeId, item, key);
  }

  /** Whether the run in `rerun_run_id` was interrupted before it executed the step again. */
  isRerunPending({ workflowId, nodeId, item }: ResultSlot, key: string): boolean {
    const sql = `SELECT 1 FROM cache_entries JOIN runs ON runs.id = rerun_run_id
       WHERE ${ENTRY_FILTER} AND status = 'interrupted'`;
    return this.db.get(sql, workflowId, nodeId, item, key) !== undefined;
  }

  /** Returns the latest shared result of any node for `key`. */
  findBySharedKey(key: string): Result | undefined {
    return this.#selectResults("shared_key = ? ORDER BY seq DESC LIMIT 1", key)[0];
  }

  getLatest({ workflowId, nodeId, item }: ResultSlot): Result | undefined {
    const row = this.db.get<ResultRow>(
      `SELECT id, result FROM cache_entries CROSS JOIN results ON results.id = result_id
       WHERE ${SLOT_FILTER} ORDER BY seq DESC LIMIT 1`,
      ...[workflowId, nodeId, item],
    );
    return row && toResult(row);
  }

  get(workflowId: string, nodeId: string, id: string): StoredResult {
    const sql = "SELECT id, result, item, draft FROM results WHERE id = ? AND workflow_id = ? AND node_id = ?";
    const row = this.db.get<ResultRow>(sql, id, workflowId, nodeId);
    if (!row) throw new AppError("not-found", `Node “${nodeId}” has no result “${id}”. Choose one from its history.`);
    return toStoredResult(row);
  }

  /** Returns the ids of the nodes that have results, including nodes that were deleted from the workflow. */
  listNodeIds(workflowId: string): string[] {
    const sql = "SELECT DISTINCT node_id AS id FROM results WHERE workflow_id = ?";
    return this.db.all<{ id: string }>(sql, workflowId).map(({ id }) => id);
  }

  updateDetails(id: string, details: StepDetails): void {
    const sql = "UPDATE results SET result = json_set(result, '$.details', json(?)) WHERE id = ?";
    this.db.run(sql, JSON.stringify(details), id);
  }

  clearDraftFlag(id: string): void {
    this.db.run("UPDATE results SET draft = 0 WHERE id = ?", id);
  }

  /** Deletes the draft results that no node displays. */
  deleteUnusedDrafts(workflowId: string): void {
    this.db.run(
      `DELETE FROM results WHERE workflow_id = @workflowId AND draft
       AND id NOT IN (SELECT result_id FROM latest_steps WHERE workflow_id = @workflowId AND result_id IS NOT NULL)`,
      { workflowId },
    );
  }

  /** Returns the node's results, newest first. */
  listHistory(workflowId: string, nodeId: string, { limit, offset }: Pagination): Result[] {
    const clause = "workflow_id = ? AND node_id = ? ORDER BY seq DESC LIMIT ? OFFSET ?";
    return this.#selectResults(clause, workflowId, nodeId, limit, offset);
  }

  /** Returns the first result for each distinct `gallery_asset`, newest first. */
  listGallery(workflowId: string, { limit, offset }: Pagination): Result[] {
    const clause = `seq IN (
        SELECT min(seq) FROM results WHERE workflow_id = ? AND gallery_asset IS NOT NULL GROUP BY gallery_asset
      ) ORDER BY seq DESC LIMIT ? OFFSET ?`;
    return this.#selectResults(clause, workflowId, limit, offset);
  }

  #selectResults(clause: string, ...values: unknown[]): Result[] {
    return this.db.all<ResultRow>(`SELECT id, result FROM results WHERE ${clause}`, ...values).map(toResult);
  }
}
