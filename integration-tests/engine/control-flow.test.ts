import { describe, expect, onTestFinished, test, vi } from "vitest";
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
const replyInUpperCase = ({ text }) => text.toUpperCase();
const failOnWord = (word) => (call) => (call.text.includes(word) ? { fail: "bad-request" } : replyInUpperCase(call));
const buildFanOut = (items, collectParams = {}) =>
  buildWorkflowFile(
    { items: createListNode(...items), fan: "fanout", say: createWriteNode(), all: ["collect", collectParams] },
    "items > fan > say > all",
  );

/** Delays the reply to each of `prompts` until the returned function is called with that prompt. */
function holdReplies(...prompts) {
  const resolvers = new Map();
  const promises = new Map(prompts.map((prompt) => [prompt, new Promise((resolve) => resolvers.set(prompt, resolve))]));
  fixture.fake.setScript(async (call) => {
    await promises.get(call.text);
    return replyInUpperCase(call);
  });
  return (prompt) => resolvers.get(prompt)();
}

async function waitForDoneSteps(run, nodeId, count) {
  const getDoneSteps = async () =>
    getSteps(await fixture.studio.get(`/runs/${run.id}`), nodeId).filter((step) => step.status === "done");
  await expect.poll(getDoneSteps, { interval: 5 }).toHaveLength(count);
}

