import type { Database } from "../database";
import { createId } from "../ids";

type Row = Record<string, unknown>;

interface TableRow {
  name: string;
  withoutRowid: number;
}

export interface NodeDataCopy {
  sourceWorkflowId: string;
  targetWorkflowId: string;
  /** Maps each source node id to its target node id. */
  nodeIds: ReadonlyMap<string, string>;
}

/** The values to insert into `table`, in the order of its `columns`. */
export interface TableRows {
  table: CopiedTable;
  rows: unknown[][];
}

interface CopiedTable {
  name: string;
  /** All columns except a rowid alias, which SQLite assigns. */
  columns: string[];
  /** Selects the rows of the nodes in `@nodeIds` of the workflow `@workflowId`. */
  filter: string;
  hasRowid: boolean;
  /** Whether the `id` column is the table's own identifier, as opposed to a foreign key. */
  ownsId: boolean;
}

/** These tables have a `node_id`, but belong to the source's document, so they are not copied. */
const EXCLUDED_TABLES = ["removed_nodes"];
const NODE_FILTER = "workflow_id = @workflowId AND node_id IN (SELECT value FROM json_each(@nodeIds))";
/** Matches the ids of chains, cards and results. */
const ID_PATTERN = /\b[0-9a-z]{16,24}\b/g;

/**
 * Returns the tables that have `workflow_id` and `node_id`, and those that reference them, parents first. It reads
 * the schema, so a table or column that is added later is copied too.
 */
export function getNodeDataTables(db: Database): CopiedTable[] {
  const tableSql = "SELECT name, wr AS withoutRowid FROM pragma_table_list WHERE schema = 'main' AND type = 'table'";
  const candidates = db.all<TableRow>(tableSql).filter(({ name }) => !EXCLUDED_TABLES.includes(name));
  const tables = new Map<string, CopiedTable>();

  function visitTable({ name, withoutRowid }: TableRow): void {
    const columns = db.all<{ name: string; type: string; pk: number }>("SELECT * FROM pragma_table_info(?)", name);
    const columnNames = columns.map((column) => column.name);
    const references = db.all<{ table: string; from: string }>("SELECT * FROM pragma_foreign_key_list(?)", name);
    const parentFilters = references.flatMap(({ table, from }) => {
      const parent = tables.get(table);
      return parent ? `"${from}" IN (SELECT id FROM "${table}" WHERE ${parent.filter})` : [];
    });
    // A parent's rows must be inserted first.
    if (references.some(({ table }) => table !== name && table !== "workflows" && !tables.has(table))) return;
    const filter =
      columnNames.includes("workflow_id") && columnNames.includes("node_id") ? NODE_FILTER : parentFilters[0];
    if (!filter) return;
    const [key, ...otherKeys] = columns.filter(({ pk }) => pk > 0);
    const rowidAlias = key?.type === "INTEGER" && otherKeys.length === 0 ? key.name : undefined;
    const copiedColumns = columnNames.filter((column) => column !== rowidAlias);
    const ownsId = copiedColumns.includes("id") && !references.some(({ from }) => from === "id");
    tables.set(name, { name, columns: copiedColumns, filter, hasRowid: withoutRowid === 0, ownsId });
  }

  for (let tableCount = -1; tableCount < tables.size; ) {
    tableCount = tables.size;
    for (const candidate of candidates) if (!tables.has(candidate.name)) visitTable(candidate);
  }
  return [...tables.values()];
}

function toFilterValues(workflowId: string, nodeIds: Iterable<string>): Row {
  return { workflowId, nodeIds: JSON.stringify([...nodeIds]) };
}

export function hasEntryWithoutRequestKey(db: Database, workflowId: string, nodeIds: string[]): boolean {
  const sql = `SELECT 1 FROM cache_entries WHERE ${NODE_FILTER} AND request_key IS NULL`;
  return db.get(sql, toFilterValues(workflowId, nodeIds)) !== undefined;
}

/**
 * Returns the nodes' chains, results, pins and choices under new ids. They are read before the first call of
 * `yieldIfDue`, so they are those of one moment.
 */
export async function readNodeData(
  db: Database,
  { sourceWorkflowId, nodeIds }: Omit<NodeDataCopy, "targetWorkflowId">,
  yieldIfDue: () => Promise<void> | undefined,
): Promise<TableRows[]> {
  const source = toFilterValues(sourceWorkflowId, nodeIds.keys());
  // Rows are inserted in rowid order, which is the order of takes and of a node's history.
  const selections = getNodeDataTables(db).map((table) => ({
    table,
    rows: db.all<Row>(
      `SELECT * FROM "${table.name}" WHERE ${table.filter} ${table.hasRowid ? "ORDER BY rowid" : ""}`,
      source,
    ),
  }));
  // Ids with a common prefix are adjacent in an index, so inserting them writes few pages.
  const idPrefix = createId();
  const oldIds = selections.flatMap(({ table, rows }) => (table.ownsId ? rows.map(({ id }) => id) : []));
  const newIds = new Map(oldIds.map((id, index) => [id, idPrefix + index.toString(36).padStart(3, "0")]));

  function convertCell(row: Row, column: string): unknown {
    const value = row[column];
    const targetNodeId = nodeIds.get(row.node_id as string);
    if (column === "node_id") return targetNodeId;
    // `rerun_run_id` refers to an interrupted run of the source workflow. The copy must not repeat that run's calls.
    if (column === "rerun_run_id") return null;
    if (typeof value !== "string") return value;
    const text = value.replace(ID_PATTERN, (id) => newIds.get(id) ?? id);
    if (targetNodeId === row.node_id || !text.startsWith("{") || !text.includes('"nodeId"')) return text;
    const object = JSON.parse(text) as Row;
    return "nodeId" in object ? JSON.stringify({ ...object, nodeId: targetNodeId }) : text;
  }

  const nodeData: TableRows[] = [];
  for (const { table, rows } of selections) {
    const convertedRows = [];
    for (const row of rows) {
      await yieldIfDue();
      convertedRows.push(table.columns.map((column) => convertCell(row, column)));
    }
    nodeData.push({ table, rows: convertedRows });
  }
  return nodeData;
}

/** Inserts `nodeData` for the nodes `nodeIds` of `workflowId`, in one transaction. Returns the ids of their chains. */
export function insertNodeData(
  db: Database,
  workflowId: string,
  nodeIds: Iterable<string>,
  nodeData: TableRows[],
): string[] {
  const target = toFilterValues(workflowId, nodeIds);
  db.transaction(() => {
    // A preview may already have created an empty chain for a target node.
    db.run(`UPDATE chains SET current = 0 WHERE ${NODE_FILTER}`, target);
    for (const { table, rows } of nodeData) {
      const { name, columns } = table;
      const workflowIdIndex = columns.indexOf("workflow_id");
      const sql = `INSERT OR REPLACE INTO "${name}" (${columns.map((column) => `"${column}"`)})
        VALUES (${columns.map(() => "?")})`;
      for (const row of rows) db.run(sql, workflowIdIndex < 0 ? row : row.with(workflowIdIndex, workflowId));
    }
  });
  return db.all<{ id: string }>(`SELECT id FROM chains WHERE ${NODE_FILTER}`, target).map(({ id }) => id);
}
