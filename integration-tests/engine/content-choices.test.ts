import { describe, expect, test } from "vitest";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import {
  buildSelectionWorkflow,
  createModelScript,
  getEditedNames,
  getSavedName,
  VISION_SELECTOR,
} from "./selection-support";
import { createListNode, createStudioFixture, createWriteNode, getOutput, getStep } from "./support";

const fixture = createStudioFixture();
const countCalls = (kind) => fixture.fake.calls.filter((call) => call.kind === kind).length;
const runAndGetSavedName = async (workflow, request = {}) => getSavedName(fixture.studio, await workflow.run(request));

async function runSelection(names, selector = "judge", failingNames = new Set()) {
  fixture.fake.setScript(createModelScript(failingNames));
  const workflow = await fixture.create(buildSelectionWorkflow(names, selector));
  await workflow.run();
  return workflow;
}

describe.each([
  ["Judge", "judge"],
  ["Vision", VISION_SELECTOR],
])("a %s verdict", (_label, selector) => {
  test("that is pinned selects the same image after a reorder, without a call", async () => {
    const workflow = await runSelection(["ant", "bee", "cat"], selector);
    await workflow.pin("judge");
    await workflow.set("items", { items: ["cat", "bee", "ant"] });
    expect((await workflow.estimate()).spend.calls).toBe(0);
    expect(await runAndGetSavedName(workflow)).toBe("cat");
    expect(await getEditedNames(fixture.fake.calls)).toEqual(["cat"]);
    expect(countCalls("vision")).toBe(1);
  });

  test("that is pinned is replaced when its winner is removed, and its index selects no other image", async () => {
    const workflow = await runSelection(["cat", "ant", "bee"], selector);
    await workflow.pin("judge");
    await workflow.set("items", { items: ["ant", "bee"] });
    expect((await workflow.estimate()).spend.calls).toBe(2);
    const run = await workflow.run();
    expect(await getEditedNames(fixture.fake.calls)).toEqual(["cat", "bee"]);
    expect(getStep(run, "judge").details.flags).toEqual([expect.stringMatching(/pinned verdict.*no longer/)]);
  });

  test("that is restored selects its own winner, in this order and in the next", async () => {
    const workflow = await runSelection(["ant", "bee"], selector);
    await workflow.set("items", { items: ["bee", "fox", "ant"] });
    await workflow.run();
    await workflow.restoreResult("judge", (await workflow.listHistory("judge"))[1].id);
    expect(await runAndGetSavedName(workflow)).toBe("bee");
    await workflow.set("items", { items: ["fox", "ant", "bee"] });
    expect(await runAndGetSavedName(workflow)).toBe("bee");
    expect(await runAndGetSavedName(workflow, { from: "judge" })).toBe("fox");
    expect(await runAndGetSavedName(workflow)).toBe("fox");
  });

  test("cannot be restored once its winner is removed", async () => {
    const workflow = await runSelection(["ant", "fox"], selector);
    await workflow.set("items", { items: ["bee", "ant"] });
    await workflow.run();
    await expect(workflow.restoreResult("judge", (await workflow.listHistory("judge"))[1].id)).rejects.toThrow(
      /409.*no longer/,
    );
    expect(await runAndGetSavedName(workflow)).toBe("bee");
  });
});

