import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createTempDirectory } from "../../../integration-tests/support/studio";
import { Database } from "../database";
import { withReferencedAssets } from "./reference-scan";

const ROW_COUNT = 50_000;
const createAssetId = (digit) => `${digit.repeat(64)}.png`;

/**
 * Returns a database with an empty table `target`, followed by a table `source` that takes many time slices to scan.
 */
function createDatabase() {
  const db = new Database(join(createTempDirectory(), "test.db"));
  onTestFinished(() => db.close());
  db.run("CREATE TABLE target (json TEXT)");
  db.run("CREATE TABLE source (json TEXT)");
  db.run(`WITH RECURSIVE series (value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM series WHERE value < ${ROW_COUNT})
    INSERT INTO source SELECT hex(zeroblob(50)) FROM series`);
  return db;
}

test("a scan yields to the event loop before it finishes", async () => {
  const events = [];
  const scan = withReferencedAssets(createDatabase(), () => events.push("scan finished"));
  setImmediate(() => events.push("other work"));
  await scan;
  expect(events).toEqual(["other work", "scan finished"]);
});

test("references that are inserted, updated or copied during a scan are included", async () => {
  const db = createDatabase();
  const [insertedId, updatedId, movedId] = ["a", "b", "c"].map(createAssetId);
  db.run("CREATE TABLE unscanned (json TEXT)");
  db.run("INSERT INTO unscanned VALUES (?)", movedId);

  const scan = withReferencedAssets(db, (assetIds) => [...assetIds]);
  db.run("INSERT INTO target VALUES (?)", insertedId);
  db.run("UPDATE source SET json = ? WHERE rowid = 1", updatedId);
  db.run("INSERT INTO target SELECT json FROM unscanned");
  db.run("DELETE FROM unscanned");
  expect(await scan).toEqual([insertedId, updatedId, movedId]);
});

test("writes are tracked until the callback settles, even if it throws", async () => {
  const db = createDatabase();
  let trackedIds;
  const scan = withReferencedAssets(db, (assetIds) => {
    trackedIds = assetIds;
    db.run("INSERT INTO target VALUES (?)", createAssetId("a"));
    throw new Error("Callback failed");
  });
  await expect(scan).rejects.toThrow("Callback failed");
  db.run("INSERT INTO target VALUES (?)", createAssetId("b"));
  expect([...trackedIds]).toEqual([createAssetId("a")]);
});
