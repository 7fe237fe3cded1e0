import { describe, expect, onTestFinished, test } from "vitest";
import { createJudgeReply } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import {
  createCopiesNode,
  createListNode,
  createStudioFixture,
  createWriteNode,
  getOutput,
  getStep,
  getSteps,
} from "./support";

const fixture = createStudioFixture();
const getPrompts = () => fixture.fake.calls.map(({ text }) => text);
const echoPrompt = ({ text }) => text;

function deleteNode(workflow, id) {
  return workflow.change((document) => {
    document.nodes = document.nodes.filter((node) => node.id !== id);
    document.edges = document.edges.filter(({ source, target }) => source !== id && target !== id);
  });
}

describe("a run that waits for a choice", () => {
  async function createPickWorkflow(nodes = {}, ...wires) {
    fixture.fake.setScript(echoPrompt);
    const baseNodes = { items: createListNode("a", "b"), pick: "pick", polish: createWriteNode("old {{input}}") };
    return fixture.create(buildWorkflowFile({ ...baseNodes, ...nodes }, "items > pick > polish", ...wires));
  }

  test.each([false, true])("continues with the rewritten prompt (after a restart: %s)", async (shouldRestart) => {
    const workflow = await createPickWorkflow({ other: createWriteNode("other"), save: "save" }, "other > save");
    const waitingRun = await workflow.run({ fresh: true });
    await workflow.set("polish", { prompt: "new {{input}}" });
    if (shouldRestart) await fixture.studio.restart();
    await workflow.choose("pick", 1);
    const run = await workflow.wait(waitingRun);
    expect(run.status).toBe("done");
    expect(getPrompts()).toEqual(["other", "new b"]);
    expect(getStep(run, "save")).toEqual(getStep(waitingRun, "save"));
  });

  test("does not call a deleted node, and reports the node that lost its input", async () => {
    const workflow = await createPickWorkflow({ save: "save" }, "polish > save");
    const waitingRun = await workflow.run();
    await deleteNode(workflow, "polish");
    await workflow.choose("pick", 1);
    const run = await workflow.wait(waitingRun);
    expect(getPrompts()).toEqual([]);
    expect([getStep(run, "pick").status, getStep(run, "save").status]).toEqual(["done", "failed"]);
  });

  test("continues with an edit while another call is in flight, and does not repeat that call", async () => {
    const workflow = await createPickWorkflow({ other: createWriteNode("other") });
    const release = fixture.fake.holdReplies(({ text }) => text === "other");
    const run = await workflow.start();
    await fixture.fake.waitForCalls(1);
    await expect.poll(async () => (await workflow.getNodeResults("pick")).steps[0].status).toBe("waiting");
    await workflow.set("polish", { prompt: "new {{input}}" });
    await workflow.choose("pick", 0);
    await fixture.fake.waitForCalls(2);
    release();
    expect(getOutput(await workflow.wait(run), "other")).toBe("other");
    expect(getPrompts()).toEqual(["other", "new a"]);
  });

  test("continues with a result that was restored meanwhile", async () => {
    const workflow = await createPickWorkflow({ style: createWriteNode("plain") }, "style > polish.input");
    await workflow.run();
    await workflow.set("style", { prompt: "ornate" });
    const waitingRun = await workflow.run();
    await workflow.restoreResult("style", (await workflow.listHistory("style"))[1].id);
    await workflow.choose("pick", 0);
    expect(getOutput(await workflow.wait(waitingRun), "polish")).toBe("old a\n\nplain");
  });

  test.each([
    ["say", { prompt: "again {{input}}" }],
    ["brief", { text: "tea" }],
  ])("keeps the displayed candidates when %s is edited before them", async (nodeId, data) => {
    fixture.fake.setScript(echoPrompt);
    const nodes = {
      brief: ["input-text", { text: "coffee" }],
      fan: createCopiesNode(2),
      say: createWriteNode(),
      all: "collect",
    };
    const file = buildWorkflowFile(
      { ...nodes, pick: "pick", polish: createWriteNode() },
      "brief > fan.input",
      "fan > say > all > pick > polish",
    );
    const workflow = await fixture.create(file);
    const waitingRun = await workflow.run();
    await workflow.set(nodeId, data);
    await workflow.set("polish", { prompt: "new {{input}}" });
    await workflow.choose("pick", 1);
    expect((await workflow.wait(waitingRun)).status).toBe("done");
    expect(getPrompts()).toEqual(["coffee", "coffee", "new coffee"]);
  });
});

