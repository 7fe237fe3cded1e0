import { readFile } from "node:fs/promises";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { expect, test } from "vitest";
import { createWriteNode } from "../engine/support";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createBrowserFixture, expectText } from "./support";

const fixture = createBrowserFixture();
const uploadImage = async (color) => (await fixture.studio.upload("logo.png", await createPng(color))).asset;

async function clickDownload(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await download.path());
}

async function getMeanColor(bytes) {
  return (await sharp(bytes).stats()).channels.slice(0, 3).map(({ mean }) => Math.round(mean));
}

test("Download runs the free steps first and calls no model, so the files match the canvas", async () => {
  const nodes = {
    logo: ["input-image", { assets: [await uploadImage("red")] }],
    small: ["resize", { width: 16 }],
    saveSmall: ["save", { name: "small" }],
    saveFull: ["save", { name: "full" }],
    slogan: createWriteNode("A slogan"),
  };
  const file = buildWorkflowFile(nodes, "logo > small > saveSmall", "logo > saveFull");
  const { page, getNode, workflow } = await fixture.open(file, { run: true });
  await workflow.set("slogan", { prompt: "Another slogan" });
  await workflow.set("logo", { assets: [await uploadImage("blue")] });

  const zip = unzipSync(await clickDownload(page, page.getByRole("button", { name: "Download 2 files" })));
  expect(await Promise.all(Object.values(zip).map(getMeanColor))).toEqual([
    [0, 0, 255],
    [0, 0, 255],
  ]);

  await workflow.set("logo", { assets: [await uploadImage("lime")] });
  const bytes = await clickDownload(page, getNode("saveSmall").getByRole("button", { name: /small\.png/ }));
  expect(await getMeanColor(bytes)).toEqual([0, 255, 0]);

  await workflow.change(({ nodes, edges }) => {
    nodes.push({ id: "saveNew", type: "save", data: { name: "new" } });
    edges.push({ source: "logo", target: "saveNew" });
  });
  await getNode("saveNew").waitFor();
  const updatedZip = unzipSync(await clickDownload(page, page.getByRole("button", { name: "Download 2 files" })));
  expect(Object.keys(updatedZip).sort()).toEqual(["full.png", "new.png", "small.png"]);
  expect(fixture.fake.calls).toHaveLength(1);
});

test("Download does not return a stale file when the current file needs a model call", async () => {
  const file = buildWorkflowFile(
    { slogan: createWriteNode("A slogan"), save: ["save", { name: "slogan" }] },
    "slogan > save",
  );
  const { page, getNode, workflow } = await fixture.open(file, { run: true });
  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await workflow.set("slogan", { prompt: "Another slogan" });

  await getNode("save")
    .getByRole("button", { name: /slogan\.txt/ })
    .click();
  await page.getByText(/^Not downloaded.*needs a model call/).waitFor();
  expect(downloads).toEqual([]);
  expect(fixture.fake.calls).toHaveLength(1);
});

test("a Save node shows its last save time after a run in which it was skipped", async () => {
  const { getNode, workflow } = await fixture.open(
    buildWorkflowFile({ slogan: createWriteNode("A slogan"), save: "save" }, "slogan > save"),
    {
      run: true,
    },
  );
  fixture.fake.setScript(() => ({ fail: "refusal" }));
  await workflow.set("slogan", { prompt: "Another slogan" });
  await workflow.run();
  await expectText(getNode("save"), /Last saved/);
});
