import type Sqlite from "better-sqlite3";

const ASSET_ID_PATTERN = /[0-9a-f]{64}\.[a-z0-9]+/g;

const CREATE_TABLES = `
-- The size and modification time of each file in artifacts/ when it was written or last verified. Null if unverified.
CREATE TABLE stored_files (name TEXT PRIMARY KEY, size INTEGER, modified_at REAL) STRICT, WITHOUT ROWID;

-- Uploads that no workflow has used yet.
CREATE TABLE recent_uploads (asset TEXT PRIMARY KEY, uploaded_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Every asset that a workflow's document has ever referenced, because Undo and Paste can restore the reference.
CREATE TABLE workflow_assets (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  asset TEXT NOT NULL,
  PRIMARY KEY (workflow_id, asset)
) STRICT, WITHOUT ROWID;
CREATE INDEX workflow_assets_by_asset ON workflow_assets (asset);

-- The assets that the drafts in each browser reference, as a JSON array.
CREATE TABLE draft_assets (browser_id TEXT PRIMARY KEY, assets TEXT NOT NULL) STRICT;
`;

/** Adds the tables that integrity checks and garbage collection use. */
export function migrateAssets(sqlite: Sqlite.Database): void {
  sqlite.exec(CREATE_TABLES);
  sqlite.function("find_asset_ids", (document: string) => JSON.stringify(document.match(ASSET_ID_PATTERN) ?? []));
  sqlite.exec(`INSERT OR IGNORE INTO workflow_assets
    SELECT workflows.id, asset.value FROM workflows, json_each(find_asset_ids(document)) AS asset`);
}
