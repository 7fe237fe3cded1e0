export const ITERATION_TABLES = `
CREATE TABLE chains (
  id TEXT PRIMARY KEY,
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  current INTEGER NOT NULL DEFAULT 1,
  placed INTEGER NOT NULL DEFAULT 1,
  revision INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  state TEXT NOT NULL
) STRICT;
CREATE INDEX chains_by_item ON chains (workflow_id, node_id, item);
CREATE INDEX chains_by_path ON chains (workflow_id, node_id, path);

CREATE TABLE iterations (
  id TEXT PRIMARY KEY,
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  parent_id TEXT,
  page TEXT NOT NULL,
  active INTEGER NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL DEFAULT 0,
  name TEXT,
  verdict TEXT
) STRICT;
CREATE INDEX iterations_by_parent ON iterations (chain_id, parent_id);

CREATE TABLE iteration_records (
  id TEXT PRIMARY KEY REFERENCES iterations ON DELETE CASCADE,
  input_page TEXT,
  created_at INTEGER NOT NULL,
  settings TEXT NOT NULL,
  artifacts TEXT NOT NULL,
  calls TEXT NOT NULL
) STRICT;

CREATE TABLE reviews (
  chain_id TEXT NOT NULL REFERENCES chains ON DELETE CASCADE,
  page TEXT NOT NULL,
  key TEXT NOT NULL,
  review TEXT NOT NULL,
  call TEXT NOT NULL,
  PRIMARY KEY (chain_id, page, key)
) STRICT;
`;
