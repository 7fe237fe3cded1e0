import type Sqlite from "better-sqlite3";

export function migrateEditDrafts(sqlite: Sqlite.Database): void {
  sqlite.exec(`
-- An emptied draft keeps its row, so that its revision never repeats.
CREATE TABLE edit_drafts (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  source_id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (workflow_id, node_id, source_id)
) STRICT;
`);
}
