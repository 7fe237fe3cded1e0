import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { applyChange, changeSchema } from "../../src/core/workflow/change";
import { nodeRegistry } from "../../src/nodes";
import { createCommandFixture } from "../cli/support";
import { createListNode, createStudioFixture, createWriteNode, getOutput, getStep } from "../engine/support";
import { createPng } from "../fake-models";
import { createPageHtml, createReplyScript } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";

const fixture = createStudioFixture();
const { createProject } = await createCommandFixture();

const TOPIC_INPUT = { name: "topic", label: "Topic", nodeId: "topic", field: "text" };
const ROWS_INPUT = { name: "rows", nodeId: "rows", field: "items" };
const WRITE_FILE = {
  ...buildWorkflowFile({ topic: ["input-text", { text: "tea" }], say: createWriteNode() }, "topic > say"),
  inputs: [TOPIC_INPUT],
};

function createWorkflow(file) {
  fixture.fake.setScript(({ text }) => text.toUpperCase());
  return fixture.create(file);
}

/** Returns all that the canvas displays, except the bar of the last run. */
async function getCanvasState({ url, estimate }) {
  const { studio } = fixture;
  const { nodes } = await studio.get(`${url}/results`);
  const chains = (await studio.get(`${url}/chains`)).filter(({ current }) => current);
  return { document: await studio.get(url), nodes, chains, estimate: await estimate() };
}

describe("a run with inputs", () => {
  test("leaves the workflow as it is, and shares results with it by content", async () => {
    const workflow = await createWorkflow(WRITE_FILE);
    await workflow.run();
    const canvasState = await getCanvasState(workflow);
    const countCalls = async (inputs) =>
      (await fixture.studio.post(`${workflow.url}/estimate`, { inputs })).spend.calls;
    expect([await countCalls({ topic: "tea" }), await countCalls({ topic: "milk" })]).toEqual([0, 1]);

    const run = await workflow.run({ inputs: { topic: "milk" } });
    expect([getOutput(run, "say"), run.inputs, run.spend.calls]).toEqual(["MILK", { topic: "milk" }, 1]);
    expect(await getCanvasState(workflow)).toEqual(canvasState);
    expect(await countCalls({ topic: "milk" })).toBe(0);
    await workflow.set("topic", { text: "milk" });
    expect((await workflow.run()).spend.calls).toBe(0);
  });

  test.each([{ fresh: true }, { from: "say" }])(
    "with %j, leaves the result that the canvas reuses",
    async (request) => {
      const workflow = await createWorkflow(WRITE_FILE);
      await workflow.run();
      fixture.fake.setScript(({ text }) => `new ${text}`);
      expect(getOutput(await workflow.run({ ...request, inputs: {} }), "say")).toBe("new tea");
      const canvasRun = await workflow.run();
      expect([getOutput(canvasRun, "say"), canvasRun.spend.calls]).toEqual(["TEA", 0]);
    },
  );

  test("ignores a pin only where an input changes its step, and never replaces it", async () => {
    const nodes = { rows: createListNode("a", "b"), fan: "fanout", say: createWriteNode(), all: "collect" };
    const file = buildWorkflowFile(
      { ...nodes, topic: ["input-text", { text: "tea" }], one: createWriteNode() },
      "rows > fan > say > all",
      "topic > one",
    );
    const workflow = await createWorkflow({ ...file, inputs: [ROWS_INPUT, TOPIC_INPUT] });
    await workflow.run();
    for (const nodeId of ["say", "one"]) await workflow.pin(nodeId);
    const canvasState = await getCanvasState(workflow);
    fixture.fake.setScript(({ text }) => `new ${text}`);
    const run = await workflow.run({ inputs: { rows: ["b", "c"], topic: "milk" } });
    expect([getOutput(run, "all"), getOutput(run, "one")]).toEqual([["B", "new c"], "new milk"]);
    await workflow.preview();
    expect((await workflow.getNodeResults("one")).steps[0].outputs).toEqual(canvasState.nodes.one.steps[0].outputs);
    expect(getOutput(await workflow.run(), "all")).toEqual(["A", "B"]);
  });

  test("keeps its values and answers through a restart and an edit, apart from the workflow's choices", async () => {
    const nodes = { rows: createListNode("a", "b"), first: "pick", second: "pick", say: createWriteNode() };
    const file = buildWorkflowFile(nodes, "rows > first > say", "rows > second");
    const workflow = await createWorkflow({ ...file, inputs: [ROWS_INPUT] });
    const firstRun = await workflow.run();
    for (const nodeId of ["first", "second"]) await workflow.choose(nodeId, 0);
    await workflow.wait(firstRun);

    const run = await workflow.run({ inputs: { rows: ["x", "y"] } });
    expect((await workflow.getNodeResults("first")).steps).toMatchObject([{ status: "done" }]);
    await workflow.choose("first", 1);
    expect((await workflow.wait(run)).status).toBe("waiting");
    await workflow.change((document) => delete document.inputs);
    await fixture.studio.restart();
    await workflow.choose("second", 0);
    const endedRun = await workflow.wait(run);
    expect([endedRun.status, getOutput(endedRun, "say")]).toEqual(["done", "Y"]);
    expect(getStep(endedRun, "second").details.choice.chosen).toEqual([0]);
    const canvasRun = await workflow.run();
    expect([getOutput(canvasRun, "say"), getStep(canvasRun, "first").details.flags]).toEqual(["A", undefined]);
  });

  test("iterates in a chain that the canvas does not display", async () => {
    const { asset } = await fixture.studio.upload("page.html", createPageHtml("Original"));
    const nodes = { page: ["input-page", { asset }], it: ["iterate", { overall_goal: "Sell tea" }] };
    const inputs = [{ name: "goal", nodeId: "it", field: "overall_goal" }];
    const workflow = await fixture.create({ ...buildWorkflowFile(nodes, "page > it.page"), inputs });
    fixture.fake.setScript(createReplyScript());
    await workflow.preview();
    const canvasState = await getCanvasState(workflow);
    const run = await workflow.run({ inputs: { goal: "Sell milk" } });
    expect([run.status, fixture.fake.calls.at(-1).text]).toEqual(["done", expect.stringContaining("Sell milk")]);
    expect(await getCanvasState(workflow)).toEqual(canvasState);
    expect((await workflow.run({ inputs: { goal: "Sell milk" } })).spend.calls).toBe(0);
  });

  test("keeps its files from garbage collection", async () => {
    const { studio } = fixture;
    const file = buildWorkflowFile({ photo: "input-image" });
    const workflow = await fixture.create({ ...file, inputs: [{ name: "photo", nodeId: "photo", field: "assets" }] });
    const { asset } = await studio.upload("photo.png", await createPng("teal"));
    await workflow.run({ inputs: { photo: [asset] } });
    studio.services.db.run("DELETE FROM recent_uploads");
    await studio.call("DELETE", "/trash");
    expect((await studio.call("GET", `/assets/${asset}`)).status).toBe(200);
  });

  test.each([
    [{ inputs: { topik: "x" } }, "no input “topik”. Did you mean “topic”?"],
    [{ inputs: { topic: 3 } }, "Input “topic”"],
    [{ inputs: { topic: null } }, "Input “topic”"],
    [{ inputs: {}, preview: true }, "“preview” cannot be combined"],
  ])("refuses %j", async (request, message) => {
    const workflow = await createWorkflow(WRITE_FILE);
    const { status, body } = await fixture.studio.call("POST", `${workflow.url}/runs`, request);
    expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining(message)]);
  });
});

