import type Sqlite from "better-sqlite3";

/** SQLite cannot rename an index, so indexes are dropped and created again. */
const RENAME_SQL = `
ALTER TABLE standing RENAME TO cache_entries;
ALTER TABLE cache_entries RENAME COLUMN repeated_by TO rerun_run_id;
DROP INDEX standing_by_result;
CREATE INDEX cache_entries_by_result ON cache_entries (result_id);

ALTER TABLE shown_steps RENAME TO latest_steps;

ALTER TABLE results RENAME COLUMN picture TO gallery_asset;
DROP INDEX results_with_picture;
CREATE INDEX results_by_gallery_asset ON results (workflow_id, gallery_asset) WHERE gallery_asset IS NOT NULL;

ALTER TABLE choices RENAME COLUMN candidates TO candidates_hash;
ALTER TABLE choices RENAME COLUMN lapsed_for TO stale_for_hash;

DROP INDEX runs_under_way;
CREATE INDEX runs_active ON runs (workflow_id) WHERE status IN ('running', 'waiting');

ALTER TABLE chains RENAME COLUMN placed TO has_slot;
UPDATE chains SET state = rename_chain_state_keys(state);
`;

const CHAIN_STATE_KEYS = new Map([
  ["offered", "latestInputPage"],
  ["suppliedAt", "inputsChangedAt"],
  ["settled", "isStepComplete"],
  ["contender", "candidateId"],
]);

function renameChainStateKeys(state: string): string {
  const entries = Object.entries(JSON.parse(state)).map(([key, value]) => [CHAIN_STATE_KEYS.get(key) ?? key, value]);
  return JSON.stringify(Object.fromEntries(entries));
}

/** Renames tables, columns, indexes and the keys of `chains.state`. No cache key hashes any of these names. */
export function renameIdentifiers(sqlite: Sqlite.Database): void {
  sqlite.function("rename_chain_state_keys", renameChainStateKeys);
  sqlite.exec(RENAME_SQL);
}
