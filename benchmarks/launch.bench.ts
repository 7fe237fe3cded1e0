import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { spawnStudio } from "../integration-tests/support/process";
import { launchBrowser } from "./browser";
import { createShopPage } from "./fixture";
import { createPhoto } from "./generated-site";
import { getMedian, measureTime, reportResult } from "./measure";

const ROUND_COUNT = 3;
const SCROLL_FRAME_COUNT = 31;
const LONG_TITLE = "A title that is much too long for its box, and so has to be set in a smaller size than the others ";
/** `LAUNCH_ROW_COUNTS=50` leaves out the long run. */
const ROW_COUNTS = (process.env.LAUNCH_ROW_COUNTS ?? "50,500").split(",").map(Number);

const dir = mkdtempSync(join(tmpdir(), "burnish-bench-"));
const studio = await spawnStudio(dir);
const browser = await launchBrowser();

/** Each input has a new number, so that no result is reused. */
let inputNumber = 0;
const createHtml = () => createShopPage(16_000, { extraHtml: `<p>${inputNumber++}</p>` });

async function runWorkflow(workflowId, request = {}) {
  const run = await studio.post(`/workflows/${workflowId}/runs?wait=true`, request);
  const step = run.steps.find(({ status }) => status !== "done");
  if (step) throw new Error(`Step "${step.nodeId}" has status "${step.status}": ${step.error?.message}`);
}

/** Returns the time of a run of `node` on the uploaded `bytes`. */
async function measureNode(node, name, bytes) {
  const { type, asset } = await studio.upload(name, bytes);
  const source = type === "page" ? ["input-page", { asset }] : ["input-image", { assets: [asset] }];
  const wire = node === "before-after" ? "source > node.page" : "source > node";
  const { id } = await studio.post("/workflows", buildWorkflowFile({ source, node }, wire));
  return measureTime(() => runWorkflow(id));
}

/** Alternates the two measurements, after one round that warms both up. */
async function compareTimes(name, measureValue, measureBaseline) {
  const samples = [];
  for (let round = 0; round <= ROUND_COUNT; round++) samples.push([await measureValue(), await measureBaseline()]);
  const [value, baseline] = [0, 1].map((index) => getMedian(samples.slice(1).map((sample) => sample[index])));
  reportResult({ name, value, baseline });
}

async function benchmarkMockups() {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 2 });
  const measureScreenshot = () => measureTime(() => page.setContent(createHtml()).then(() => page.screenshot()));
  for (const [name, node] of [
    ["A browser mock-up", "mockup"],
    ["A laptop and phone mock-up", ["mockup", { device: "laptop-phone" }]],
    ["A before and after", "before-after"],
  ]) {
    const measureMockup = () => measureNode(node, "page.html", createHtml());
    await compareTimes(`${name}, against one screenshot at 2×`, measureMockup, measureScreenshot);
  }
}

async function benchmarkShadow() {
  const createImage = async () =>
    sharp(await createPhoto(inputNumber++, 2400, 1600))
      .ensureAlpha()
      .png({ compressionLevel: 1 })
      .toBuffer();
  const image = await createImage();
  await compareTimes(
    "A shadow under a 2400 × 1600 PNG, against one sharp blur",
    async () => measureNode("shadow", "image.png", await createImage()),
    () => measureTime(() => sharp(image).blur(30).raw().toBuffer()),
  );
}

async function benchmarkAnimate() {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 0.75 });
  async function recordScroll() {
    await page.setContent(createHtml());
    const frames = [];
    for (let index = 0; index < SCROLL_FRAME_COUNT; index++) {
      await page.evaluate(`scrollTo(0, ${index * 53})`);
      frames.push(await page.screenshot());
    }
    await sharp(frames, { join: { animated: true } })
      .webp({ effort: 2 })
      .toBuffer();
  }
  await compareTimes(
    `A scroll of ${SCROLL_FRAME_COUNT} frames, against Playwright screenshots joined by sharp`,
    () => measureNode(["animate", { screens: 3 }], "page.html", createHtml()),
    () => measureTime(recordScroll),
  );
}

async function benchmarkForm() {
  const { id } = await studio.post("/workflows", await studio.post("/templates/share-cards"));
  const photoFiles = await Promise.all(Array.from({ length: 50 }, (_, index) => createPhoto(index, 1600, 1067)));
  const photos = [];
  for (const [index, bytes] of photoFiles.entries())
    photos.push({ asset: (await studio.upload("photo.jpg", bytes)).asset, name: `${index}.jpg` });
  function measureForm(rowCount, title = "Evening class ") {
    const createRow = (_, index) => ({ title: title + inputNumber++, photo: photos[index % photos.length].name });
    return measureTime(() =>
      runWorkflow(id, { inputs: { rows: Array.from({ length: rowCount }, createRow), photos } }),
    );
  }
  await compareTimes(
    "Five share images whose titles shrink to fit, against five whose titles fit",
    () => measureForm(5, LONG_TITLE.repeat(2)),
    () => measureForm(5),
  );

  const page = await browser.newPage({ viewport: { width: 1200, height: 630 } });
  const plainImageTime = await measureTime(async () => {
    for (const bytes of photoFiles) {
      const photo = `<img src="data:image/jpeg;base64,${bytes.toString("base64")}" style="width:470px;height:630px;object-fit:cover">`;
      await page.setContent(`<body style="margin:0;display:flex"><h1 style="width:730px">Evening class</h1>${photo}`);
      await page.screenshot();
    }
  });
  for (const rowCount of ROW_COUNTS) {
    reportResult({
      name: `A form run of ${rowCount} share images with photos, for each image, against a Playwright screenshot`,
      value: (await measureForm(rowCount)) / rowCount,
      baseline: plainImageTime / photoFiles.length,
    });
  }
}

try {
  for (const benchmark of [benchmarkMockups, benchmarkShadow, benchmarkAnimate, benchmarkForm]) await benchmark();
} finally {
  await Promise.all([browser.close(), studio.close()]);
  rmSync(dir, { recursive: true, force: true });
}
