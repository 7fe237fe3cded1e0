import type Sqlite from "better-sqlite3";

export function migrateBrandKits(sqlite: Sqlite.Database): void {
  sqlite.exec(`
CREATE TABLE brand_kits (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  trashed_at INTEGER,
  content TEXT NOT NULL
) STRICT;
`);
}
