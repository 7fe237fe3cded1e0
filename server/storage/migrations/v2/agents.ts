import type Sqlite from "better-sqlite3";

export function migrateAgents(sqlite: Sqlite.Database): void {
  sqlite.exec(`
CREATE TABLE agent_spend (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  calls INTEGER NOT NULL,
  dollars REAL NOT NULL
) STRICT;

-- source_id is the id of a card, or the chain's id for its Original.
CREATE TABLE card_notes (
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  source_id TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (chain_id, source_id)
) STRICT;
`);
}
