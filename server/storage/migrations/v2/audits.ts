import type Sqlite from "better-sqlite3";

/** Audits belong to no workflow and name no asset, so they do not keep a deleted page's files from being collected. */
export function migrateAudits(sqlite: Sqlite.Database): void {
  sqlite.exec(`
-- "page_key" covers the auditors' version and the page's own file. "files_hash" covers the files in "loaded_paths".
CREATE TABLE audits (
  id INTEGER PRIMARY KEY,
  page_key TEXT NOT NULL,
  files_hash TEXT NOT NULL,
  loaded_paths TEXT NOT NULL,
  result TEXT NOT NULL,
  UNIQUE (page_key, files_hash)
) STRICT;

CREATE TABLE audit_crops (
  audit_id INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
  finding_index INTEGER NOT NULL,
  jpeg BLOB NOT NULL,
  PRIMARY KEY (audit_id, finding_index)
) STRICT;
`);
}