describe("a verdict", () => {
  test("by a pinned Write node selects the same text after a reorder", async () => {
    fixture.fake.setScript(() => ({ json: { winner: 0 } }));
    const nodes = {
      items: createListNode("a", "b"),
      ask: createWriteNode("Which?", { outputSchema: { winner: "number" } }),
    };
    const wires = ["items > ask.input", "items > router.candidates", "ask > router.selection"];
    const workflow = await fixture.create(buildWorkflowFile({ ...nodes, router: "router" }, ...wires));
    await workflow.run();
    await workflow.pin("ask");
    await workflow.set("items", { items: ["b", "a"] });
    expect(getOutput(await workflow.run(), "router", "winner")).toBe("a");
  });

  test("by a pinned Write node that was sent no list is reused after a prompt change", async () => {
    fixture.fake.setScript(({ index }) => ({ json: { winner: index } }));
    const nodes = {
      items: createListNode("a", "b"),
      ask: createWriteNode("Which?", { outputSchema: { winner: "number" } }),
      router: "router",
    };
    const workflow = await fixture.create(
      buildWorkflowFile(nodes, "items > router.candidates", "ask > router.selection"),
    );
    await workflow.run();
    await workflow.pin("ask");
    await workflow.set("ask", { prompt: "Which now?" });
    expect(getOutput(await workflow.run(), "router", "winner")).toBe("a");
  });

  test("selects its winner when the Router receives the same images in another order", async () => {
    fixture.fake.setScript(createModelScript());
    const uploadImage = async (r) => fixture.studio.upload(`${r}.png`, await createPng({ r, g: 0, b: 0 }));
    const [worstImage, bestImage] = [await uploadImage(10), await uploadImage(85)];
    const nodes = {
      one: ["input-image", { assets: [worstImage, bestImage] }],
      two: ["input-image", { assets: [bestImage, worstImage] }],
    };
    const wires = ["one > judge.images", "two > router.candidates", "judge > router.selection"];
    const run = await fixture.studio.run(buildWorkflowFile({ ...nodes, judge: "judge", router: "router" }, ...wires));
    expect(getOutput(run, "router", "winner").asset).toBe(bestImage.asset);
  });

  test("names its winner by the new index in its reasoning", async () => {
    const workflow = await runSelection(["ant", "bee", "cat"]);
    await workflow.pin("judge");
    await workflow.set("items", { items: ["cat", "ant", "bee"] });
    expect(getOutput(await workflow.run(), "judge").reasoning).toBe("Candidate 0 is the strongest.");
  });

  test("stays pinned when its winner's branch fails once", async () => {
    const failingNames = new Set();
    const workflow = await runSelection(["ant", "bee"], "judge", failingNames);
    await workflow.pin("judge");
    await workflow.set("items", { items: ["ant", "bee", "fox"] });
    failingNames.add("bee");
    await workflow.run({ from: "draw" });
    expect(await runAndGetSavedName(workflow)).toBe("bee");
  });
});

describe("an override", () => {
  test("still applies when a failed branch is retried", async () => {
    const failingNames = new Set(["fox"]);
    const workflow = await runSelection(["ant", "bee", "fox"], "judge", failingNames);
    await workflow.choose("router", 0);
    failingNames.clear();
    expect(await runAndGetSavedName(workflow)).toBe("ant");
    expect(await getEditedNames(fixture.fake.calls)).toEqual(["bee", "ant"]);
  });

  test("takes its own refinement from a pinned verdict after a reorder", async () => {
    const workflow = await runSelection(["ant", "bee", "cat"]);
    await workflow.pin("judge");
    await workflow.choose("router", 0);
    await workflow.set("items", { items: ["bee", "cat", "ant"] });
    expect(getOutput(await workflow.run(), "router", "context")).toBe("Refine ant");
  });

  test("does not pass on the refinement that was written for the model's pick", async () => {
    fixture.fake.setScript(() => ({ json: { winner: 0, refinement: "Shorten a" } }));
    const ask = createWriteNode("Which?", { outputSchema: { winner: "number", refinement: "string" } });
    const nodes = { items: createListNode("a", "b"), ask, router: ["router", { contextProperty: "refinement" }] };
    const workflow = await fixture.create(
      buildWorkflowFile(nodes, "items > router.candidates", "ask > router.selection"),
    );
    await workflow.run();
    await workflow.choose("router", 1);
    expect(getOutput(await workflow.run(), "router", "context")).toBe("");
  });

  test("names the displayed candidate, even if the list was reordered before the request arrived", async () => {
    const workflow = await runSelection(["ant", "bee", "cat"]);
    const [candidate] = (await workflow.getNodeResults("router")).steps[0].details.choice.candidates;
    await workflow.set("items", { items: ["bee", "cat", "ant"] });
    await workflow.run();
    await fixture.studio.post(`${workflow.url}/nodes/router/choose`, { index: 0, candidate });
    expect(await runAndGetSavedName(workflow)).toBe("ant");
  });
});

