import { describe, expect, test } from "vitest";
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

describe("Router", () => {
  /** Runs a Router whose candidates are a gap, "B" and "C", with `selection` as its verdict. */
  async function runRouter(selection, routerParams = {}) {
    fixture.fake.setScript(({ text }) => (text === "a" ? { fail: "refusal" } : text.toUpperCase()));
    const nodes = {
      ...{ items: createListNode("a", "b", "c"), fan: "fanout", say: createWriteNode(), all: "collect" },
      ...{ verdicts: createListNode({ nested: {}, ...selection }), one: "fanout", router: ["router", routerParams] },
    };
    const wires = ["items > fan > say > all > router.candidates", "verdicts > one", "one.out[0] > router.selection"];
    const workflow = await fixture.create(buildWorkflowFile(nodes, ...wires));
    return { workflow, run: await workflow.run() };
  }

  test("an index counts the gaps", async () => {
    const { run } = await runRouter({ winner: 1 });
    expect([run.status, getOutput(run, "router", "winner")]).toEqual(["done", "B"]);
  });

  test.each([
    [0, /that candidate failed/],
    [3, /not an index of the 3 candidates/],
    [-1, /not an index/],
    [1.5, /not an index/],
    [true, /not an index/],
    [undefined, /no pick in “winner”/],
  ])("the pick %j is an error, never the first candidate", async (winner, message) => {
    const { run } = await runRouter({ winner });
    expect([run.status, getStep(run, "router").outputs]).toEqual(["failed", {}]);
    expect(getStep(run, "router").error.message).toMatch(message);
  });

  test.each(["C", "c"])("the value %j finds a candidate by its text or by its item", async (winner) => {
    const { run } = await runRouter({ winner }, { selectionType: "value" });
    expect(getOutput(run, "router", "winner")).toBe("C");
  });

  test("a ranking fills the winner ports in order, and an override becomes the first winner", async () => {
    const { workflow, run } = await runRouter({ ranking: [2, 1] }, { selectionProperty: "ranking", outputCount: 2 });
    const getWinners = (endedRun) => [
      getOutput(endedRun, "router", "winner[0]"),
      getOutput(endedRun, "router", "winner[1]"),
    ];
    expect(getWinners(run)).toEqual(["C", "B"]);
    await workflow.choose("router", 1);
    expect(getWinners(await workflow.run())).toEqual(["B", "C"]);
  });

  test.each([[[2]], [[2, 2]]])("the ranking %j cannot fill two winner ports", async (ranking) => {
    const { run } = await runRouter({ ranking }, { selectionProperty: "ranking", outputCount: 2 });
    expect(getStep(run, "router").status).toBe("failed");
  });

  test("the designer can override an invalid pick, but cannot choose a gap", async () => {
    const { workflow } = await runRouter({ winner: 7 });
    await expect(workflow.choose("router", 0)).rejects.toThrow(/400.*Candidate 0 failed/);
    await workflow.choose("router", 2);
    expect(getOutput(await workflow.run(), "router", "winner")).toBe("C");
  });

  test("an override outputs its own refinement, and is flagged as stale when the candidates change", async () => {
    fixture.fake.setScript(({ kind }) => (kind === "vision" ? createJudgeReply([90, 40]) : undefined));
    const nodes = {
      ...{ fan: createCopiesNode(2), draw: ["generate-image", { prompt: "A logo" }], all: "collect", judge: "judge" },
      router: ["router", { contextProperty: "refinement" }],
    };
    const wires = ["fan > draw > all > judge.images", "all > router.candidates", "judge > router.selection"];
    const workflow = await fixture.create(buildWorkflowFile(nodes, ...wires));
    const { refinements } = getOutput(await workflow.run(), "judge");
    expect(refinements[0]).not.toBe(refinements[1]);

    await workflow.choose("router", 1);
    const overriddenResults = await workflow.getNodeResults("router");
    expect(getOutput(overriddenResults, "router", "context")).toBe(refinements[1]);
    expect(overriddenResults.steps[0].details.choice).toMatchObject({ chosen: [1], by: "designer" });
    await workflow.choose("router", null);
    expect(getOutput(await workflow.getNodeResults("router"), "router", "context")).toBe(refinements[0]);

    await workflow.choose("router", 1);
    const staleDetails = getStep(await workflow.run({ from: "draw" }), "router").details;
    expect(staleDetails.choice).toMatchObject({ chosen: [0], by: "model" });
    expect(staleDetails.flags).toEqual(["The candidates have changed, so your earlier choice no longer applies."]);
    expect(getStep(await workflow.run({ from: "draw" }), "router").details.flags).toEqual([]);
  });
});

