import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createPng, MODELS } from "../fake-models";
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
const createNumberedReply = ({ text, index }) => `${text} #${index}`;
const buildSequence = () =>
  buildWorkflowFile({ first: createWriteNode("one"), second: createWriteNode() }, "first > second");
const buildFanOut = (...items) =>
  buildWorkflowFile(
    { items: createListNode(...items), fan: "fanout", say: createWriteNode(), all: "collect" },
    "items > fan > say > all",
  );
const getPrompts = () => fixture.fake.calls.map((call) => call.text);

describe("Run executes only the changed steps", () => {
  test("an unchanged run makes no call, as the estimate predicts", async () => {
    const workflow = await fixture.create(buildFanOut("a", "b"));
    expect(await workflow.estimate()).toMatchObject({ spend: { calls: 2 }, exact: true, problems: [] });
    const firstRun = await workflow.run();
    expect(await workflow.estimate()).toMatchObject({ spend: { calls: 0 }, outOfDate: [] });
    const secondRun = await workflow.run();
    expect([firstRun.spend.calls, secondRun.spend.calls, fixture.fake.calls.length]).toEqual([2, 0, 2]);
    expect(secondRun.steps.map((step) => step.cached)).toEqual([true, true, true, true, true]);
    expect((await fixture.studio.get(`${workflow.url}/runs`)).map(({ id }) => id)).toEqual([secondRun.id, firstRun.id]);
  });

  test("a row inserted first causes one call, and a removed row is no longer displayed", async () => {
    const workflow = await fixture.create(buildFanOut("a", "b"));
    await workflow.run();
    await workflow.set("items", { items: ["new", "a", "b"] });
    expect(await workflow.estimate()).toMatchObject({ spend: { calls: 1 }, outOfDate: ["items", "fan", "say", "all"] });
    await workflow.run();
    expect(getPrompts().slice(2)).toEqual(["new"]);
    await workflow.set("items", { items: ["b"] });
    await workflow.run();
    expect([fixture.fake.calls.length, (await workflow.getNodeResults("say")).steps.length]).toEqual([3, 1]);
  });

  test("two nodes with the same prompt are two calls", async () => {
    await fixture.studio.run(buildWorkflowFile({ a: createWriteNode("same"), b: createWriteNode("same") }));
    expect(getPrompts()).toEqual(["same", "same"]);
  });

  test("editing a context block repeats the steps that read it and no others", async () => {
    const blocks = { brand: { content: "Warm." }, aside: { content: "Unused.", injection: "manual" } };
    const workflow = await fixture.create({
      ...buildWorkflowFile({ say: createWriteNode("Hi"), plain: ["compose", { template: "x" }] }),
      context: { blocks },
    });
    await workflow.run();
    await workflow.change(({ context }) => Object.assign(context.blocks.aside, { content: "Still unused." }));
    expect((await workflow.estimate()).outOfDate).toEqual([]);
    await workflow.change(({ context }) => Object.assign(context.blocks.brand, { content: "Cool." }));
    const run = await workflow.run();
    expect([getStep(run, "say").cached, getStep(run, "plain").cached]).toEqual([false, true]);
    expect(getPrompts()[1]).toContain("Cool.");
  });

  test("a Context node injects a manual block, including one inherited from a parent workflow", async () => {
    const blocks = { voice: { name: "Voice", content: "Dry.", injection: "manual" } };
    const parent = await fixture.create({ ...buildWorkflowFile({}), context: { blocks } });
    const nodes = {
      blocks: ["context", { blockNames: ["Voice"] }],
      wired: createWriteNode("A"),
      unwired: createWriteNode("B"),
    };
    await fixture.studio.run({ ...buildWorkflowFile(nodes, "blocks > wired"), context: { extends: parent.id } });
    expect(getPrompts().sort()).toEqual(["A\n\n---\n\nContext:\n## Voice\nDry.", "B"]);
  });

  test("an input replaced by another file of the same name is sent to the model again", async () => {
    const uploadLogo = async (color) => ({ assets: [await fixture.studio.upload("logo.png", await createPng(color))] });
    const nodes = { logo: ["input-image", await uploadLogo("red")], look: ["vision", { prompt: "Describe" }] };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "logo > look.images"));
    await workflow.run();
    await workflow.set("logo", await uploadLogo("blue"));
    await workflow.run();
    expect(fixture.fake.calls).toHaveLength(2);
    expect(fixture.fake.calls[0].images).not.toEqual(fixture.fake.calls[1].images);
  });

  test("naming the model that was the default causes no call, and the history stores its slug", async () => {
    const workflow = await fixture.create(buildSequence());
    await workflow.run();
    const [{ params }] = await workflow.listHistory("first");
    expect(params.model).toMatch(/^openai:/);
    await workflow.set("first", { model: params.model });
    expect((await workflow.estimate()).spend.calls).toBe(0);
  });

  test("a result whose file was evicted is produced again, and downstream results are still reused", async () => {
    const nodes = { art: ["shapes", { seed: 41 }], soft: "blur", look: ["vision", { prompt: "Describe" }] };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "art > soft > look.images"));
    const { asset } = getStep(await workflow.run(), "soft").outputs.output;
    rmSync(fixture.studio.services.assets.getPath(asset));
    await expect(workflow.restoreResult("soft", (await workflow.listHistory("soft"))[0].id)).rejects.toThrow(
      /409.*deleted to save space/,
    );
    const run = await workflow.run();
    expect([getStep(run, "soft").cached, getStep(run, "look").cached]).toEqual([false, true]);
    expect(fixture.studio.services.assets.has(asset)).toBe(true);
  });

  test("eight branches saved under one name, twice, are sixteen files", async () => {
    const nodes = {
      fan: createCopiesNode(8),
      draw: ["generate-image", { prompt: "A logo" }],
      save: ["save", { name: "logo" }],
    };
    const workflow = await fixture.create({ ...buildWorkflowFile(nodes, "fan > draw > save"), name: "Sixteen" });
    const runs = [await workflow.run(), await workflow.run({ fresh: true })];
    const files = runs.flatMap((run) => getSteps(run, "save").flatMap((step) => step.details.files));
    const exportedFiles = readdirSync(join(fixture.studio.dir, "exports"), { recursive: true }).filter((path) =>
      path.includes("logo"),
    );
    expect([new Set(files.map(({ asset }) => asset)).size, exportedFiles.length]).toEqual([16, 16]);
    expect(await fixture.studio.get(`${workflow.url}/gallery`)).toHaveLength(16);
    expect(await fixture.studio.get(`${workflow.url}/gallery?limit=10&offset=10`)).toHaveLength(6);
  });
});

