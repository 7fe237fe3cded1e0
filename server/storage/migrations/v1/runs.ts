/** A `path` is its indexes joined by dots. An `item` names the same by content, so it outlasts a change of order. */
export const RUN_TABLES = `
CREATE TABLE runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  status TEXT NOT NULL,
  summary TEXT NOT NULL,
  -- While it waits for a choice: the workflow and the request, with which it goes on after a restart.
  snapshot TEXT
) STRICT;
CREATE INDEX runs_by_workflow ON runs (workflow_id);
CREATE INDEX runs_under_way ON runs (workflow_id) WHERE status IN ('running', 'waiting');

CREATE TABLE run_steps (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  step TEXT NOT NULL,
  PRIMARY KEY (run_id, position)
) STRICT;

CREATE TABLE results (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  item TEXT NOT NULL,
  -- Its key, if it is local work that any node may reuse.
  shared_key TEXT,
  -- Only a preview has used it, so it goes once no node shows it.
  draft INTEGER NOT NULL,
  picture TEXT,
  result TEXT NOT NULL
) STRICT;
CREATE INDEX results_by_node ON results (workflow_id, node_id);
CREATE INDEX results_by_key ON results (shared_key) WHERE shared_key IS NOT NULL;
CREATE INDEX results_with_picture ON results (workflow_id, picture) WHERE picture IS NOT NULL;
CREATE INDEX results_in_draft ON results (workflow_id) WHERE draft;

-- What stands for a step with this key: a result, or else how its last call failed.
CREATE TABLE standing (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  item TEXT NOT NULL,
  key TEXT NOT NULL,
  result_id TEXT REFERENCES results (id) ON DELETE CASCADE,
  failure TEXT,
  -- The run that is to repeat its call. If that run is interrupted first, the next one does.
  repeated_by TEXT,
  PRIMARY KEY (workflow_id, node_id, item, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX standing_by_result ON standing (result_id);

CREATE TABLE shown_steps (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  path TEXT NOT NULL,
  item TEXT NOT NULL,
  key TEXT,
  result_id TEXT,
  step TEXT NOT NULL,
  PRIMARY KEY (workflow_id, node_id, path)
) STRICT;

CREATE TABLE pins (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  result_id TEXT NOT NULL,
  PRIMARY KEY (workflow_id, node_id, item)
) STRICT;

CREATE TABLE choices (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  candidates TEXT NOT NULL,
  -- Null rejects them all.
  chosen INTEGER,
  -- The candidates that a run first met in their place.
  lapsed_for TEXT,
  PRIMARY KEY (workflow_id, node_id, item, candidates)
) STRICT;
`;
