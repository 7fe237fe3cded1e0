import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { zipSync } from "fflate";
import { DESKTOP } from "../src/core/iteration/capture";
import { launchBrowser, openStudioPage } from "./browser";
import { getGrowthKilobytes, readDiskUsage } from "./disk-usage";
import { getFirstReleasePromptLength } from "./first-release-prompt";
import { CRITIQUE, withFixture } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";
import { OFFLINE_ARGS, startStaticServer } from "./static-site";

const ROUND_COUNT = 5;
/** Less than any real model takes for a reply. */
const MODEL_DELAY_MS = 1_500;
/** Covers the priming of tabs and the thumbnails that the studio requests. */
const IDLE_WORK_MS = 1_500;
const REQUEST = "Make the rules at the left and the bottom thicker.";

/** A width moves the content, so that every card has new screenshots, also where a backdrop covers the border. */
const createRule = (side, edition) => `border-${side}: ${edition + 1}px solid blue;`;

/** Adds a declaration for the replies to edit to `index.html`, and another to its last local stylesheet. */
function addEditableRules(files) {
  const html = String(files["index.html"]);
  const links = html.replace(/<noscript>.*?<\/noscript>|<!--.*?-->/gs, "").matchAll(/href="([^":]+\.css)"/g);
  const stylesheetPath = posix.normalize([...links].at(-1)[1]);
  return {
    ...files,
    "index.html": Buffer.from(html.replace("</head>", `<style>body { ${createRule("bottom", 0)} }</style>\n</head>`)),
    [stylesheetPath]: Buffer.from(`${files[stylesheetPath]}\nbody {\n  ${createRule("left", 0)}\n}\n`),
  };
}

/** Times plain Playwright on a page that is already open and has an empty cache. */
async function measureBareRender(browser, url) {
  const page = await browser.newPage({ viewport: DESKTOP });
  const firstScreenMs = await measureTime(() => page.goto(url).then(() => page.screenshot()));
  const fullPageMs = await measureTime(() => page.screenshot({ fullPage: true }));
  await page.close();
  return { firstScreenMs, totalMs: firstScreenMs + fullPageMs };
}

/** Resolves to the time at which the studio has painted the next first screen, which is its only JPEG. */
function waitForFirstScreen(studioPage) {
  return studioPage.evaluate(
    () =>
      new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("The studio showed no first screen within 60 s.")), 60_000);
        const controller = new AbortController();
        document.addEventListener(
          "load",
          async ({ target }) => {
            if (!/\.jpg$/.test(target.src ?? "")) return;
            controller.abort();
            await target.decode().catch(() => {});
            requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
          },
          { capture: true, signal: controller.signal },
        );
      }),
  );
}

/** Waits for the checks of the other pages and for idle work, which would slow a baseline. Returns the disk usage. */
async function waitForBackgroundWork(studio, card) {
  await studio.get(`/iterations/${card.id}/pages?wait=true`);
  await sleep(IDLE_WORK_MS);
  return readDiskUsage(studio.dir);
}

/** Starts a chain on `files`. Each `runStep` edits the page and the stylesheet that it shares with the other pages. */
async function startSiteChain(studio, fake, files) {
  let edition = 0;
  let reply;
  fake.setScript(async ({ system, text }) => {
    if (system.includes("You review")) return CRITIQUE;
    await sleep(reply.delayMs);
    Object.assign(reply, { endTime: Date.now(), promptLength: system.length + text.length });
    const edits = ["left", "bottom"].map(
      (side) =>
        `<<<<<<< SEARCH\n${createRule(side, edition)}\n=======\n${createRule(side, edition + 1)}\n>>>>>>> REPLACE`,
    );
    return `Summary: Made both rules thicker.\n\n${edits.join("\n\n")}`;
  });
  const { asset } = await studio.upload("site.zip", zipSync(files, { level: 0 }));
  let card;
  async function runStep(delayMs) {
    reply = { delayMs };
    const startTime = Date.now();
    const settings = { overall_goal: "Sell coffee", request: REQUEST };
    card = await (card
      ? studio.post(`/iterations/${card.id}/iterate?wait=true`, { settings })
      : studio.post("/chains?wait=true", { page: asset, settings }));
    if (card.artifacts.changed_files.length !== 2) throw new Error(`Card ${card.id} did not change two files.`);
    edition++;
    return { ...reply, card, stepMs: Date.now() - startTime, recordMs: Date.now() - reply.endTime };
  }
  await runStep(0);
  return { runStep, firstCard: card, workflowId: (await studio.get(`/chains/${card.chain_id}`)).workflowId };
}

