import type Sqlite from "better-sqlite3";

interface StoredDocument {
  nodes: { data: object; uncheckedKeys?: string[] }[];
}

const MARK_UNCHECKED_KEYS = `
UPDATE workflows SET document = mark_unchecked_keys(document);
UPDATE workflow_versions SET document = mark_unchecked_keys(document)`;

const CREATE_REMOVED_NODES = `
CREATE TABLE removed_nodes (
  workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
  node_id TEXT NOT NULL,
  removed_at INTEGER NOT NULL,
  node TEXT NOT NULL,
  edges TEXT NOT NULL,
  inputs TEXT NOT NULL DEFAULT '[]',
  PRIMARY KEY (workflow_id, node_id)
) STRICT`;

/** With this order, OR IGNORE takes each node from the newest version that contains it. */
const INSERT_FROM_VERSIONS = `
INSERT OR IGNORE INTO removed_nodes (workflow_id, node_id, removed_at, node, edges)
SELECT version.workflow_id, node.value ->> 'id', version.saved_at, node.value,
  (SELECT json_group_array(json(edge.value)) FROM json_each(version.document, '$.edges') AS edge
    WHERE node.value ->> 'id' IN (edge.value ->> 'source', edge.value ->> 'target'))
FROM workflow_versions AS version, json_each(version.document, '$.nodes') AS node
ORDER BY version.id DESC`;

/** A node that was added and removed between two versions is rebuilt from its chain, with `{{` in the goal escaped. */
const INSERT_FROM_CHAINS = `
INSERT OR IGNORE INTO removed_nodes (workflow_id, node_id, removed_at, node, edges)
SELECT workflow_id, node_id, created_at,
  json_object('id', node_id, 'type', 'iterate', 'data',
    json_object('overall_goal', replace(state ->> '$.settings.overall_goal', '{{', '\\{{'))),
  '[]'
FROM chains WHERE id IN (SELECT chain_id FROM iterations)
ORDER BY rowid DESC`;

const DELETE_PRESENT_NODES = `
DELETE FROM removed_nodes WHERE (workflow_id, node_id) IN
  (SELECT workflows.id, node.value ->> 'id' FROM workflows, json_each(workflows.document, '$.nodes') AS node)`;

/**
 * Version 1 accepted unknown keys and nulls in a node's `data`. Only the node definitions can identify those, and they
 * change between releases, so this lists every key. The valid keys are removed from the list when the node is read.
 */
function markUncheckedKeys(json: string): string {
  const document: StoredDocument = JSON.parse(json);
  for (const node of document.nodes) {
    const keys = Object.keys(node.data);
    if (keys.length > 0) node.uncheckedKeys = keys;
  }
  return JSON.stringify(document);
}

/** Adds `uncheckedKeys` to the stored nodes, and a `removed_nodes` table with the nodes that version 1 removed. */
export function migrateWorkflows(sqlite: Sqlite.Database): void {
  sqlite.function("mark_unchecked_keys", markUncheckedKeys);
  sqlite.exec(MARK_UNCHECKED_KEYS);
  for (const sql of [CREATE_REMOVED_NODES, INSERT_FROM_VERSIONS, INSERT_FROM_CHAINS, DELETE_PRESENT_NODES])
    sqlite.exec(sql);
}
