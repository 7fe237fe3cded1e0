import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { launchBrowser, measureAction, openStudioPage, waitForElement, waitForPaint } from "./browser";
import { createShopPage, withFixture } from "./fixture";
import { measureMedianTime, measureTime, reportResult } from "./measure";

const EMPTY_WORKFLOW = { nodes: [], edges: [] };
/** The maximum ratio of a job's time at `scale` 10 to its time at `scale` 1. */
const MAX_TIME_RATIO = 12;
const NODE = ".react-flow__node";
const OPEN_ACTION = "Laying out and opening";
const MAX_OPEN_MS = 2000;
/** Lets the save and the preview of one action end before the next action is timed. */
const SETTLE_MS = 1500;
/** If this is set, only the jobs whose name contains it are measured. */
const JOB_FILTER = process.env.BENCH_JOB ?? "";

function createNoiseImage(width, height) {
  const raw = { width, height, channels: 3 };
  return sharp(randomBytes(width * height * 3), { raw });
}

/** Waits until the first image that matches `locator` has loaded and been decoded. */
async function waitForDecode(locator) {
  await locator.first().evaluate((image) => image.decode());
}

await withFixture(async ({ studio }) => {
  const browser = await launchBrowser();
  const page = await openStudioPage(browser);
  page.setDefaultTimeout(180_000);
  const getButton = (name) => page.getByRole("button", { name, exact: true });
  const openWorkflow = async (file) => page.goto(`${studio.url}/w/${(await studio.post("/workflows", file)).id}`);

  async function measureImport(name, bytes, waitForResult) {
    const path = join(studio.dir, name);
    writeFileSync(path, bytes);
    await openWorkflow(EMPTY_WORKFLOW);
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), getButton("Add files…").click()]);
    return measureTime(() => chooser.setFiles(path).then(waitForResult));
  }

  /** Each job takes a `scale` from 1 to 10 and returns the duration of each action that the designer waits for. */
  const jobs = {
    async "a fan-out of 1,000 model calls and images"(scale) {
      const nodes = {
        fan: ["fanout", { mode: "count", count: 100 * scale }],
        write: ["text", { prompt: "A name" }],
        draw: ["shapes", { width: 256, height: 256 }],
        save: "save",
      };
      await openWorkflow(buildWorkflowFile(nodes, "fan > write > draw > save"));
      await page.getByRole("button", { name: /^Run .*calls/ }).click();
      const downloadButton = getButton(`Download ${(100 * scale).toLocaleString("en")} files`).last();
      return {
        Running: await measureTime(() => page.getByText("Last run").waitFor()),
        Opening: await measureTime(() => page.reload().then(() => waitForDecode(page.getByAltText("Shapes item 0")))),
        "The gallery of": await measureTime(() =>
          getButton("Gallery")
            .click()
            .then(() => waitForDecode(page.locator("aside li img"))),
        ),
        Downloading: await measureTime(() => Promise.all([page.waitForEvent("download"), downloadButton.click()])),
      };
    },
    async "a workflow of 2,000 nodes"(scale) {
      const ids = Array.from({ length: 200 * scale }, (_, index) => `n${index}`);
      const wires = ids.flatMap((id, index) => (index % 20 ? `n${index - 1} > ${id}` : []));
      const file = buildWorkflowFile(
        Object.fromEntries(ids.map((id) => [id, ["compose", { template: "A" }]])),
        ...wires,
      );
      const waitUntilUpToDate = () => waitForElement(page, "header", { text: "up to date" });
      const measureKey = (key, selector, options = {}) =>
        measureAction(page, () => page.keyboard.press(key), selector, options);
      const waitForNodesAndResults = () =>
        waitUntilUpToDate().then(() => waitForElement(page, `${NODE} [data-state=done]`));
      const times = { [OPEN_ACTION]: await measureTime(() => openWorkflow(file).then(waitForNodesAndResults)) };
      await page.waitForTimeout(SETTLE_MS);
      times["Selecting all of"] = await measureKey("Control+a", `${NODE}.selected`);
      times.Cutting = await measureKey("Control+x", NODE, { isPresent: false });
      times["Undoing the cut of"] = await measureKey("Control+z", NODE);
      await measureKey("Control+Shift+z", NODE, { isPresent: false });
      times.Pasting = await measureKey("Control+v", NODE);
      await waitForNodesAndResults();
      await page.waitForTimeout(SETTLE_MS);
      times["Zooming to fit"] = await measureKey("Shift+Digit1", `${NODE}:nth-child(${ids.length})`);
      return times;
    },
    async "a list of 1,000 rows"(scale) {
      const items = Array.from({ length: 100 * scale }, (_, index) => ({
        title: `A glazed stoneware mug, number ${index}`,
        price: `${20 + index} €`,
        color: "#7a3e12",
      }));
      await openWorkflow(buildWorkflowFile({ list: ["input-list", { items }] }));
      await page.locator(".react-flow__node").getByText("List", { exact: true }).click();
      const openButton = getButton("Edit in a large table…");
      await openButton.waitFor();
      const times = { Opening: await measureAction(page, () => openButton.click(), "[role=dialog] tbody tr") };
      const lastCell = page.locator(`[role=dialog] [data-row="${items.length - 1}"] textarea`).first();
      const scrollToEnd = (rowIndex) => {
        const table = document.querySelector("[role=dialog] table");
        table.parentElement.scrollTop = table.offsetHeight;
        return table.querySelector(`[data-row="${rowIndex}"]`);
      };
      await page.waitForFunction(scrollToEnd, items.length - 1);
      await lastCell.click();
      times["Typing a key in the last row of"] = await measureMedianTime(() =>
        page.keyboard.press("a").then(() => waitForPaint(page)),
      );
      return times;
    },
    async "a page of 20 MB"(scale) {
      const photos = await Promise.all(
        Array.from({ length: 2 * scale }, () => createNoiseImage(512, 512).png().toBuffer()),
      );
      const imageTags = photos.map(
        (png) => `<img alt="" width="200" src="data:image/png;base64,${png.toString("base64")}">`,
      );
      const waitForAudit = () =>
        page
          .getByRole("article", { name: "Original" })
          .getByText(/problem|contrast|not checked/i)
          .waitFor();
      return {
        Importing: await measureImport(
          "page.html",
          createShopPage(8_000, { extraHtml: imageTags.join("") }),
          waitForAudit,
        ),
      };
    },
    async "a photo of 50 megapixels"(scale) {
      const photo = await createNoiseImage(90, 60)
        .resize(Math.round(2740 * Math.sqrt(scale)))
        .jpeg({ quality: 92 })
        .toBuffer();
      return {
        Importing: await measureImport("photo.jpg", photo, () => waitForDecode(page.locator(".react-flow__node img"))),
      };
    },
    async "Home with 1,000 workflows"(scale) {
      const { length } = await studio.get("/workflows");
      for (let count = length; count < 100 * scale; count++) await studio.post("/workflows", EMPTY_WORKFLOW);
      return {
        Opening: await measureTime(() => page.goto(studio.url).then(() => page.getByText("Show more").waitFor())),
      };
    },
  };

  try {
    await studio.put("/preferences", { cap: { calls: 10_000, dollars: 1_000 } });
    for (const [jobName, measureJob] of Object.entries(jobs)) {
      if (!jobName.includes(JOB_FILTER)) continue;
      await measureJob(1);
      const [smallTimes, largeTimes] = [await measureJob(1), await measureJob(10)];
      for (const [actionName, value] of Object.entries(largeTimes)) {
        reportResult({
          name: `${actionName} ${jobName}, against a tenth of it`,
          value,
          baseline: smallTimes[actionName],
          limit: MAX_TIME_RATIO,
        });
        if (actionName === OPEN_ACTION) reportResult({ name: `${actionName} ${jobName}`, value, limit: MAX_OPEN_MS });
      }
    }
  } finally {
    await browser.close();
  }
});
