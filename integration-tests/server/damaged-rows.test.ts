import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { extractReleaseWorkspace } from "./support";

test.each([
  ["workflows.document", "/workflows/:workflow"],
  ["runs.summary", "/workflows/:workflow/runs"],
  ["run_steps.step", "/runs/:run"],
  ["latest_steps.step", "/workflows/:workflow/results"],
  ["results.result", "/workflows/:workflow/gallery"],
  ["chains.state", "/chains/:chain"],
  ["iteration_records.artifacts", "/chains/:chain"],
  ["reviews.review", "/chains/:chain"],
])("an invalid value in %s makes GET %s return a storage error that names the column", async (column, route) => {
  const dir = extractReleaseWorkspace("0.1.0");
  const server = await startServer({ dir, port: 0, host: "127.0.0.1", env: createIsolatedEnv(dir) });
  onTestFinished(server.close);
  const { db } = server.services;
  const ids = db.get(`SELECT runs.id AS run, runs.workflow_id AS workflow, chains.id AS chain FROM runs, chains
    WHERE runs.status = 'done'`);
  const path = route.replace(/:(\w+)/, (_, name) => ids[name]);
  const api = createApiClient(server.url);
  expect((await api.call("GET", path)).status).toBe(200);

  const [tableName, columnName] = column.split(".");
  db.run(`UPDATE ${tableName} SET ${columnName} = '{}'`);
  expect((await api.call("GET", path)).body.error).toEqual({
    code: "storage",
    message: expect.stringContaining(column),
  });
});
