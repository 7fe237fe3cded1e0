import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getNodeDataTables } from "../../server/storage/repositories/node-data";
import {
  createListNode,
  createStudioFixture,
  createWorkflowClient,
  createWriteNode,
  getSteps,
} from "../engine/support";
import { createPageHtml as buildPage, createReplyScript } from "../iteration/support";
import { extractReleaseWorkspace } from "../server/support";
import { openPage } from "../support/browser";
import { buildWorkflowFile } from "../support/build-workflow";
import { startStudio } from "../support/studio";

const fixture = createStudioFixture();

const getOutputs = (run, nodeId) => getSteps(run, nodeId).map(({ outputs }) => outputs);
const getPages = async (chain, studio = fixture.studio) =>
  (await studio.get(`/chains/${chain.id}/cards`)).map(({ page }) => page);

async function createChainWorkflow() {
  fixture.fake.setScript(createReplyScript());
  const { asset } = await fixture.studio.upload("quay.html", buildPage("Quay"));
  const nodes = { page: ["input-page", { asset }], improve: ["iterate", { overall_goal: "Sell coffee" }] };
  const workflow = await fixture.create({ ...buildWorkflowFile(nodes, "page > improve.page"), name: "Quay" });
  await workflow.run();
  const [chain] = await fixture.studio.get(`${workflow.url}/chains`);
  return { workflow, chain };
}

test("Duplicate on Home copies every take and review, independently of the source", async () => {
  const { studio } = fixture;
  const { workflow, chain } = await createChainWorkflow();
  const secondCard = await studio.post(`/iterations/${chain.iterations[0].id}/iterate?wait=true`, { takes: [{}, {}] });
  await studio.post(`/iterations/${secondCard.id}/review?wait=true`);
  await studio.call("PATCH", `/chains/${chain.id}`, { marked: secondCard.id });
  const expectedPages = await getPages(chain);

  const page = await openPage(studio.url);
  await page.getByRole("button", { name: "Actions for Quay" }).click();
  await page.getByRole("menuitem", { name: "Duplicate" }).click();
  await page.getByText("Quay copy").waitFor();
  await page.close();
  await studio.call("DELETE", workflow.url);
  await studio.call("DELETE", "/trash");

  const { id } = (await studio.get("/workflows")).find(({ name }) => name === "Quay copy");
  const chains = await studio.get(`/workflows/${id}/chains`);
  expect(chains).toHaveLength(1);
  const [, copiedCard] = chains[0].iterations;
  expect(await getPages(chains[0])).toEqual(expectedPages);
  expect(chains[0].marked).toBe(copiedCard.id);
  expect(copiedCard.review.score).toBe(60);
  expect((await studio.get(`/iterations/${copiedCard.id}`)).html_output).toBe(secondCard.html_output);
});

test("a duplicate runs without a model call, and keeps its pins and choices", async () => {
  const { studio, fake } = fixture;
  const nodes = {
    items: createListNode("navy", "teal"),
    fan: "fanout",
    draw: ["generate-image", { prompt: "A mark" }],
    all: "collect",
    pick: "pick",
    slogan: createWriteNode("A slogan"),
  };
  const source = await fixture.create(buildWorkflowFile(nodes, "items > fan > draw > all > pick"));
  const waitingRun = await source.run();
  await source.choose("pick", 1);
  const sourceRun = await source.wait(waitingRun);
  await source.pin("slogan");
  await source.set("slogan", { prompt: "Another slogan" });
  const callCount = fake.calls.length;

  const copy = createWorkflowClient(studio, await studio.post(`${source.url}/duplicate`));
  expect((await copy.estimate()).spend.calls).toBe(0);
  const run = await copy.run();
  expect(fake.calls).toHaveLength(callCount);
  for (const nodeId of ["draw", "pick", "slogan"])
    expect(getOutputs(run, nodeId)).toEqual(getOutputs(sourceRun, nodeId));

  await copy.pin("slogan", false);
  expect((await source.getNodeResults("slogan")).pinned).toBe(true);
});

test("nodes that are copied to other ids keep their chain and results, and run without a model call", async () => {
  const { studio, fake } = fixture;
  const { workflow, chain } = await createChainWorkflow();
  const [{ data: pageData }, { data }] = (await studio.get(workflow.url)).nodes;
  const target = await fixture.create(
    buildWorkflowFile({ a: ["input-page", pageData], b: ["iterate", data] }, "a > b.page"),
  );
  await target.preview();
  const callCount = fake.calls.length;

  await studio.post(`${target.url}/node-data`, { sourceWorkflowId: workflow.id, nodeIds: { page: "a", improve: "b" } });
  expect((await target.listHistory("b")).map(({ nodeId }) => nodeId)).toEqual(["b"]);
  await target.run();
  expect(fake.calls).toHaveLength(callCount);
  const chains = (await studio.get(`${target.url}/chains`)).filter(({ current }) => current);
  expect(chains.map(({ nodeId }) => nodeId)).toEqual(["b"]);
  expect(await getPages(chains[0])).toEqual(await getPages(chain));
});

test("a duplicate of a workflow that 0.1.0 stored needs no more model calls than its source", async () => {
  const studio = await startStudio(fixture.fake.getEnv());
  await studio.stop();
  rmSync(join(studio.dir, "artifacts"), { recursive: true });
  extractReleaseWorkspace("0.1.0", studio.dir);
  await studio.restart();
  const describeWorkflow = async (id) => ({
    callCount: (await studio.get(`/workflows/${id}/estimate`)).spend.calls,
    pages: await Promise.all((await studio.get(`/workflows/${id}/chains`)).map((chain) => getPages(chain, studio))),
  });

  for (const { id } of await studio.get("/workflows")) {
    const duplicate = await studio.post(`/workflows/${id}/duplicate`);
    expect(await describeWorkflow(duplicate.id)).toEqual(await describeWorkflow(id));
  }
});

test("every table is either copied with its nodes or explicitly excluded", () => {
  const { db } = fixture.studio.services;
  const workspaceTables = [
    "preferences",
    "agent_spend",
    "stored_files",
    "recent_uploads",
    "draft_assets",
    "audits",
    "audit_crops",
    "brand_kits",
  ];
  const documentTables = ["workflows", "workflow_versions", "workflow_assets", "removed_nodes"];
  const runTables = ["runs", "run_steps", "journal", "jobs"];
  const copiedTables = getNodeDataTables(db).map(({ name }) => name);
  const knownTables = [...copiedTables, ...workspaceTables, ...documentTables, ...runTables];
  const tables = db.all("SELECT name FROM sqlite_schema WHERE type = 'table'").map(({ name }) => name);
  expect(tables.filter((name) => !knownTables.includes(name))).toEqual([]);
});
