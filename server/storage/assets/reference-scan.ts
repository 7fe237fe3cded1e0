import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { findAssetIds } from "../../../src/core/workflow/asset-fields";
import type { Database } from "../database";

/** The maximum time for which a scan blocks the event loop, apart from the time to read one row. */
const TIME_SLICE_MS = 4;

export interface TextTable {
  name: string;
  /** The quoted names of the columns that can contain text. */
  columns: string[];
}

/** Lists every table except the file index. It reads the schema, so tables that are added later are included. */
export function listTextTables(db: Database): TextTable[] {
  const sql = `SELECT tables.name AS tableName, columns.name AS columnName
    FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND tables.name != 'stored_files' AND columns.type NOT IN ('INTEGER', 'REAL', 'BLOB')`;
  const tables = new Map<string, TextTable>();
  for (const { tableName, columnName } of db.all<{ tableName: string; columnName: string }>(sql)) {
    const columns = [...(tables.get(tableName)?.columns ?? []), `"${columnName}"`];
    tables.set(tableName, { name: tableName, columns });
  }
  return [...tables.values()];
}

function addAssetIds(assetIds: Set<string>, cells: unknown[]): void {
  for (const cell of cells) if (typeof cell === "string") for (const id of findAssetIds(cell)) assetIds.add(id);
}

/** Returns the asset ids that occur in any column of the rows of `query`. Blocks until the query is complete. */
export function findAssetsInQuery(db: Database, query: string): Set<string> {
  const assetIds = new Set<string>();
  for (const row of db.iterate<object>(query)) addAssetIds(assetIds, Object.values(row));
  return assetIds;
}

/** Adds the asset ids in each row that `db` inserts or updates to `assetIds`, until the returned function is called. */
function trackWrites(db: Database, tables: TextTable[], assetIds: Set<string>): () => void {
  db.defineFunction("track_asset_ids", (...cells) => addAssetIds(assetIds, cells));
  const triggers = tables.flatMap(({ name, columns }) =>
    ["INSERT", "UPDATE"].map((event) => ({
      name: `"track_${name}_${event}"`,
      definition: `AFTER ${event} ON main."${name}"
        BEGIN SELECT track_asset_ids(${columns.map((column) => `NEW.${column}`).join()}); END`,
    })),
  );
  db.transaction(() => {
    for (const { name, definition } of triggers) db.run(`CREATE TEMP TRIGGER ${name} ${definition}`);
  });
  return () =>
    db.transaction(() => {
      for (const { name } of triggers) db.run(`DROP TRIGGER temp.${name}`);
    });
}

async function scanTables(db: Database, tables: TextTable[], assetIds: Set<string>): Promise<void> {
  // A connection cannot write while one of its queries is open, so the scan uses a second connection.
  const reader = db.openReader();
  try {
    let sliceEnd = performance.now() + TIME_SLICE_MS;
    for (const { name, columns } of tables) {
      for (const row of reader.iterate<object>(`SELECT ${columns.join()} FROM "${name}"`)) {
        addAssetIds(assetIds, Object.values(row));
        if (performance.now() < sliceEnd) continue;
        await yieldToEventLoop();
        sliceEnd = performance.now() + TIME_SLICE_MS;
      }
    }
  } finally {
    reader.close();
  }
}

/**
 * Scans all tables except `excludedTables` without blocking the event loop, and calls `callback` with the referenced
 * asset ids. Until `callback` settles, temporary triggers add the ids in every written row to the set, so it always
 * contains every current reference. Calls on one `db` must not overlap.
 */
export async function withReferencedAssets<Result>(
  db: Database,
  callback: (referencedAssets: ReadonlySet<string>) => Promise<Result> | Result,
  excludedTables: readonly string[] = [],
): Promise<Result> {
  const assetIds = new Set<string>();
  const tables = listTextTables(db).filter(({ name }) => !excludedTables.includes(name));
  const stopTracking = trackWrites(db, tables, assetIds);
  try {
    await scanTables(db, tables, assetIds);
    return await callback(assetIds);
  } finally {
    stopTracking();
  }
}
