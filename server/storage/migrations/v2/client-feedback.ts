import type Sqlite from "better-sqlite3";

export function migrateClientFeedback(sqlite: Sqlite.Database): void {
  sqlite.exec(`
-- One row for each feedback file that added something. Undo clears "active", so that Redo finds the row.
CREATE TABLE client_feedback (
  id TEXT PRIMARY KEY,
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  active INTEGER NOT NULL,
  content TEXT NOT NULL
) STRICT;
CREATE INDEX client_feedback_by_chain ON client_feedback (chain_id);
`);
}