describe("Fan-out and Collect", () => {
  test("branches run concurrently and are collected in index order, whichever ends first", async () => {
    const releaseReply = holdReplies("a", "b", "c");
    const workflow = await fixture.create(buildFanOut(["a", "b", "c"]));
    const startedRun = await workflow.start();
    await fixture.fake.waitForCalls(3);
    for (const [doneCount, word] of ["b", "c", "a"].entries()) {
      releaseReply(word);
      await waitForDoneSteps(startedRun, "say", doneCount + 1);
    }
    const run = await workflow.wait(startedRun);
    expect(getOutput(run, "all")).toEqual(["A", "B", "C"]);
    expect(run.waves).toEqual([["items"], ["fan"], ["say"], ["all"]]);
    expect(getSteps(run, "say").map((step) => [step.path, step.branchIndex, step.totalBranches])).toEqual([
      [[0], 0, 3],
      [[1], 1, 3],
      [[2], 2, 3],
    ]);
    expect(new Set(getSteps(run, "say").map((step) => step.branchId)).size).toBe(3);
  });

  test("a branch starts its next step while another is still at its first", async () => {
    const releaseReply = holdReplies("slow");
    const nodes = {
      items: createListNode("slow", "fast"),
      fan: "fanout",
      first: createWriteNode(),
      second: createWriteNode(),
    };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "items > fan > first > second"));
    const startedRun = await workflow.start();
    await waitForDoneSteps(startedRun, "second", 1);
    releaseReply("slow");
    expect((await workflow.wait(startedRun)).status).toBe("done");
  });

  test("at most 32 model steps of a node are active, so that a long list's files are never all in memory", async () => {
    const textSpy = vi.spyOn(fixture.studio.services.models, "generateText");
    onTestFinished(() => textSpy.mockRestore());
    const release = fixture.fake.holdReplies();
    const workflow = await fixture.create(
      buildWorkflowFile({ fan: createCopiesNode(40), say: createWriteNode("Hi"), all: "collect" }, "fan > say > all"),
    );
    const startedRun = await workflow.start();
    await fixture.fake.waitForCalls(16);
    expect(textSpy).toHaveBeenCalledTimes(32);
    release();
    expect(getOutput(await workflow.wait(startedRun), "all").filter(Boolean)).toHaveLength(40);
  });

  test("a failed branch is a gap, and the run is done", async () => {
    fixture.fake.setScript(failOnWord("b"));
    const run = await fixture.studio.run(buildFanOut(["a", "b", "c"]));
    expect([run.status, getOutput(run, "all")]).toEqual(["done", ["A", null, "C"]]);
    expect(getStep(run, "all").details.flags).toEqual(["Branch 1 produced no result."]);
  });

  test("Collect fails with the cause when every branch failed", async () => {
    fixture.fake.setScript(() => ({ fail: "quota" }));
    const run = await fixture.studio.run(buildFanOut(["a", "b"]));
    expect([run.status, run.error.code]).toEqual(["failed", "quota"]);
    expect(getStep(run, "all").error.message).toMatch(/^Every branch failed. Write: /);
  });

  test("a failure that nothing absorbs fails the run and skips only its downstream steps", async () => {
    fixture.fake.setScript(failOnWord("b"));
    const nodes = { items: createListNode("a", "b"), fan: "fanout", say: createWriteNode(), next: "compose" };
    const run = await fixture.studio.run(buildWorkflowFile(nodes, "items > fan > say > next"));
    expect(run.status).toBe("failed");
    expect(getSteps(run, "next").map((step) => step.status)).toEqual(["done", "skipped"]);
  });

  test("an empty list ends the run without calling the judge", async () => {
    fixture.fake.setScript(() => ({ json: { prompts: [] } }));
    const ideas = createWriteNode("Ideas", { outputSchema: { prompts: ["string"] } });
    const nodes = { ideas, fan: "fanout", draw: "generate-image", all: "collect", judge: "judge" };
    const run = await fixture.studio.run(buildWorkflowFile(nodes, "ideas > fan > draw > all > judge.images"));
    expect([run.status, getOutput(run, "all"), fixture.fake.calls.length]).toEqual(["done", [], 1]);
    expect(getStep(run, "judge").status).toBe("skipped");
    expect(getStep(run, "judge").error.message).toMatch(/is empty/);
  });

  test("nested fan-outs give a list of lists, and an outer value is produced once", async () => {
    fixture.fake.setScript(replyInUpperCase);
    const nodes = {
      tone: createWriteNode("warm"),
      concepts: createListNode("fox", "owl"),
      outer: "fanout",
      inner: createCopiesNode(2),
      say: createWriteNode("{{outer.each}} {{tone.output}}"),
      variants: "collect",
      all: "collect",
    };
    const run = await fixture.studio.run(
      buildWorkflowFile(nodes, "concepts > outer > inner > say > variants > all", "tone > say"),
    );
    expect(getOutput(run, "all").map((pair) => pair.map((text) => text.split("\n")[0]))).toEqual([
      ["FOX WARM", "FOX WARM"],
      ["OWL WARM", "OWL WARM"],
    ]);
    expect(getSteps(run, "say").map((step) => step.path.join())).toEqual(["0,0", "0,1", "1,0", "1,1"]);
    expect(fixture.fake.calls).toHaveLength(5);
  });

  test("a Fan-out placed within another gives every pair of two lists", async () => {
    const pair = ["compose", { template: "{{outer.each}} at {{input}}" }];
    const nodes = {
      names: createListNode("fox", "owl"),
      sizes: createListNode("S", "L"),
      outer: "fanout",
      inner: "fanout",
      pair,
    };
    const wires = ["names > outer > inner.within", "sizes > inner > pair > row > all"];
    const run = await fixture.studio.run(buildWorkflowFile({ ...nodes, row: "collect", all: "collect" }, ...wires));
    expect(getOutput(run, "all").flat()).toEqual(["fox at S", "fox at L", "owl at S", "owl at L"]);
  });

  test("three copies are three calls with nothing added to the prompt", async () => {
    fixture.fake.setScript(({ index }) => `take ${index}`);
    const run = await fixture.studio.run(
      buildWorkflowFile(
        { fan: createCopiesNode(3), say: createWriteNode("A name"), all: "collect" },
        "fan > say > all",
      ),
    );
    expect(fixture.fake.calls.map((call) => call.text)).toEqual(["A name", "A name", "A name"]);
    expect(new Set(getOutput(run, "all")).size).toBe(3);
    const secondRun = await fixture.studio.post(`/workflows/${run.workflowId}/runs?wait=true`);
    expect([getOutput(secondRun, "all"), fixture.fake.calls.length]).toEqual([getOutput(run, "all"), 3]);
  });

  test("numbered wires carry their branch, fail without an item, and report unwired items", async () => {
    fixture.fake.setScript(replyInUpperCase);
    const nodes = {
      items: createListNode("a", "b", "c"),
      fan: "fanout",
      x: createWriteNode(),
      y: createWriteNode(),
      all: "collect",
    };
    const wires = ["items > fan", "fan.out[1] > x > all.in[0]", "fan.out[3] > y > all.in[1]"];
    const run = await fixture.studio.run(buildWorkflowFile(nodes, ...wires));
    expect([run.status, getOutput(run, "all")]).toEqual(["done", ["B", null]]);
    expect(getStep(run, "x")).toMatchObject({ path: [], branchIndex: 1, totalBranches: 3 });
    expect(getStep(run, "y").error.message).toMatch(/has 3 items, so there is no item 3/);
    expect(getStep(run, "fan").details.flags[0]).toMatch(/^Items 0 and 2 had no wire/);
    expect(getStep(run, "all").branchId).toBeUndefined();
  });

  test("a quorum of one still completes the other branches, and collects the same list in the next run", async () => {
    const releaseReply = holdReplies("a", "b");
    const workflow = await fixture.create(buildFanOut(["a", "b", "c"], { waitMode: "available" }));
    const startedRun = await workflow.start();
    await waitForDoneSteps(startedRun, "all", 1);
    releaseReply("a");
    releaseReply("b");
    const firstRun = await workflow.wait(startedRun);
    expect(getOutput(firstRun, "all")).toEqual([null, null, "C"]);
    expect(getSteps(firstRun, "say").map((step) => step.status)).toEqual(["done", "done", "done"]);
    expect(getOutput(await workflow.run(), "all")).toEqual([null, null, "C"]);
    expect(fixture.fake.calls).toHaveLength(3);
  });

  test("Collect fails when fewer branches succeed than its quorum", async () => {
    fixture.fake.setScript(failOnWord("b"));
    const run = await fixture.studio.run(buildFanOut(["a", "b"], { waitMode: "available", minInputs: 2 }));
    expect(getStep(run, "all").error.message).toMatch(/2 branches must succeed, and only 1 of 2 did/);
  });
});

