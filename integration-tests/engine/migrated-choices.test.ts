import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { startFakeModels } from "../fake-models";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { createTempDirectory } from "../support/studio";
import { createModelScript, getSavedName } from "./selection-support";
import { createWorkflowClient } from "./support";

/** Release 0.1.0 created this workspace: `buildSelectionWorkflow(["ant", "bee", "cat"])`, run before and after each decision. */
const WORKSPACE_ZIP = new URL("choices-0.1.0.zip", import.meta.url);

test.each([
  ["pinned Judge verdict", "cat"],
  ["pinned Vision verdict", "cat"],
  ["override", "ant"],
])("the %s that 0.1.0 stored follows its image through a reorder, without a call", async (name, expectedImage) => {
  const directory = createTempDirectory();
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(WORKSPACE_ZIP)))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  const fake = await startFakeModels(createModelScript());
  onTestFinished(fake.close);
  const server = await startServer({
    dir: directory,
    port: 0,
    host: "127.0.0.1",
    env: { ...createIsolatedEnv(directory), ...fake.getEnv() },
  });
  onTestFinished(server.close);
  const studio = createApiClient(server.url);
  const workflow = createWorkflowClient(studio, {
    id: JSON.parse(readFileSync(join(directory, "workflow-ids.json"), "utf8"))[name],
  });

  await workflow.set("items", { items: ["cat", "ant", "bee"] });
  expect(await getSavedName(studio, await workflow.run())).toBe(expectedImage);
  expect(fake.calls).toEqual([]);
});
