import { readdirSync } from "node:fs";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { startServer } from "../../server/app/start-server";
import { startFakeModels } from "../fake-models";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { startStudio } from "../support/studio";
import { expectReleaseWorkspaceToOpen, extractReleaseWorkspace, readReleaseFixture } from "./support";

const FIXTURES_DIRECTORY = new URL("../fixtures/", import.meta.url);
const RELEASES = new Set([version, ...readdirSync(FIXTURES_DIRECTORY).filter((name) => /^\d/.test(name))]);

const fake = await startFakeModels();
afterAll(fake.close);

describe.each([...RELEASES])("data stored by release %s", (release) => {
  test("the workspace returns the recorded responses, and its waiting run resumes without a model call", async () => {
    await expectReleaseWorkspaceToOpen(extractReleaseWorkspace(release), fake);
  });

  test("a chain's records have a page and a path, and the chain continues", async () => {
    const dir = extractReleaseWorkspace(release);
    const env = { ...createIsolatedEnv(dir), ...fake.getEnv() };
    const server = await startServer({ dir, port: 0, host: "127.0.0.1", env });
    onTestFinished(server.close);
    const studio = createApiClient(server.url);
    const { id } = server.services.db.get("SELECT id FROM iterations WHERE parent_id IS NOT NULL");

    const card = await studio.get(`/iterations/${id}`);
    const parent = await studio.get(`/iterations/${card.parent_id}`);
    expect(card).toMatchObject({ page_input: parent.page_output, path: "index.html" });
    expect(card.artifacts.changed_files).toEqual(["index.html"]);
    const revert = (await studio.get(`/iterations/${id}/changes`)).map((change) => change.id);
    const preview = await studio.post(`/iterations/${id}/changes/preview`, { to: { revert } });
    expect(preview.asset, "taking back every change gives the parent").toBe(card.page_input);
    const files = { "index.html": `${card.html_output}<p>More</p>` };
    const child = await studio.post(`/iterations/${id}/edit?wait=true`, { files });
    expect(child).toMatchObject({ page_input: card.page_output, html_output: files["index.html"] });
    expect(await studio.get(`/iterations/${child.id}/pages`)).toMatchObject([{ path: "index.html", changed: true }]);
  });

  test("the workflow file is imported without loss, and runs", async () => {
    const studio = await startStudio(fake.getEnv());
    const { version: _, ...expectedWorkflow } = JSON.parse(String(readReleaseFixture(release, "workflow.json")));
    const workflow = await studio.post("/workflows", readReleaseFixture(release, "workflow.json"));
    expect(workflow).toMatchObject(expectedWorkflow);
    expect((await studio.post(`/workflows/${workflow.id}/runs?wait=true`)).status).toBe("waiting");
  });
});
