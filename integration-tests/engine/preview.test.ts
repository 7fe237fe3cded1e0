import { expect, onTestFinished, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { createListNode, createStudioFixture, createWriteNode, getOutput, getStep } from "./support";

const fixture = createStudioFixture();
const getDisplayedWidth = async (workflow, nodeId) =>
  (await workflow.getNodeResults(nodeId)).steps[0]?.outputs.output?.width;
const buildResizeWorkflow = () =>
  buildWorkflowFile(
    { draw: ["generate-image", { prompt: "A logo" }], size: ["resize", { width: 40 }], save: "save" },
    "draw > size > save",
  );

function recordEvents() {
  const events = [];
  onTestFinished(fixture.studio.services.events.subscribe(({ event }) => events.push(event)));
  return events;
}

test("a preview executes the free steps of an incomplete workflow, without a call, an export or a stored run", async () => {
  const nodes = {
    art: "shapes",
    size: ["resize", { width: 40 }],
    save: "save",
    say: createWriteNode("Hi"),
    unwired: "blur",
  };
  const workflow = await fixture.create(buildWorkflowFile(nodes, "art > size > save"));
  const preview = await workflow.preview();
  expect(preview.steps.map(({ nodeId }) => nodeId)).toEqual(["art", "size"]);
  expect([await getDisplayedWidth(workflow, "size"), fixture.fake.calls.length]).toEqual([40, 0]);
  expect(await fixture.studio.get(`${workflow.url}/runs`)).toEqual([]);
});

test("a transform after a paid step updates without a call, and only its latest draft stays in the history", async () => {
  const workflow = await fixture.create(buildResizeWorkflow());
  await workflow.run();
  for (const width of [41, 42, 43]) {
    await workflow.set("size", { width });
    await workflow.preview();
    expect(await getDisplayedWidth(workflow, "size")).toBe(width);
  }
  expect((await workflow.listHistory("size")).map(({ params }) => params.width)).toEqual([43, 40]);
  expect([(await workflow.estimate()).outOfDate, fixture.fake.calls.length]).toEqual([["save"], 1]);
});

test("nodes that are out of date or disconnected keep displaying their results", async () => {
  const workflow = await fixture.create(buildResizeWorkflow());
  await workflow.run();
  await workflow.set("draw", { prompt: "Another" });
  await workflow.preview();
  expect((await workflow.estimate()).outOfDate).toEqual(["draw", "size", "save"]);
  await workflow.change((document) => Object.assign(document, { edges: [] }));
  await workflow.preview();
  expect([await getDisplayedWidth(workflow, "size"), (await workflow.getNodeResults("draw")).steps[0].status]).toEqual([
    40,
    "done",
  ]);
});

test("a preview continues past a branch that failed in the last run", async () => {
  fixture.fake.setScript(({ text }) => (text === "a" ? { fail: "quota" } : text));
  const nodes = {
    items: createListNode("a", "b"),
    fan: "fanout",
    say: createWriteNode(),
    all: "collect",
    sum: "compose",
  };
  const workflow = await fixture.create(buildWorkflowFile(nodes, "items > fan > say > all > sum"));
  await workflow.run();
  await workflow.set("sum", { template: "All: {{input}}" });
  expect([getOutput(await workflow.preview(), "sum"), fixture.fake.calls.length]).toEqual(["All: [1] b", 2]);
});

test("a preview that changes nothing emits no event", async () => {
  const workflow = await fixture.create(buildResizeWorkflow());
  await workflow.run();
  const events = recordEvents();
  await workflow.preview();
  expect(events).toEqual([]);
});

test("the last of several overlapping previews is displayed", async () => {
  const workflow = await fixture.create(buildWorkflowFile({ art: "shapes", size: "resize" }, "art > size"));
  for (const width of [2000, 1500]) {
    await workflow.set("size", { width });
    await workflow.start({ preview: true });
  }
  await workflow.set("size", { width: 30 });
  await workflow.preview();
  await fixture.studio.restart();
  expect([await getDisplayedWidth(workflow, "size"), (await workflow.listHistory("size")).length]).toEqual([30, 1]);
});

test("during a run, a preview skips the run's nodes, and is repeated after the run", async () => {
  const release = fixture.fake.holdReplies();
  const workflow = await fixture.create(buildResizeWorkflow());
  const run = await workflow.start();
  await fixture.fake.waitForCalls(1);
  await workflow.set("size", { width: 50 });
  await workflow.change(({ nodes }) => nodes.push({ id: "note", type: "input-text", data: { text: "new" } }));
  await workflow.preview();
  expect([
    getOutput(await workflow.getNodeResults("note"), "note"),
    (await workflow.getNodeResults("draw")).steps[0].status,
  ]).toEqual(["new", "running"]);
  release();
  expect(getStep(await workflow.wait(run), "size").outputs.output.width).toBe(40);
  await expect.poll(() => getDisplayedWidth(workflow, "size")).toBe(50);
});

test("a run emits events for its start, the model's text, its steps and its end, in that order", async () => {
  fixture.fake.setScript(() => "Hello");
  const workflow = await fixture.create(buildWorkflowFile({ say: createWriteNode("Hi") }));
  const events = recordEvents();
  await workflow.run();
  const eventNames = events.map(({ type, run, step }) => `${type} ${(run ?? step)?.status ?? ""}`.trim());
  const mainEventNames = [...new Set(eventNames)].filter((name) => !["step queued", "step running"].includes(name));
  expect(mainEventNames).toEqual(["run running", "step-progress", "step done", "run done", "results"]);
  expect(events.map(({ text }) => text ?? "").join("")).toBe("Hello");
});

test("an event is one line even if its text contains Unicode line separators", async () => {
  const { lastId } = fixture.studio.services.events;
  const text = "One\u2028two\u2029three";
  await fixture.studio.run(buildWorkflowFile({ words: ["input-text", { text }] }));
  const { body } = await fetch(`${fixture.studio.url}/api/events`, { headers: { "Last-Event-ID": lastId } });
  let streamText = "";
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    streamText += chunk;
    if (streamText.includes('"results"')) break;
  }
  expect(JSON.parse(/^data: (.*One.*)$/m.exec(streamText)[1]).step.outputs.output.text).toBe(text);
});
