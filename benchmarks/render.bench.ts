import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { createPaddedFont } from "../integration-tests/support/fonts";
import { spawnStudio } from "../integration-tests/support/process";
import { launchBrowser } from "./browser";
import { getGrowthKilobytes, readDiskUsage } from "./disk-usage";
import { createPhoto } from "./generated-site";
import { measureMedianTime, measureTime, reportResult } from "./measure";

const CARD_HTML = `<!doctype html><style>body{margin:0;width:1200px;height:630px;background:#1d3b34;color:#f4efe6;font:32px sans-serif}
h1{margin:0;padding:80px;font-size:84px}p{padding:0 80px}</style><h1>{{title}}</h1><p>{{location}}</p>`;

const dir = mkdtempSync(join(tmpdir(), "burnish-bench-"));
const studio = await spawnStudio(dir);
const { asset } = await studio.upload("card.html", CARD_HTML);
const PHOTO_HTML = '<img src="{{photo}}" alt="" style="position:absolute;right:0;bottom:0;width:420px">';
const photoLayout = await studio.upload("photo-card.html", CARD_HTML + PHOTO_HTML);

let nextRowNumber = 0;
/** With `photos`, the layout has an image, and each row names one of them. */
async function fillAndRender(rowCount, fonts = [], photos = []) {
  const items = Array.from({ length: rowCount }, (_, index) => ({
    ...(photos.length > 0 && { photo: photos[index % photos.length].name }),
    title: `Evening class number ${nextRowNumber++}`,
    location: "Upstairs",
  }));
  const nodes = {
    layout: ["input-page", { asset: photos.length > 0 ? photoLayout.asset : asset }],
    rows: ["input-list", { items }],
    fan: ["fanout", { mode: "array" }],
    fill: ["fill", { font: fonts[0]?.family }],
    render: "render",
    ...(photos.length > 0 && { photos: ["input-image", { assets: photos }] }),
  };
  const wires = ["rows > fan", "fan.each > fill.input", "layout > fill.page", "fill > render.page"];
  if (photos.length > 0) wires.push("photos > fill.images");
  const run = await studio.run({ ...buildWorkflowFile(nodes, ...wires), fonts });
  if (run.status !== "done")
    throw new Error(`The run has status "${run.status}": ${JSON.stringify(run.steps.find(({ error }) => error))}`);
}

/** Returns the baseline: the median time of a screenshot in one reused browser page, with no layout checks. */
async function measurePlainScreenshot(rowCount) {
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1200, height: 630 } });
  const medianMs = await measureMedianTime(async (row) => {
    await page.setContent(CARD_HTML.replace("{{title}}", `Evening class number ${row}`));
    await page.screenshot();
  }, rowCount);
  await browser.close();
  return medianMs;
}

await fillAndRender(4);
const baselineRowMs = (await measureTime(() => fillAndRender(50))) / 50;
reportResult({
  name: "Fill and Render, a row of 50, against a bare screenshot",
  value: baselineRowMs,
  baseline: await measurePlainScreenshot(15),
});
for (const megabytes of [1, 6]) {
  const fonts = [await studio.upload("font.ttf", await createPaddedFont(megabytes * 1_000_000))];
  const value = (await measureTime(() => fillAndRender(50, fonts))) / 50;
  reportResult({
    name: `A row in a font of ${megabytes} MB, against one in a system font`,
    value,
    baseline: baselineRowMs,
  });
}
const fonts = [await studio.upload("font.ttf", await createPaddedFont(1_000_001))];
const photos = [];
for (let index = 0; index < 10; index++)
  photos.push(await studio.upload(`photo-${index}.jpg`, await createPhoto(index, 840, 560)));
const initialUsage = readDiskUsage(dir);
reportResult({
  name: "A row with a photo and a font of 1 MB, against one with neither",
  value: (await measureTime(() => fillAndRender(50, fonts, photos))) / 50,
  baseline: baselineRowMs,
});
const finalUsage = readDiskUsage(dir);
reportResult({
  name: "Disk for that row, against its HTML and its screenshot",
  value: getGrowthKilobytes(initialUsage, finalUsage) / 50,
  baseline: getGrowthKilobytes(initialUsage, finalUsage, (name) => /^\w+\.(html|png)$/.test(name)) / 50,
  unit: "KB",
  limit: 1.1,
});
reportResult({
  name: "A row of 1,000, against a row of 50",
  value: (await measureTime(() => fillAndRender(1000))) / 1000,
  baseline: baselineRowMs,
  limit: 1.25,
});

await studio.close();
rmSync(dir, { recursive: true });