describe("history and pins", () => {
  test("Run from here bypasses the cache, keeps the earlier result, and makes no unrelated call", async () => {
    fixture.fake.setScript(createNumberedReply);
    const workflow = await fixture.create(
      buildWorkflowFile(
        { first: createWriteNode("one"), second: createWriteNode(), other: createWriteNode("x") },
        "first > second",
      ),
    );
    await workflow.run();
    await workflow.set("other", { prompt: "y" });
    const run = await workflow.run({ from: "second" });
    expect([run.status, getStep(run, "first").cached, getStep(run, "other").status]).toEqual(["done", true, "skipped"]);
    expect([fixture.fake.calls.length, (await workflow.listHistory("second")).length]).toEqual([4, 2]);
    expect((await workflow.getNodeResults("other")).steps[0].status).toBe("done");
  });

  test("a restored result is the node's output until the node next changes", async () => {
    fixture.fake.setScript(createNumberedReply);
    const workflow = await fixture.create(buildSequence());
    await workflow.run();
    await workflow.set("first", { prompt: "two" });
    await workflow.run();
    await workflow.restoreResult("first", (await workflow.listHistory("first"))[1].id);
    expect(getOutput(await workflow.getNodeResults("second"), "second")).toBe("one #0 #1");
    expect([getOutput(await workflow.run(), "second"), fixture.fake.calls.length]).toEqual(["one #0 #1", 4]);
    await workflow.set("first", { prompt: "three" });
    expect(getOutput(await workflow.run(), "first")).toBe("three #4");
  });

  test("a pinned result is reused after upstream changes and in a fresh run, until it is unpinned", async () => {
    fixture.fake.setScript(createNumberedReply);
    const workflow = await fixture.create(buildSequence());
    await workflow.run();
    await workflow.pin("second");
    await workflow.set("first", { prompt: "two" });
    expect(await workflow.estimate()).toMatchObject({ outOfDate: ["first"], spend: { calls: 1 } });
    expect(getOutput(await workflow.run({ fresh: true }), "second")).toBe("one #0 #1");
    expect((await workflow.getNodeResults("second")).pinned).toBe(true);
    await workflow.pin("second", false);
    expect(getOutput(await workflow.run(), "second")).toBe("two #2 #3");
  });

  test("a deleted node's results are kept, so that undoing the deletion costs nothing", async () => {
    const workflow = await fixture.create(buildSequence());
    const { resultId } = getStep(await workflow.run(), "second");
    await workflow.change((document) => Object.assign(document, buildWorkflowFile({ first: createWriteNode("one") })));
    await workflow.preview();
    expect((await fixture.studio.get(`${workflow.url}/results`)).removed).toEqual(["second"]);
    expect([await fixture.studio.get(`${workflow.url}/nodes/second/history/${resultId}`)]).toEqual(
      await workflow.listHistory("second"),
    );
    await workflow.change((document) => Object.assign(document, buildSequence()));
    expect((await workflow.run()).spend.calls).toBe(0);
  });

  test("pins follow their items when a row is added above them", async () => {
    fixture.fake.setScript(({ text }) => text);
    const workflow = await fixture.create(buildFanOut("a", "b"));
    await workflow.run();
    await workflow.pin("say");
    await workflow.set("say", { prompt: "loud {{input}}" });
    await workflow.set("items", { items: ["new", "a", "b"] });
    expect(getOutput(await workflow.run(), "all")).toEqual(["loud new", "a", "b"]);
  });
});

