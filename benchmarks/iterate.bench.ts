import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import sharp from "sharp";
import { launchBrowser } from "./browser";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, measureMedianTime, measureTime, reportResult } from "./measure";

/** About 500 tokens per second, which few models reach. A slower model increases the advantage of edits. */
const CHARS_PER_SECOND = 2_000;
/** Simulates the time that a designer looks at a card, in which the server finishes its background work. */
const PAUSE_MS = 1_200;

const ROUND_COUNT = 5;

const PAGES = [
  { name: "4 KB page", html: createShopPage(4 * 1024), maxStepRatio: 0.4 },
  { name: "16 KB page", html: createShopPage(16 * 1024), maxStepRatio: 0.4, maxEditsRatio: 0.2 },
  {
    name: "very tall 16 KB page",
    html: createShopPage(16 * 1024, { cssFraction: 0 }),
    maxStepRatio: 0.4,
    maxEditsRatio: 0.2,
  },
  {
    name: "16 KB page with a script",
    html: createShopPage(16 * 1024, { extraHtml: "<script>console.log(1)</script>" }),
    maxStepRatio: 0.4,
  },
  { name: "64 KB page", html: createShopPage(64 * 1024), maxEditsRatio: 0.2 },
];

async function renderInNewBrowser(html) {
  const browser = await launchBrowser();
  const page = await browser.newPage();
  await page.setContent(html, { waitUntil: "networkidle" });
  await page.screenshot();
  await browser.close();
}

async function measureAfterPause(action) {
  await sleep(PAUSE_MS);
  return measureTime(action);
}

async function createPhotoTag(sideLength) {
  const noise = sharp(randomBytes(sideLength * sideLength * 3), {
    raw: { width: sideLength, height: sideLength, channels: 3 },
  });
  return `<img alt="Beans" width="240" src="data:image/png;base64,${(await noise.png().toBuffer()).toString("base64")}">`;
}

await withFixture(async ({ fake, startChain }) => {
  for (const { name, html, maxStepRatio, maxEditsRatio } of PAGES) {
    const { runStep } = await startChain(html);
    const [stepTimes, baselineTimes] = [[], []];
    for (let round = 0; round < ROUND_COUNT; round++) {
      stepTimes.push(await measureAfterPause(runStep));
      baselineTimes.push(await measureAfterPause(() => renderInNewBrowser(html).then(() => renderInNewBrowser(html))));
    }
    reportResult({
      name: `Card to card, instant models, ${name}, against two cold renders`,
      value: getMedian(stepTimes),
      baseline: getMedian(baselineTimes),
      limit: maxStepRatio,
    });
    // This untimed step leaves its background work to the first timed step, as each timed step does to the next.
    await runStep();
    reportResult({
      name: "The same with no pause between steps",
      value: await measureMedianTime(() => runStep(), ROUND_COUNT),
      baseline: getMedian(baselineTimes),
      limit: maxStepRatio,
    });
    reportResult({
      name: `Simulated model at ${CHARS_PER_SECOND} characters a second, ${name}, three edits against the whole page`,
      value: await measureAfterPause(() => runStep({ charsPerSecond: CHARS_PER_SECOND })),
      baseline: await measureAfterPause(() => runStep({ charsPerSecond: CHARS_PER_SECOND, replyType: "page" })),
      limit: maxEditsRatio,
    });
  }

  for (const photoCount of [4, 20]) {
    const photos = await Promise.all(Array.from({ length: photoCount }, () => createPhotoTag(512)));
    const html = createShopPage(16 * 1024, { extraHtml: photos.join("\n") });
    const { runStep } = await startChain(html);
    await runStep();
    fake.reset();
    const stepMs = await measureAfterPause(runStep);
    const pageName = `${Math.round(html.length / 1024 ** 2)} MB page of photos`;
    const promptLength = fake.calls.reduce((sum, { system, text }) => sum + system.length + text.length, 0);
    reportResult({
      name: `Prompt text of a step, ${pageName}`,
      value: promptLength / 1024,
      baseline: html.length / 1024,
      unit: "KB",
      limit: 0.02,
    });
    reportResult({ name: `Card to card, instant models, ${pageName}`, value: stepMs });
  }
});