describe("a run that is paused at the spending cap", () => {
  const setCallCap = (calls) => fixture.studio.put("/preferences", { cap: { calls, dollars: 10 } });

  async function pauseAndRewrite() {
    await setCallCap(1);
    onTestFinished(() => setCallCap(200));
    fixture.fake.setScript(echoPrompt);
    const workflow = await fixture.create(
      buildWorkflowFile({ first: createWriteNode("a"), second: createWriteNode("old {{input}}") }, "first > second"),
    );
    const pausedRun = await workflow.run();
    await workflow.set("second", { prompt: "new {{input}}" });
    return pausedRun;
  }

  test("continues with the rewritten prompt", async () => {
    const pausedRun = await pauseAndRewrite();
    expect((await fixture.studio.post(`/runs/${pausedRun.id}/continue?wait=true`)).status).toBe("done");
    expect(getPrompts()).toEqual(["a", "new a"]);
  });

  test("does not send the old prompt when the cap is raised in Settings", async () => {
    const pausedRun = await pauseAndRewrite();
    await setCallCap(200);
    await expect.poll(async () => (await fixture.studio.get(`/runs/${pausedRun.id}`)).status).toBe("done");
    expect(getPrompts()).toEqual(["a"]);
  });
});

test("an active run makes no call for a node that was edited or deleted before its step started", async () => {
  fixture.fake.setScript(echoPrompt);
  const release = fixture.fake.holdReplies();
  const nodes = {
    first: createWriteNode("a"),
    edited: createWriteNode("old"),
    deleted: createWriteNode("gone"),
    unchanged: createWriteNode("kept {{input}}"),
  };
  const workflow = await fixture.create(
    buildWorkflowFile(nodes, "first > edited", "first > deleted", "first > unchanged"),
  );
  const run = await workflow.start();
  await fixture.fake.waitForCalls(1);
  await workflow.set("edited", { prompt: "new" });
  await deleteNode(workflow, "deleted");
  release();
  expect(getStep(await workflow.wait(run), "edited").error?.message).toMatch(/changed after the run began/);
  expect(getPrompts()).toEqual(["a", "kept a"]);
});

test("a failed branch marks no node as changed, and its retry is still estimated", async () => {
  fixture.fake.setScript(({ text }) => (text === "b" ? { fail: "quota" } : text));
  const nodes = {
    items: createListNode("a", "b"),
    fan: "fanout",
    say: createWriteNode(),
    all: "collect",
    sum: createWriteNode(),
    save: "save",
  };
  const workflow = await fixture.create(buildWorkflowFile(nodes, "items > fan > say > all > sum > save"));
  await workflow.run();
  expect(await workflow.estimate()).toMatchObject({ outOfDate: [], retriesFailures: true, spend: { calls: 2 } });
  await workflow.set("sum", { prompt: "Summarize" });
  expect((await workflow.estimate()).outOfDate).toEqual(["sum", "save"]);
});

describe("Run from here on a node that repeats steps", () => {
  test("calls every round of a Loop again, and nothing before it", async () => {
    fixture.fake.setScript(({ kind }) => (kind === "vision" ? createJudgeReply([50]) : undefined));
    const nodes = {
      draft: ["generate-image", { prompt: "A poster" }],
      loop: ["loop", { maxRounds: 2 }],
      improve: ["edit-image", { prompt: "Improve" }],
      judge: "judge",
      until: "until",
    };
    const wires = ["draft > loop", "loop.value > improve.image", "improve > judge.images", "improve > until.value"];
    const workflow = await fixture.create(buildWorkflowFile(nodes, ...wires, "judge > until.verdict"));
    await workflow.run();
    expect((await workflow.run({ from: "loop" })).spend.calls).toBe(4);
  });

  test("calls every branch of a Fan-out again, except pinned steps", async () => {
    const nodes = { fan: createCopiesNode(2), say: createWriteNode("a"), pinned: createWriteNode("b") };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "fan > say", "fan > pinned"));
    await workflow.run();
    await workflow.pin("pinned");
    const run = await workflow.run({ from: "fan" });
    expect(["say", "pinned"].flatMap((id) => getSteps(run, id).map(({ cached }) => cached))).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });
});
