import { readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createPng, startFakeModels } from "../fake-models";
import {
  chooseInSearch,
  dragFromPalette,
  dragWire,
  listWires,
  openWorkflow,
  selectNode,
  waitForStableViewport,
} from "../support/canvas";
import { startStudio } from "../support/studio";

let fake;
beforeAll(async () => {
  fake = await startFakeModels();
});
afterAll(() => fake.close());

function listExportedImages({ dir }) {
  const exportDirectory = join(dir, "exports");
  return readdirSync(exportDirectory, { recursive: true })
    .filter((path) => /\.(png|svg)$/.test(path))
    .map((path) => join(exportDirectory, path));
}

async function getFirstPixelColor(image) {
  const [red, green, blue] = await sharp(image).raw().toBuffer();
  return `rgb(${red},${green},${blue})`;
}

const COLORS = { wave: "rgb(0,0,255)", drop: "rgb(255,0,0)", refined: "rgb(255,128,0)" };

/** The first concept is refused and the third wins, so an off-by-one index would save a different image. */
async function getModelReply({ kind, text, images }) {
  if (kind === "text") return { json: { prompts: ["a match", "a wave", "a drop"] } };
  if (kind === "vision") return { json: { winner: 2, refinement: "Add eyes" } };
  if (kind === "edit")
    return (await getFirstPixelColor(images[0])) === COLORS.drop && text.includes("Apply: Add eyes")
      ? createPng(COLORS.refined)
      : createPng("black");
  return text.includes("a match")
    ? { fail: "refusal" }
    : createPng(text.includes("a wave") ? COLORS.wave : COLORS.drop);
}

test.each(["openai", "gemini"])(
  "the logo workflow, built with the mouse, saves the right image through %s",
  async (provider) => {
    fake.reset();
    fake.setScript(getModelReply);
    const studio = await startStudio(fake.getEnv(provider));
    const { page, getSavedWorkflow } = await openWorkflow(studio);
    const inspector = page.getByRole("complementary", { name: "Inspector" });
    const fillField = (label, text) => inspector.getByLabel(label, { exact: true }).fill(text);
    async function addField(name, type) {
      await inspector.getByRole("button", { name: "Add a field" }).click();
      await inspector.getByLabel("Field name").last().fill(name);
      await inspector.getByLabel(`Type of ${name}`).selectOption({ label: type });
    }

    await page.getByRole("button", { name: "Context", exact: true }).click();
    await page.getByLabel("Name of a new block").fill("Brand principles");
    await page.getByRole("button", { name: "Add block" }).click();
    await page.getByLabel("Content").fill("Warm, plain, open.");
    await page.getByRole("button", { name: "Nodes", exact: true }).click();
    for (let step = 0; step < 2; step++) await page.getByRole("button", { name: "Zoom out" }).click();

    await dragFromPalette(page, "Write", { x: 430, y: 200 });
    await fillField("Prompt", "Three logo concepts");
    await addField("prompts", "List of texts");
    await dragFromPalette(page, "Fan-out", { x: 640, y: 200 });
    await dragFromPalette(page, "Generate image", { x: 780, y: 200 });
    await fillField("Prompt", "A flat logo: {{input}}");
    await dragFromPalette(page, "Collect", { x: 1020, y: 200 });
    await dragFromPalette(page, "Vision", { x: 450, y: 560 });
    await fillField("Prompt", "Which fits the brand best?");
    await addField("winner", "Number");
    await addField("refinement", "Text");
    await dragFromPalette(page, "Router", { x: 670, y: 560 });
    await dragFromPalette(page, "Edit image", { x: 850, y: 560 });
    await fillField("Prompt", "Apply: {{router.context}}");

    await dragWire(page, "text.output", "fanout.input");
    await dragWire(page, "fanout.each", "generate.input");
    await dragWire(page, "generate.output", "collect");
    await dragWire(page, "collect.output", "vision.images");
    await dragWire(page, "collect.output", "router");
    await dragWire(page, "vision.output", "router");
    await dragWire(page, "router.winner", "edit.image");
    await dragWire(page, "edit.output", { x: 1070, y: 560 });
    await page.getByRole("option", { name: /^Save/ }).click();
    await selectNode(page, "router");
    await inspector.getByLabel("Field to pass along", { exact: true }).selectOption("refinement");
    expect(listWires(await getSavedWorkflow())).toEqual([
      "text.output > fanout.input",
      "fanout.each > generate.input",
      "generate.output > collect.each",
      "collect.output > vision.images",
      "collect.output > router.candidates",
      "vision.output > router.selection",
      "router.winner > edit.image",
      "edit.output > save.input",
    ]);

    await page.getByRole("banner").getByRole("button", { name: /^Run/ }).click();
    await expect.poll(() => listExportedImages(studio)).toHaveLength(1);
    expect(await getFirstPixelColor(listExportedImages(studio)[0])).toBe(COLORS.refined);
    expect(fake.calls).toHaveLength(6);
    for (const { slug, text } of fake.calls)
      expect([slug.split(":")[0], text.replaceAll("\r", "")]).toEqual([
        provider,
        expect.stringContaining("## Brand principles\nWarm, plain, open."),
      ]);
  },
);

test("a workflow is built and run by keyboard alone", async () => {
  const studio = await startStudio();
  const { page, getSavedWorkflow } = await openWorkflow(studio);
  async function chooseWithShortcut(key, query) {
    await page.keyboard.press(key);
    await chooseInSearch(page, query);
  }
  async function setFirstField(text) {
    await page.keyboard.press("Enter");
    await page.locator("aside textarea:focus").waitFor();
    await page.keyboard.type(text);
    await page.keyboard.press("Escape");
  }

  await chooseWithShortcut("a", "save");
  await setFirstField("code");
  await chooseWithShortcut("ControlOrMeta+k", "text");
  await setFirstField("Open on Tuesdays");
  await chooseWithShortcut("Shift+A", "qr");
  await chooseWithShortcut("w", "save");
  expect((await getSavedWorkflow()).nodes.map(({ data }) => data)).toEqual([
    { name: "code" },
    { text: "Open on Tuesdays" },
    {},
  ]);
  expect(listWires(await getSavedWorkflow())).toEqual(["text.output > qr.input", "qr.output > save.input"]);

  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+T");
  await waitForStableViewport(page);
  const getSelectedIds = () =>
    page
      .locator(".react-flow__node.selected")
      .evaluateAll((elements) => elements.map((node) => node.dataset.id).join());
  await expect.poll(() => page.keyboard.press("Shift+Tab").then(getSelectedIds)).toBe("text");

  await page.keyboard.press("ControlOrMeta+Enter");
  await expect.poll(() => listExportedImages(studio)).toEqual([expect.stringMatching(/code\.\w+$/)]);
});
