import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createPng } from "../fake-models";
import { createPageHtml } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { INTER_FONT_PATH } from "../support/fonts";
import { createListNode, createStudioFixture, createWriteNode, getStep, getSteps } from "./support";

const fixture = createStudioFixture();
const ROWS = [
  { animal: "fox", mood: "calm" },
  { animal: "owl", mood: "bold" },
];
const addColumn = (rows) => rows.map((row, index) => ({ note: `note ${index}`, ...row }));
const getOutputs = (run, nodeId) => getSteps(run, nodeId).map(({ outputs }) => outputs.output);
const getCallCount = () => fixture.fake.calls.length;

function createJudgedWorkflow(rows) {
  const draw = ["generate-image", { prompt: "A {{input.mood}} {{input.animal}}" }];
  const nodes = { rows: createListNode(...rows), fan: "fanout", draw, all: "collect", judge: "judge" };
  return fixture.create(buildWorkflowFile(nodes, "rows > fan > draw > all", "all > judge.images"));
}

async function addFont(workflow) {
  const { type, ...font } = await fixture.studio.upload("inter.woff2", readFileSync(INTER_FONT_PATH));
  await workflow.change(({ fonts }) => fonts.push({ ...font, family: "Harbor Sans" }));
}

describe("a paid result is reused while its request is unchanged", () => {
  test.each([
    ["added", addColumn(ROWS)],
    ["reordered", ROWS.map(({ animal, mood }) => ({ mood, animal }))],
  ])("when a column that no prompt reads is %s", async (_, rows) => {
    const workflow = await createJudgedWorkflow(ROWS);
    const firstRun = await workflow.run();
    await workflow.set("rows", { items: rows });
    expect((await workflow.estimate()).spend.calls).toBe(0);
    const secondRun = await workflow.run();
    expect(getCallCount()).toBe(3);
    expect(getOutputs(secondRun, "draw")).toEqual(getOutputs(firstRun, "draw"));
  });

  test("a Judge is sent only the columns that a prompt reads", async () => {
    await (await createJudgedWorkflow(addColumn(ROWS))).run();
    const { text } = fixture.fake.calls.at(-1);
    expect(text).toContain("fox");
    expect(text).not.toContain("note 0");
  });

  test("a column that the Judge's brief mentions is sent, so changing it calls the Judge alone", async () => {
    const workflow = await createJudgedWorkflow(addColumn(ROWS));
    await workflow.set("judge", { prompt: "The best match for its note" });
    await workflow.run();
    await workflow.set("rows", { items: ROWS.map((row) => ({ ...row, note: "rounder" })) });
    await workflow.run();
    expect(fixture.fake.calls.slice(3).map(({ text }) => text)).toEqual([expect.stringContaining("rounder")]);
  });

  test("rows with identical requests keep one result each", async () => {
    const workflow = await createJudgedWorkflow([ROWS[0], ROWS[0]]);
    const firstRun = await workflow.run();
    await workflow.set("rows", { items: addColumn([ROWS[0], ROWS[0], ROWS[0]]) });
    expect((await workflow.estimate()).spend.calls).toBe(2);
    const images = getOutputs(await workflow.run(), "draw");
    expect(images.slice(0, 2)).toEqual(getOutputs(firstRun, "draw"));
    expect(new Set(images.map(({ asset }) => asset)).size).toBe(3);
  });

  test("a repeated call's result survives the removal of the column", async () => {
    const workflow = await createJudgedWorkflow(ROWS);
    await workflow.run();
    await workflow.set("rows", { items: addColumn(ROWS) });
    const repeatedRun = await workflow.run({ from: "draw" });
    await workflow.set("rows", { items: ROWS });
    expect(getOutputs(await workflow.run(), "draw")).toEqual(getOutputs(repeatedRun, "draw"));
  });

  test("when images are renamed", async () => {
    const images = [
      await fixture.studio.upload("a.png", await createPng("red")),
      await fixture.studio.upload("b.png", await createPng("blue")),
    ].map(({ asset, name }) => ({ asset, name }));
    const nodes = {
      photos: ["input-image", { assets: images }],
      fan: "fanout",
      edit: ["edit-image", { prompt: "Warmer" }],
      all: "collect",
      judge: "judge",
    };
    const workflow = await fixture.create(
      buildWorkflowFile(nodes, "photos > fan", "fan > edit.image", "edit > all", "all > judge.images"),
    );
    await workflow.run();
    await workflow.set("photos", { assets: images.map(({ asset, name }) => ({ asset, name: `final-${name}` })) });
    expect((await workflow.run()).status).toBe("done");
    expect(getCallCount()).toBe(3);
  });

  test.each([
    ["is reused when the page does not use", "serif", 0],
    ["is repeated when the page uses", '"Harbor Sans"', 1],
  ])("a Vision step on a page %s the added font", async (_, family, expectedCallCount) => {
    const { asset } = await fixture.studio.upload("a.html", `<h1 style='font-family: ${family}'>Tea</h1>`);
    const nodes = { page: ["input-page", { asset }], look: ["vision", { prompt: "Describe" }] };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "page > look.images"));
    await workflow.run();
    await addFont(workflow);
    expect((await workflow.run()).spend.calls).toBe(expectedCallCount);
  });

  test("chains stay with their rows when an unused column and an unused font are added", async () => {
    fixture.fake.setScript(({ index }) => createPageHtml(`Page ${index}`));
    const nodes = {
      rows: createListNode(...ROWS),
      fan: "fanout",
      it: ["iterate", { overall_goal: "A {{input.animal}}" }],
    };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "rows > fan", "fan > it.input"));
    const firstRun = await workflow.run();
    const chainIds = getSteps(firstRun, "it").map(({ details }) => details.chainId);
    await workflow.set("rows", { items: addColumn(ROWS) });
    await addFont(workflow);
    expect((await workflow.estimate()).spend.calls).toBe(0);
    await workflow.preview();
    const secondRun = await workflow.run();
    expect(getCallCount()).toBe(2);
    expect(getSteps(secondRun, "it").map(({ details }) => details.chainId)).toEqual(chainIds);
  });

  test("a result without a request key, as 0.1.0 stored it, gains one when it is next read", async () => {
    const nodes = {
      rows: createListNode(...ROWS),
      fan: "fanout",
      say: createWriteNode("{{input.animal}}"),
      all: "collect",
    };
    const workflow = await fixture.create(buildWorkflowFile(nodes, "rows > fan > say > all"));
    await workflow.run();
    fixture.studio.services.db.run("UPDATE cache_entries SET request_key = NULL");
    await workflow.estimate();
    await workflow.set("rows", { items: addColumn(ROWS) });
    expect(getStep(await workflow.run(), "all").status).toBe("done");
    expect(getCallCount()).toBe(2);
  });
});