/** Reports the bytes that `cards` added against their changed files and screenshots. */
async function reportDiskUsage(name, studio, cards, before, after) {
  const expectedAssets = new Set();
  for (const { page_output, artifacts } of cards) {
    const { desktop, phone, frames } = artifacts.output_capture;
    const siteFiles = await studio.get(`/assets/${page_output}/files`);
    for (const { asset } of [desktop, phone, ...frames, ...siteFiles]) expectedAssets.add(asset);
  }
  // The screenshots of the site's other pages count on neither side.
  const isCounted = (filename) => expectedAssets.has(filename) || !/^\w+\.png$/.test(filename);
  reportResult({
    name: `${name}: disk for a card, against its changed files and screenshots`,
    value: getGrowthKilobytes(before, after, isCounted) / cards.length,
    baseline: getGrowthKilobytes(before, after, (filename) => expectedAssets.has(filename)) / cards.length,
    unit: "KB",
    limit: 1.1,
  });
}

/** Measures the code prompt, the time to the picture and to the record, and the disk usage of cards on one site. */
export async function measureSite(name, sourceFiles) {
  const files = addEditableRules(sourceFiles);
  const [server, browser] = await Promise.all([startStaticServer(files), launchBrowser(OFFLINE_ARGS)]);
  await withFixture(async ({ studio, fake }) => {
    const { runStep, firstCard, workflowId } = await startSiteChain(studio, fake, files);
    const studioPage = await openStudioPage(browser);
    await studioPage.goto(`${studio.url}/w/${workflowId}`);
    await measureBareRender(browser, server.url);
    const initialUsage = await waitForBackgroundWork(studio, firstCard);
    let finalUsage;
    const [bareRenders, steps] = [[], []];
    for (let round = 0; round < ROUND_COUNT; round++) {
      bareRenders.push(await measureBareRender(browser, server.url));
      const [paintTime, step] = await Promise.all([waitForFirstScreen(studioPage), runStep(MODEL_DELAY_MS)]);
      steps.push({ ...step, paintMs: paintTime - step.endTime });
      finalUsage = await waitForBackgroundWork(studio, step.card);
    }
    await studioPage.close();
    // This untimed step leaves its background work to the first timed step, as each timed step does to the next.
    await runStep(0);
    const consecutiveSteps = [];
    for (let round = 0; round < ROUND_COUNT; round++) consecutiveSteps.push(await runStep(0));

    const getFieldMedian = (samples, key) => getMedian(samples.map((sample) => sample[key]));
    reportResult({
      name: `${name}: code prompt, against release 0.1.0`,
      value: getFieldMedian(steps, "promptLength"),
      baseline: getFirstReleasePromptLength(files),
      unit: "characters",
      limit: 0.4,
    });
    reportResult({
      name: `${name}: from the reply's end to the picture in the studio, against a bare load and first screen`,
      value: getFieldMedian(steps, "paintMs"),
      baseline: getFieldMedian(bareRenders, "firstScreenMs"),
      limit: 2,
    });
    for (const [start, key] of [
      ["the reply's end", "recordMs"],
      ["the request", "stepMs"],
    ]) {
      reportResult({
        name: `${name}: from ${start} to the complete record, back to back, against that and a bare full page`,
        value: getFieldMedian(consecutiveSteps, key),
        baseline: getFieldMedian(bareRenders, "totalMs"),
        limit: 2,
      });
    }
    await reportDiskUsage(
      name,
      studio,
      steps.map(({ card }) => card),
      initialUsage,
      finalUsage,
    );
  }).finally(() => Promise.all([server.close(), browser.close()]));
}
