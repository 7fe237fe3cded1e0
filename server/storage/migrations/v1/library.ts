export const LIBRARY_TABLES = `
CREATE TABLE workflows (
  id TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  name TEXT NOT NULL,
  cover TEXT,
  origin TEXT UNIQUE,
  updated_at INTEGER NOT NULL,
  trashed_at INTEGER,
  document TEXT NOT NULL
) STRICT;

CREATE TABLE workflow_versions (
  id INTEGER PRIMARY KEY,
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  reason TEXT NOT NULL,
  saved_at INTEGER NOT NULL,
  document TEXT NOT NULL
) STRICT;
CREATE INDEX versions_by_workflow ON workflow_versions (workflow_id);

CREATE TABLE preferences (id INTEGER PRIMARY KEY CHECK (id = 1), document TEXT NOT NULL) STRICT;

CREATE TABLE journal (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  scope TEXT NOT NULL,
  key TEXT NOT NULL,
  reply TEXT NOT NULL,
  bytes BLOB,
  PRIMARY KEY (scope, key)
) STRICT;
`;
