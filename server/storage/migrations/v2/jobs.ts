import type Sqlite from "better-sqlite3";

/** Creates the `jobs` table, with a row for each run that version 1 stored as active. */
export function migrateJobs(sqlite: Sqlite.Database): void {
  sqlite.exec(`
CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  type TEXT NOT NULL,
  lock_key TEXT NOT NULL,
  -- 'running' or 'suspended'. The row is deleted when its job ends.
  status TEXT NOT NULL,
  checkpoint TEXT NOT NULL
) STRICT;
INSERT INTO jobs
  SELECT id, workflow_id, 'run', 'workflow ' || workflow_id,
    iif(snapshot IS NULL, 'running', 'suspended'), coalesce(snapshot, 'null')
  FROM runs WHERE status IN ('running', 'waiting');
ALTER TABLE runs DROP COLUMN snapshot;
`);
}
