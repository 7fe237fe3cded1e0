// Compares the capture of each site's index.html with what plain Playwright shows from a static server, in real time.
// Usage: npx tsx benchmarks/fidelity.ts <corpus directory> [site names]
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import pixelmatch from "pixelmatch";
import sharp from "sharp";
import { createRenderer } from "../server/app/renderer";
import { Site } from "../server/sites/site";
import { AssetStore } from "../server/storage/assets/asset-store";
import { resolveWorkspace } from "../server/storage/workspace";
import { DESKTOP, PHONE } from "../src/core/iteration/capture";
import { launchBrowser } from "./browser";
import { listCorpusSites, OFFLINE_ARGS, readSiteFiles, startStaticServer } from "./static-site";

const OUTPUT_DIRECTORY = "artifacts/fidelity";
const ENTRANCE_MS = 4_000;
const SCROLL_PAUSE_MS = 400;
/** The reference mostly waits, so several sites are measured at once. */
const CONCURRENCY = 3;
/** The renderer's text settings. With others, lines wrap differently. */
const TEXT_ARGS = ["--disable-lcd-text", "--font-render-hinting=none"];

/** Returns what a visitor sees: the first screen, and each later screen with its scroll offset. */
async function captureReference(browser, url, viewport) {
  const isMobile = viewport === PHONE;
  const page = await browser.newPage({ viewport, isMobile, hasTouch: isMobile });
  await page.goto(url);
  await sleep(ENTRANCE_MS);
  const screens = [];
  for (let top = 0; top !== screens.at(-1)?.top; ) {
    screens.push({ top, png: await page.screenshot({ animations: "disabled" }) });
    top = await page.evaluate((height) => {
      scrollBy({ top: height, behavior: "instant" });
      return Math.round(scrollY);
    }, viewport.height);
    await sleep(SCROLL_PAUSE_MS);
  }
  await page.close();
  return screens;
}

/** Returns the percentage of pixels in which each of `screens` differs from the same rows of the screenshot. */
function compareScreens(screenshotPath, screenshotHeight, screens, { width, height }) {
  const readPixels = (image) => image.ensureAlpha().raw().toBuffer();
  return Promise.all(
    screens.map(async ({ top, png }) => {
      if (top + height > screenshotHeight) return 100;
      const actual = await readPixels(sharp(screenshotPath).extract({ left: 0, top, width, height }));
      return (100 * pixelmatch(actual, await readPixels(sharp(png)), undefined, width, height)) / (width * height);
    }),
  );
}

/** Writes the screenshot on the left and the reference on the right. */
function writeComparison(filename, screenshotPath, screenshotHeight, screens, { width, height }) {
  const canvas = { width: 2 * width + 20, height: Math.max(screenshotHeight, screens.at(-1).top + height) };
  const references = screens.map(({ top, png }) => ({ input: png, top, left: width + 20 }));
  return sharp({ create: { ...canvas, channels: 3, background: "magenta" } })
    .composite([{ input: screenshotPath, top: 0, left: 0 }, ...references.reverse()])
    .jpeg()
    .toFile(join(OUTPUT_DIRECTORY, filename));
}

const [corpusDirectory, ...requestedNames] = process.argv.slice(2);
if (!corpusDirectory) throw new Error("Usage: npx tsx benchmarks/fidelity.ts <corpus directory> [site names]");
const directory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
const assets = new AssetStore(resolveWorkspace(directory));
const environment = { process: { ...process.env, BURNISH_PAGE_NETWORK: "off" }, file: {}, configDir: directory };
const renderer = createRenderer(environment, assets);
const browser = await launchBrowser([...OFFLINE_ARGS, ...TEXT_ARGS]);
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });

async function measureSite(name) {
  const files = readSiteFiles(join(corpusDirectory, name));
  const server = await startStaticServer(files);
  const page = await (await Site.create(assets, "index.html", files)).getPage();
  const capture = await renderer.capture(page, new AbortController().signal);
  const results = Object.entries({ desktop: DESKTOP, phone: PHONE }).map(async ([width, viewport]) => {
    const screens = await captureReference(browser, server.url, viewport);
    const comparison = [assets.getPath(capture[width].asset), capture[width].height, screens, viewport];
    const percentages = await compareScreens(...comparison);
    await writeComparison(`${name}-${width}.jpg`, ...comparison);
    return {
      [`${width}: first screen`]: Number(percentages[0].toFixed(2)),
      [`${width}: all screens`]: Number((percentages.reduce((a, b) => a + b) / percentages.length).toFixed(2)),
    };
  });
  const row = Object.assign({}, ...(await Promise.all(results)));
  server.close();
  return [name, row];
}

try {
  const tasks = listCorpusSites(corpusDirectory, requestedNames).map((name) => () => measureSite(name));
  console.table(Object.fromEntries(await new PQueue({ concurrency: CONCURRENCY }).addAll(tasks)));
  console.log(`The figures are percentages of differing pixels. The images are in ${OUTPUT_DIRECTORY}.`);
} finally {
  await Promise.all([renderer.close(), browser.close()]);
  rmSync(directory, { recursive: true, force: true });
}