describe("limits", () => {
  const createNumberList = (length) => Array.from({ length }, (_, index) => `${index}`);

  test("a list of more than 1,000 items fails its Fan-out before any call", async () => {
    const run = await fixture.studio.run(buildFanOut(createNumberList(1001)));
    expect([run.status, run.error.code, fixture.fake.calls.length]).toEqual(["failed", "limit", 0]);
    expect(run.error.message).toMatch(/at most 1,000 items/);
  });

  test("a run that is known to exceed 20,000 steps does not start", async () => {
    const workflow = await fixture.create(
      buildWorkflowFile(
        { a: createCopiesNode(1000), b: createCopiesNode(21), say: createWriteNode("x") },
        "a > b > say",
      ),
    );
    const { status, body } = await fixture.studio.call("POST", `${workflow.url}/runs`);
    expect([status, body.problems[0].nodeId]).toEqual([422, "b"]);
    expect(body.error.message).toMatch(/20,000 steps/);
  });

  test("a run that exceeds 20,000 steps at run time ends before any call", async () => {
    const rows = createNumberList(30).map(() => ({ more: createNumberList(1000) }));
    const run = await fixture.studio.run(
      buildWorkflowFile(
        { rows: createListNode(...rows), a: "fanout", b: "fanout", say: createWriteNode() },
        "rows > a > b > say",
      ),
    );
    expect([run.status, run.error.code, fixture.fake.calls.length]).toEqual(["failed", "limit", 0]);
  });
});

describe("Loop and Until", () => {
  const buildLoopWorkflow = (maxRounds = 3) =>
    buildWorkflowFile(
      {
        start: ["input-text", { text: "v" }],
        loop: ["loop", { maxRounds }],
        edit: createWriteNode("edit {{loop.value}} [{{loop.feedback}}]"),
        rate: createWriteNode("rate {{input}}", { outputSchema: { score: "number", refinement: "string" } }),
        until: ["until", { threshold: 80 }],
      },
      "start > loop > edit > rate > until.verdict",
      "edit > until.value",
    );
  const createScoreScript =
    (...scores) =>
    ({ text }) => {
      const [verb, value] = text.split(/\s/);
      if (verb === "edit") return `${value}+`;
      const score = scores[value.length - 2];
      return score === undefined ? { fail: "bad-request" } : { json: { score, refinement: `after ${score}` } };
    };

  test("each round gets the value and feedback of the previous round, until a score reaches the threshold", async () => {
    fixture.fake.setScript(createScoreScript(50, 90, 95));
    const run = await fixture.studio.run(buildLoopWorkflow());
    expect(getOutput(run, "until")).toBe("v++");
    expect(fixture.fake.calls.filter((call) => !call.schema).map((call) => call.text)).toEqual([
      "edit v []",
      "edit v+ [after 50]",
    ]);
  });

  test("the output is the best round, not the last, and a second run makes no call", async () => {
    fixture.fake.setScript(createScoreScript(50, 70, 60, 99));
    const workflow = await fixture.create(buildLoopWorkflow());
    expect(await workflow.estimate()).toMatchObject({ spend: { calls: 6 }, exact: false });
    const run = await workflow.run();
    expect(getOutput(run, "until")).toBe("v++");
    expect(getStep(run, "until").details.flags).toEqual(["No round reached 80. The best scored 70."]);
    await workflow.run();
    expect(fixture.fake.calls).toHaveLength(6);
  });

  test("after a failed round the output is the best earlier round, with a flag", async () => {
    fixture.fake.setScript(createScoreScript(50));
    const run = await fixture.studio.run(buildLoopWorkflow());
    expect([run.status, getOutput(run, "until")]).toEqual(["done", "v+"]);
    expect(getStep(run, "until").details.flags[0]).toMatch(/^Round 2 failed/);
  });

  test("a failed first round fails the run", async () => {
    fixture.fake.setScript(createScoreScript());
    const run = await fixture.studio.run(buildLoopWorkflow());
    expect([run.status, getStep(run, "until").outputs]).toEqual(["failed", {}]);
  });
});
