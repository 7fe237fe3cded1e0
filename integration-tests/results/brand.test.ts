import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { dropFiles, getCenter } from "../support/canvas";
import { createTempDirectory } from "../support/studio";
import { createBrowserFixture, expectText } from "./support";

const fixture = createBrowserFixture();
const FONT_PATH = createRequire(import.meta.url).resolve(
  "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
);

function writeTempFile(name, bytes) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, bytes);
  return path;
}

test("share cards use a dropped CSV and font, the overflowing card is flagged, and all download as a zip", async () => {
  const { page, getNode, runButton, workflow } = await fixture.open(
    await fixture.studio.post("/templates/share-cards"),
  );
  await dropFiles(page, [writeTempFile("other.csv", "Name,Topic\nA,B\nC,D")], await getCenter(getNode("rows")));
  await expectText(getNode("fill"), /\{\{title\}\} names no field of this row. It has Name, Topic/);
  expect(
    await getNode("fill")
      .getByRole("button", { name: /^Retry/ })
      .count(),
  ).toBe(1);

  const rows = ["Kiln notes", "Kiln notes", "On and on ".repeat(80)].map((title) => `${title},Firing,navy`);
  const csvPath = writeTempFile("posts.csv", ["Title,Topic,Colour", ...rows].join("\r\n"));
  await dropFiles(page, [csvPath], await getCenter(getNode("rows")));
  await expectText(getNode("fan"), /×3/);
  await dropFiles(page, [FONT_PATH], { x: 900, y: 850 });
  await page.getByRole("button", { name: "Use it in Fill" }).click();
  await runButton.click();

  const runBar = page.getByRole("region", { name: "Last run" });
  await runBar.getByRole("button", { name: "1 to check" }).click();
  await expectText(getNode("fill"), /Item 2: “On and on.*overflows its container/);
  const downloadPromise = page.waitForEvent("download");
  await runBar.getByRole("button", { name: "Download 3 files" }).click();
  expect(Object.keys(unzipSync(readFileSync(await (await downloadPromise).path())))).toEqual([
    "Kiln notes-0.png",
    "Kiln notes-1.png",
    expect.stringMatching(/^On and on/),
  ]);
  const { nodes } = await fixture.studio.get(`${workflow.url}/results`);
  const html = String(await fixture.studio.get(`/assets/${nodes.fill.steps[0].outputs.output.asset}`));
  expect(html).toMatch(/font-family: "(Inter[^"]*)" !important[\s\S]*@font-face \{ font-family: "\1"/);
  await expectAccessible(page);
});

test("Lettering prompts for text, applies a font and a color, and can be grouped with nodes from dropped files", async () => {
  const { page, getNode, inspector, selectNode, workflow } = await fixture.open(
    buildWorkflowFile({ words: "typeset" }),
  );
  await expectText(getNode("words"), /^(?!.*failed).*Type some text/s);
  await selectNode("words");
  await inspector.getByLabel("Text", { exact: true }).fill("Lowtide");
  const fileChooserPromise = page.waitForEvent("filechooser");
  await inspector.getByRole("button", { name: "Add a font…" }).first().click();
  await (await fileChooserPromise).setFiles(FONT_PATH);
  await expect.poll(() => inspector.getByLabel("Font", { exact: true }).inputValue()).toMatch(/^Inter/);
  await inspector.getByLabel("Colour", { exact: true }).fill("#c4552d");
  await expect
    .poll(async () => {
      const { nodes } = await fixture.studio.get(`${workflow.url}/results`);
      const asset = nodes.words?.steps[0]?.outputs.output?.asset;
      return asset && String(await fixture.studio.get(`/assets/${asset}`));
    })
    .toContain("#c4552d");

  const layoutSvg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="80"><text y="40">{{name}}</text></svg>';
  await dropFiles(page, [writeTempFile("badge.svg", layoutSvg)], { x: 150, y: 150 });
  await expectText(getNode("page"), /badge\.svg/);
  const siteZip = zipSync({ "index.html": strToU8("<!doctype html><title>Quay</title><h1>Quay</h1>") });
  await dropFiles(page, [writeTempFile("site.zip", siteZip)], { x: 150, y: 700 });
  await getNode("iterate").waitFor();

  await page.keyboard.press("ControlOrMeta+a");
  await inspector.getByRole("heading", { name: "4 nodes" }).waitFor();
  await expectAccessible(page);
  await inspector.getByRole("button", { name: /group/i }).first().click();
  await expect.poll(async () => (await fixture.studio.get(workflow.url)).groups[0]?.nodes).toHaveLength(4);
});