describe.each(["router", "pick"])("the latest choice on a %s", (type) => {
  const getWinner = async (workflow) =>
    getOutput(await workflow.run(), "choice", type === "pick" ? "output" : "winner");

  async function chooseInSequence(...indexes) {
    fixture.fake.setScript(() => ({ json: { winner: 2 } }));
    const selector = type === "router" && { ask: createWriteNode("Which?", { outputSchema: { winner: "number" } }) };
    const wires = ["items > choice.candidates", ...(selector ? ["ask > choice.selection"] : [])];
    const workflow = await fixture.create(
      buildWorkflowFile({ items: createListNode("a", "b", "c"), choice: type, ...selector }, ...wires),
    );
    const run = await workflow.run();
    for (const index of indexes) {
      await workflow.choose("choice", index);
      await workflow.wait(run);
      await workflow.run();
    }
    return workflow;
  }

  test("applies after an earlier result was restored", async () => {
    const workflow = await chooseInSequence(0, 1);
    await workflow.restoreResult("choice", (await workflow.listHistory("choice"))[1].id);
    expect(await getWinner(workflow)).toBe("a");
    await workflow.choose("choice", 1);
    expect(await getWinner(workflow)).toBe("b");
  });

  test("replaces the pinned result, and the node stays pinned", async () => {
    const workflow = await chooseInSequence(0);
    await workflow.pin("choice");
    await workflow.set("items", { items: ["b", "c", "a"] });
    await workflow.preview();
    await workflow.choose("choice", 0);
    expect(await getWinner(workflow)).toBe("b");
    await workflow.set("items", { items: ["x", "y", "z"] });
    expect(await getWinner(workflow)).toBe("b");
  });

  test("follows its candidate through a reorder, and does not reapply the choice that it replaced", async () => {
    const workflow = await chooseInSequence(0);
    await workflow.set("items", { items: ["c", "b", "a"] });
    expect(await getWinner(workflow)).toBe("a");
    await workflow.choose("choice", 1);
    await workflow.set("items", { items: ["a", "c", "c"] });
    expect(getStep(await workflow.run(), "choice").details.choice.chosen).not.toEqual([0]);
  });
});

describe("an item's pin or choice", () => {
  const echoPrompt = ({ text }) => text;

  async function pinRows(rows, prompt) {
    fixture.fake.setScript(echoPrompt);
    const nodes = { items: createListNode(...rows), fan: "fanout", say: createWriteNode(prompt), all: "collect" };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "items > fan > say > all"));
    await workflow.run();
    await workflow.pin("say");
    return workflow;
  }

  test("does not pass to a new item at the same index", async () => {
    const workflow = await pinRows(["a", "b", "c"], "{{input}}");
    await workflow.set("items", { items: ["x", "y", "z"] });
    expect((await workflow.estimate()).spend.calls).toBe(3);
    expect(getOutput(await workflow.run(), "all")).toEqual(["x", "y", "z"]);
    await workflow.set("say", { prompt: "loud {{input}}" });
    expect(getOutput(await workflow.run(), "all")).toEqual(["x", "y", "z"]);
  });

  test("does not pass to a new item on the same numbered wire", async () => {
    fixture.fake.setScript(echoPrompt);
    const nodes = { items: createListNode("a"), fan: "fanout", say: createWriteNode() };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "items > fan", "fan.out[0] > say"));
    await workflow.run();
    await workflow.pin("say");
    await workflow.set("items", { items: ["x"] });
    expect(getOutput(await workflow.run(), "say")).toBe("x");
  });

  test("still applies when an unused column is added or edited and the rows are reordered", async () => {
    const workflow = await pinRows([{ name: "a" }, { name: "b" }], "{{input.name}}");
    await workflow.set("say", { prompt: "loud {{input.name}}" });
    const setRows = (note) => workflow.set("items", { items: ["b", "new", "a"].map((name) => ({ name, note })) });
    await setRows("draft");
    expect(getOutput(await workflow.run(), "all")).toEqual(["b", "loud new", "a"]);
    await setRows("final");
    expect(getOutput(await workflow.run(), "all")).toEqual(["b", "loud new", "a"]);
  });

  test("follows its row when every row has the same candidates", async () => {
    const nodes = {
      items: createListNode({ name: "a" }, { name: "b" }),
      fan: "fanout",
      sizes: createListNode("S", "M"),
      inner: "fanout",
    };
    const wires = ["items > fan > inner.within", "sizes > inner.input", "inner > both > pick > all"];
    const workflow = await fixture.create(
      buildWorkflowFile({ ...nodes, both: "collect", pick: "pick", all: "collect" }, ...wires),
    );
    const run = await workflow.run();
    await workflow.choose("pick", 0, [0]);
    await workflow.choose("pick", 1, [1]);
    await workflow.wait(run);
    await workflow.set("items", { items: ["b", "a"].map((name) => ({ name, note: "draft" })) });
    expect(getOutput(await workflow.run(), "all")).toEqual(["M", "S"]);
  });

  test("is not restored onto another item that took its index", async () => {
    const workflow = await pinRows(["a", "b"], "{{input}}");
    const removedResult = (await workflow.listHistory("say")).find(({ path }) => path[0] === 0);
    await workflow.set("items", { items: ["b"] });
    await workflow.run();
    await expect(workflow.restoreResult("say", removedResult.id)).rejects.toThrow(/409.*no longer/);
  });
});
