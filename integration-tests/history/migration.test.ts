import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../server/storage/database";
import { MIGRATIONS } from "../../server/storage/migrations";
import { RemovedNodeStore } from "../../server/storage/repositories/removed-nodes";
import { DEFAULT_SETTINGS } from "../../src/core/iteration/settings";
import { workflowSchema } from "../../src/core/workflow/document";
import { buildWorkflowFile } from "../support/build-workflow";
import { createTempDirectory } from "../support/studio";

test("nodes that were removed under database version 1 are listed, from its versions or else from their chains", () => {
  const path = join(createTempDirectory(), "burnish.db");
  const sqlite = new Sqlite(path);
  MIGRATIONS[0](sqlite);
  sqlite.pragma("user_version = 1");
  const serializeWorkflow = (...args) => JSON.stringify(workflowSchema.parse(buildWorkflowFile(...args)));
  const executeSql = (sql, ...values) => sqlite.prepare(sql).run(...values);
  executeSql(
    "INSERT INTO workflows VALUES ('w', 1, 'Tea', NULL, NULL, 0, NULL, ?)",
    serializeWorkflow({ save: "save" }),
  );
  for (const [savedAt, text] of [
    [10, "older"],
    [20, "newer"],
  ]) {
    const document = serializeWorkflow({ save: "save", note: ["input-text", { text }] }, "note > save");
    executeSql("INSERT INTO workflow_versions VALUES (NULL, 'w', 'earlier', ?, ?)", savedAt, document);
  }
  const state = JSON.stringify({ settings: { ...DEFAULT_SETTINGS, overall_goal: "Sell {{tea}}" } });
  executeSql("INSERT INTO chains VALUES ('c', 'w', 'iterate', '', '[]', 1, 1, 0, 30, ?)", state);
  executeSql("INSERT INTO iterations (id, chain_id, page) VALUES ('i', 'c', 'page')");
  sqlite.close();

  const db = new Database(path);
  onTestFinished(() => db.close());
  expect(new RemovedNodeStore(db).listRemovals("w")).toMatchObject([
    { nodes: [{ id: "iterate", type: "iterate", data: { overall_goal: "Sell \\{{tea}}" } }], cardCount: 1 },
    { nodes: [{ id: "note", data: { text: "newer" } }], edges: [{ source: "note", target: "save" }] },
  ]);
});
