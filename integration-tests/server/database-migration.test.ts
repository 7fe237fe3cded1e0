import { readdirSync, readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../server/storage/database";
import { EventLog } from "../../server/storage/events";
import { ChainStore } from "../../server/storage/repositories/chains";
import { IterationStore } from "../../server/storage/repositories/iterations";
import { hashScreenshots } from "../../server/storage/repositories/reviews";
import { WorkflowStore } from "../../server/storage/repositories/workflows";
import { resolveWorkspace } from "../../server/storage/workspace";
import { extractReleaseWorkspace } from "./support";

/** Opens the 0.1.0 fixture twice: `version1` is unchanged, and `db` is migrated. `setupSql` runs on both first. */
function openFixtureDatabases(setupSql = "") {
  const [version1, copy] = [1, 2].map(() =>
    new Sqlite(resolveWorkspace(extractReleaseWorkspace("0.1.0")).database).exec(setupSql),
  );
  copy.close();
  const db = new Database(copy.name);
  onTestFinished(() => {
    version1.close();
    db.close();
  });
  return { version1, db };
}

test.each([
  ["standing", "key, result_id, repeated_by", "cache_entries", "key, result_id, rerun_run_id"],
  ["shown_steps", "node_id, path, step", "latest_steps", "node_id, path, step"],
  ["results", "id, picture", "results", "id, gallery_asset"],
  ["choices", "candidates, lapsed_for", "choices", "candidates_hash, stale_for_hash"],
  ["chains", "id, placed", "chains", "id, has_slot"],
])("the rows of %s (%s) are preserved in %s (%s)", (oldTable, oldColumns, newTable, newColumns) => {
  const { version1, db } = openFixtureDatabases(
    "UPDATE standing SET repeated_by = 'run-' || key; UPDATE choices SET lapsed_for = 'hash'",
  );
  const expectedRows = version1.prepare(`SELECT ${oldColumns} FROM ${oldTable} ORDER BY 1, 2`).raw().all();
  expect(expectedRows).not.toEqual([]);
  expect(db.all(`SELECT ${newColumns} FROM ${newTable} ORDER BY 1, 2`).map(Object.values)).toEqual(expectedRows);
});

test("no table, column or index keeps its version 1 name", () => {
  const { db } = openFixtureDatabases();
  const rows = db.all(`SELECT name FROM sqlite_schema
    UNION SELECT columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns`);
  const oldNamePattern = /standing|shown|picture|repeated|lapsed|placed|under_way/;
  expect(rows.filter(({ name }) => oldNamePattern.test(name))).toEqual([]);
});

test("a chain's state keeps its values under the new keys", () => {
  const { version1, db } = openFixtureDatabases(`UPDATE chains SET state =
    json_set(state, '$.offered', 'page', '$.suppliedAt', 7, '$.settled', json('true'), '$.contender', 'card')`);
  const { id, state } = version1.prepare("SELECT id, state FROM chains").get();
  const { offered, suppliedAt, settled, contender, ...unchangedFields } = JSON.parse(state);
  const expectedState = {
    ...unchangedFields,
    originalPath: "index.html",
    latestInputPage: "page",
    latestInputPath: "index.html",
    inputsChangedAt: 7,
    isStepComplete: true,
    candidateId: "card",
  };
  expect(JSON.parse(db.get("SELECT state FROM chains WHERE id = ?", id).state)).toEqual(expectedState);
  expect(new ChainStore(db).get(id)).toMatchObject(expectedState);
});

test("the migration computes the same screenshot hash as the review repository", () => {
  const { db } = openFixtureDatabases(
    "INSERT OR IGNORE INTO reviews SELECT chain_id, page, 'test', 'null', 'null' FROM iterations WHERE parent_id IS NULL",
  );
  const { id } = db.get("SELECT id FROM iterations WHERE parent_id IS NULL");
  const expectedHash = hashScreenshots(new IterationStore(db).getCard(id).artifacts.output_capture);
  expect(db.all("SELECT screenshot_hash FROM reviews WHERE key = 'test'")).toEqual([{ screenshot_hash: expectedHash }]);
});

test("only the keys that a node's definition rejects are reported as unchecked", () => {
  const { db } = openFixtureDatabases(
    "UPDATE workflows SET document = json_set(document, '$.nodes[0].data.legacy', 1) WHERE name = 'Marks'",
  );
  const { id } = db.get("SELECT id FROM workflows WHERE name = 'Marks'");
  const { nodes } = new WorkflowStore(db, new EventLog()).get(id);
  expect(nodes.filter((node) => "uncheckedKeys" in node)).toEqual([{ ...nodes[0], uncheckedKeys: ["legacy"] }]);
});

test("importing an unchanged file again after the migration creates no revision", () => {
  const { version1, db } = openFixtureDatabases("UPDATE workflows SET origin = name");
  const { document, revision } = version1.prepare("SELECT * FROM workflows WHERE name = 'Marks'").get();
  expect(new WorkflowStore(db, new EventLog()).create(JSON.parse(document), "Marks").revision).toBe(revision);
});

test("migrations import no product code", () => {
  const directory = new URL("../../server/storage/migrations/", import.meta.url);
  const specifiers = readdirSync(directory, { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .flatMap((path) => [...readFileSync(new URL(path, directory), "utf8").matchAll(/from "([^"]+)"/g)])
    .map(([, specifier]) => specifier);
  expect(specifiers).toContain("./v2");
  expect(specifiers.filter((specifier) => specifier.startsWith("../"))).toEqual([]);
});