describe("a workflow's inputs", () => {
  test.each([
    [[{ ...TOPIC_INPUT, nodeId: "gone" }], "no node “gone”"],
    [[{ ...TOPIC_INPUT, field: "txt" }], "no setting “txt”"],
    [[TOPIC_INPUT, { name: "topic", nodeId: "say", field: "prompt" }], "same name"],
    [[TOPIC_INPUT, { ...TOPIC_INPUT, name: "other" }], "already sets"],
  ])("%j are refused", async (inputs, message) => {
    await expect(fixture.create({ ...WRITE_FILE, inputs })).rejects.toThrow(message);
  });

  test("survive Duplicate, export and import, and are removed with their node by Ask", async () => {
    const { studio } = fixture;
    const { url } = await fixture.create(WRITE_FILE);
    const duplicate = await studio.post(`${url}/duplicate`);
    const exportedFile = await studio.get(`/workflows/${duplicate.id}/export`);
    const importedWorkflow = await studio.post("/workflow-files", exportedFile);
    expect(importedWorkflow.inputs).toEqual([TOPIC_INPUT]);
    const applyRemoval = (nodeId) =>
      applyChange(importedWorkflow, changeSchema.parse({ removeNodes: [nodeId] }), nodeRegistry).workflow.inputs;
    expect([applyRemoval("say"), applyRemoval("topic")]).toEqual([[TOPIC_INPUT], undefined]);
  });
});

test("burnish run --input reads a list and a directory of images, and refuses an unknown name", async () => {
  const nodes = { rows: createListNode("a"), photos: "input-image", fan: "fanout", save: "save" };
  const inputs = [ROWS_INPUT, { name: "photos", nodeId: "photos", field: "assets" }];
  const { runCli } = createProject({
    "form.json": { ...buildWorkflowFile(nodes, "photos > fan > save"), inputs },
    "rows.txt": "first\nsecond",
    "photos/1.png": await createPng("teal"),
    "photos/2.svg": readFileSync("src/ui/logo.svg"),
  });
  const { code, stdout } = await runCli("run", "form.json", "--input", "rows=rows.txt", "--input", "photos=photos");
  expect([code, stdout.trim().split("\n").length]).toEqual([0, 4]);
  expect(stdout).toContain("first\nsecond");
  expect(await runCli("run", "form.json", "--input", "row=x")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean “rows”?"),
  });
});