describe("Pick", () => {
  const buildPickWorkflow = () =>
    buildWorkflowFile(
      {
        items: createListNode("a", "b"),
        pick: "pick",
        polish: createWriteNode(),
        other: createWriteNode("other"),
        save: "save",
      },
      "items > pick > polish",
      "other > save",
    );

  test("it pauses its path while others continue, and the choice applies to later runs", async () => {
    const workflow = await fixture.create(buildPickWorkflow());
    const waitingRun = await workflow.run();
    expect([waitingRun.status, ...["pick", "polish", "save"].map((id) => getStep(waitingRun, id).status)]).toEqual([
      "waiting",
      "waiting",
      "queued",
      "done",
    ]);
    await workflow.choose("pick", 1);
    expect((await workflow.wait(waitingRun)).status).toBe("done");
    expect((await workflow.run()).status).toBe("done");
    expect(fixture.fake.calls.map(({ text }) => text)).toEqual(["other", "b"]);
  });

  test("a choice resumes its path immediately while another path is still running", async () => {
    const release = fixture.fake.holdReplies(({ text }) => text === "other");
    const workflow = await fixture.create(buildPickWorkflow());
    const run = await workflow.start();
    await expect.poll(async () => (await workflow.getNodeResults("pick")).steps[0].status).toBe("waiting");
    await workflow.choose("pick", 0);
    await fixture.fake.waitForCalls(1, ({ text }) => text === "a");
    release();
    expect((await workflow.wait(run)).status).toBe("done");
  });

  test("rejecting every candidate skips the downstream steps", async () => {
    const workflow = await fixture.create(buildPickWorkflow());
    const waitingRun = await workflow.run();
    await workflow.choose("pick", null);
    const run = await workflow.wait(waitingRun);
    expect([run.status, getStep(run, "polish").status]).toEqual(["done", "skipped"]);
    expect(getStep(run, "polish").error.message).toMatch(/You rejected/);
  });

  test("it survives a restart, and the same run continues without repeating a step", async () => {
    const workflow = await fixture.create(buildPickWorkflow());
    const waitingRun = await workflow.run({ fresh: true });
    await fixture.studio.restart();
    await workflow.preview();
    expect(await workflow.wait(waitingRun)).toEqual(waitingRun);
    await workflow.choose("pick", 0);
    const run = await workflow.wait(waitingRun);
    expect([run.status, run.spend.calls, fixture.fake.calls.length]).toEqual(["done", 2, 2]);
    expect(getStep(run, "save")).toEqual(getStep(waitingRun, "save"));
  });

  test("it asks again when the candidates change, and on Run from here", async () => {
    const workflow = await fixture.create(buildPickWorkflow());
    const firstRun = await workflow.run();
    await workflow.choose("pick", 0);
    await workflow.wait(firstRun);
    const repeatedRun = await workflow.run({ from: "pick" });
    expect(repeatedRun.status).toBe("waiting");
    await workflow.choose("pick", 1);
    await workflow.wait(repeatedRun);
    await workflow.set("items", { items: ["b", "c"] });
    const changedRun = await workflow.run();
    expect([changedRun.status, getStep(changedRun, "pick").details.flags.length]).toEqual(["waiting", 1]);
  });

  test("a new run replaces one that is only waiting", async () => {
    const workflow = await fixture.create(buildPickWorkflow());
    const firstRun = await workflow.run();
    expect((await workflow.run()).status).toBe("waiting");
    expect((await workflow.wait(firstRun)).status).toBe("cancelled");
  });

  test("inside a fan-out each item has a pick of its own", async () => {
    const nodes = {
      rows: createListNode({ names: ["a", "b"] }, { names: ["c", "d"] }),
      outer: "fanout",
      inner: "fanout",
      pair: "collect",
    };
    const file = buildWorkflowFile(
      { ...nodes, pick: "pick", all: "collect" },
      "rows > outer > inner > pair > pick > all",
    );
    const workflow = await fixture.create(file);
    const run = await workflow.run();
    await workflow.choose("pick", 0, [1]);
    expect(getSteps(await workflow.wait(run), "pick").map(({ status }) => status)).toEqual(["waiting", "done"]);
    await workflow.choose("pick", 1, [0]);
    expect(getOutput(await workflow.wait(run), "all")).toEqual(["b", "c"]);
  });
});