describe("failures", () => {
  test("Run retries a transient failure, and reuses a refusal until Retry", async () => {
    fixture.fake.setScript(({ text }) => ({ a: { fail: "refusal" }, b: { fail: "quota" } })[text] ?? text);
    const workflow = await fixture.create(buildFanOut("a", "b", "c"));
    await workflow.run();
    fixture.fake.reset();
    fixture.fake.setScript(({ text }) => text);
    expect((await workflow.estimate()).spend.calls).toBe(1);
    const secondRun = await workflow.run();
    expect([getOutput(secondRun, "all"), getStep(secondRun, "say").error.code]).toEqual([[null, "b", "c"], "refused"]);
    expect(getOutput(await workflow.run({ from: "say", path: [0] }), "all")).toEqual(["a", "b", "c"]);
    expect(getPrompts()).toEqual(["b", "a"]);
  });

  test("one failed item is retried alone", async () => {
    fixture.fake.setScript(({ text }) => (text === "c" ? text : { fail: "quota" }));
    const workflow = await fixture.create(buildFanOut("a", "b", "c"));
    await workflow.run();
    fixture.fake.setScript(({ text }) => text);
    expect(getOutput(await workflow.run({ from: "say", path: [1] }), "all")).toEqual([null, "b", "c"]);
    expect(fixture.fake.calls).toHaveLength(4);
  });

  test("Retry of a later step leaves the failed branch that it had gone on without, and retries one that blocks it", async () => {
    const failingPrompts = new Set(["b", "last"]);
    fixture.fake.setScript(({ text }) => (failingPrompts.has(text.slice(0, 4)) ? { fail: "quota" } : text));
    const nodes = { items: createListNode("a", "b"), fan: "fanout", say: createWriteNode(), all: "collect" };
    const laterNodes = {
      middle: createWriteNode("middle"),
      last: createWriteNode("last"),
      end: createWriteNode("end"),
    };
    const workflow = await fixture.create(
      buildWorkflowFile({ ...nodes, ...laterNodes }, "items > fan > say > all > middle > last > end"),
    );
    await workflow.run();
    const getNewPrompts = async (request) => {
      const callCount = fixture.fake.calls.length;
      await workflow.run(request);
      return getPrompts()
        .slice(callCount)
        .map((prompt) => prompt.split("\n")[0]);
    };
    expect(await getNewPrompts({ from: "last" })).toEqual(["last"]);
    failingPrompts.delete("last");
    expect((await getNewPrompts({ from: "end" })).slice(-2)).toEqual(["last", "end"]);
  });

  test("Retry reuses the journaled replies of a failed step", async () => {
    fixture.fake.setScript(({ index }) => [{ text: "not data" }, { fail: "quota" }, { json: { name: "Fox" } }][index]);
    const workflow = await fixture.create(
      buildWorkflowFile({ say: createWriteNode("A name", { outputSchema: { name: "string" } }) }),
    );
    expect((await workflow.run()).error.code).toBe("quota");
    expect(getOutput(await workflow.run({ from: "say", path: [] }), "say")).toEqual({ name: "Fox" });
    expect(getPrompts()[2]).toBe(getPrompts()[1]);
  });

  test("a truncated reply is shown on its failed step, and is not replayed", async () => {
    fixture.fake.setScript(({ index }) => (index === 0 ? { text: "Half a", finish: "length" } : "Whole"));
    const workflow = await fixture.create(buildWorkflowFile({ say: createWriteNode("A name") }));
    expect(getStep(await workflow.run(), "say")).toMatchObject({ status: "failed", details: { reply: "Half a" } });
    expect(getOutput(await workflow.run(), "say")).toBe("Whole");
  });

  test("a failed rerun keeps the earlier result", async () => {
    const workflow = await fixture.create(buildSequence());
    const firstOutput = getOutput(await workflow.run(), "second");
    fixture.fake.setScript(() => ({ fail: "refusal" }));
    expect((await workflow.run({ from: "first" })).status).toBe("failed");
    expect(getOutput(await workflow.run(), "second")).toBe(firstOutput);
  });

  test("a model without a key, a missing file and an unknown variable are problems on their nodes before any call", async () => {
    const nodes = {
      valid: createWriteNode("a"),
      keyless: createWriteNode("b", { model: MODELS.gemini.code }),
      missing: ["input-image", { assets: [`${"0".repeat(64)}.png`] }],
      typo: createWriteNode("{{fien.output}}"),
    };
    const workflow = await fixture.create(buildWorkflowFile(nodes));
    const { status, body } = await fixture.studio.call("POST", `${workflow.url}/runs`);
    expect([status, fixture.fake.calls.length]).toEqual([422, 0]);
    expect(body.problems.map(({ nodeId, field }) => `${nodeId}.${field}`).sort()).toEqual([
      "keyless.model",
      "missing.assets",
      "typo.prompt",
    ]);
    expect((await workflow.estimate()).problems).toEqual(body.problems);
  });

  test.each([
    [{ from: "nobody" }, 404],
    [{ path: [0] }, 400],
    [{ from: "first", path: [0] }, 400],
    [{ frsh: true }, 400],
  ])("the request %j is rejected and creates no run", async (request, status) => {
    const workflow = await fixture.create(buildSequence());
    expect((await fixture.studio.call("POST", `${workflow.url}/runs`, request)).status).toBe(status);
    expect(await fixture.studio.get(`${workflow.url}/runs`)).toEqual([]);
  });
});
