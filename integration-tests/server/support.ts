import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../server/app/start-server";
import { findAssetIds } from "../../src/core/workflow/asset-fields";
import { getStep, getSteps } from "../engine/support";
import { expectWorkspaceIntegrity } from "../release/invariants";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { createTempDirectory } from "../support/studio";

export function readReleaseFixture(release, fileName) {
  return readFileSync(new URL(`../fixtures/${release}/${fileName}`, import.meta.url));
}

/** Extracts the workspace that `release` stored into `directory`, and returns `directory`. */
export function extractReleaseWorkspace(release, directory = createTempDirectory()) {
  for (const [path, bytes] of Object.entries(unzipSync(readReleaseFixture(release, "workspace.zip")))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  return directory;
}

/** Asserts that a release's workspace in `dir` returns its recorded responses, and resumes its run with no call to `fake`. */
export async function expectReleaseWorkspaceToOpen(dir, fake) {
  const { waiting: waitingRunId, answers: responses } = JSON.parse(readFileSync(join(dir, "answers.json"), "utf8"));
  const server = await startServer({
    dir,
    port: 0,
    host: "127.0.0.1",
    env: { ...createIsolatedEnv(dir), ...fake.getEnv() },
  });
  onTestFinished(server.close);
  const studio = createApiClient(server.url);
  fake.reset();

  for (const [path, expectedResponse] of Object.entries(responses))
    expect(await studio.get(path), path).toMatchObject(expectedResponse);
  for (const id of new Set(findAssetIds(JSON.stringify(responses)))) await studio.get(`/assets/${id}`);

  const recordedRun = responses[`/runs/${waitingRunId}`];
  const url = `/workflows/${recordedRun.workflowId}`;
  expect([recordedRun.status, responses[`${url}/results`].nodes.style.pinned]).toEqual(["waiting", true]);
  await studio.post(`${url}/nodes/pick/choose`, { index: 1 });
  const run = await studio.get(`/runs/${waitingRunId}?wait=true`);
  expect([run.status, getStep(run, "pick").outputs]).toEqual(["done", getSteps(recordedRun, "draw")[1].outputs]);
  expect(existsSync(join(dir, getStep(run, "save").details.files[0].path))).toBe(true);
  expect([(await studio.post(`${url}/runs?wait=true`)).status, fake.calls]).toEqual(["done", []]);
  await server.close();
  expectWorkspaceIntegrity(dir);
}
