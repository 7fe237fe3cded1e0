import { readFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { getStep } from "../engine/support";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createBrowserFixture, expectText } from "./support";

const fixture = createBrowserFixture();
const countFrames = async (bytes) => (await sharp(bytes).metadata()).pages;

test("mock-ups with a shadow become an animation, which stays animated in the node, the viewer, Download and Save", async () => {
  const { studio } = fixture;
  const uploads = ["red", "blue"].map(async (color) => (await studio.upload("a.png", await createPng(color))).asset);
  const nodes = {
    images: ["input-image", { assets: await Promise.all(uploads) }],
    fan: "fanout",
    mockup: ["mockup", { device: "phone", scale: 0.5, background: "transparent", shadow: false }],
    shadow: "shadow",
    all: "collect",
    animate: ["animate", { format: "gif" }],
    save: "save",
  };
  const { page, getNode, runButton, workflow } = await fixture.open(
    buildWorkflowFile(nodes, Object.keys(nodes).join(" > ")),
  );
  await runButton.click();
  await expectText(getNode("save"), /\.gif/);
  const fetchImage = async (image) => (await page.request.get(await image.evaluate((element) => element.src))).body();

  const thumbnail = getNode("animate").locator("img").last();
  expect(await countFrames(await fetchImage(thumbnail)), "the frames under reduced motion").toBeUndefined();
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await page.reload();
  expect(await countFrames(await fetchImage(thumbnail))).toBe(2);
  await thumbnail.dblclick();
  const viewer = page.getByRole("dialog");
  expect(await countFrames(await fetchImage(viewer.getByRole("img", { name: /^Animate/ })))).toBe(2);
  const downloadPromise = page.waitForEvent("download");
  await viewer.getByRole("button", { name: "Download", exact: true }).click();
  const download = await downloadPromise;
  expect(download.suggestedFilename()).toMatch(/\.gif$/);
  expect(await countFrames(await readFile(await download.path()))).toBe(2);

  const [{ path }] = getStep(await workflow.run(), "save").details.files;
  expect(await countFrames(await readFile(join(studio.dir, path)))).toBe(2);
});
