import { zipSync } from "fflate";
import { seedChain } from "../integration-tests/cards/seed-chain";
import { launchBrowser, openStudioPage, waitForElement, waitForPaint } from "./browser";
import { CRITIQUE, withFixture } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";

const ROUND_COUNT = 5;
/** The maximum ratio of an action's time at `scale` 10 to its time at `scale` 1. */
const MAX_TIME_RATIO = 3;
const CHANGE_SELECTOR = '[aria-label="Changes in this card"] li[data-included]';

function createSitePage(heading, body = "") {
  const head = `<meta name="viewport" content="width=device-width"><title>${heading}</title><link rel="stylesheet" href="/site.css">`;
  return `<!doctype html>\n<html lang="en"><head>${head}</head><body><main><h1>${heading}</h1>\n${body}\n</main></body></html>`;
}

/** Creates a site of 20 pages with a chain of 10 cards that each edit 10 paragraphs, all multiplied by `scale`. */
async function createChain(studio, scale) {
  const createIndexPage = (getText) =>
    createSitePage(
      "Welcome",
      Array.from(
        { length: 10 * scale },
        (_, index) => `<section id="lot-${index}"><h2>Lot ${index}</h2><p>${getText(index)}</p></section>`,
      ).join("\n"),
    );
  const posts = Array.from({ length: 20 * scale - 1 }, (_, index) => [
    `posts/${index}.html`,
    createSitePage(`Post ${index}`),
  ]);
  const siteFiles = [
    ["index.html", createIndexPage((index) => `Washed at ${index} metres.`)],
    ["site.css", "body { font: 18px sans-serif; }"],
    ...posts,
  ];
  const zip = zipSync(Object.fromEntries(siteFiles.map(([path, text]) => [path, Buffer.from(text)])));
  const { asset } = await studio.upload("site.zip", zip);
  const firstCard = await studio.post("/chains?wait=true", { page: asset, settings: { overall_goal: "Sell coffee" } });
  const files = { "index.html": createIndexPage((index) => `Stone fruit and cocoa, batch ${7 * index}.`) };
  const card = await studio.post(`/iterations/${firstCard.id}/edit?wait=true`, { files });
  seedChain(studio, card.id, 10 * scale);
  const { workflowId } = await studio.get(`/chains/${card.chain_id}`);
  return `/w/${workflowId}/chains/${card.chain_id}/cards/${card.id}-${10 * scale - 1}`;
}

/** Returns the time of each action in the page view. */
async function measurePageView(browser, studio, scale) {
  const path = await createChain(studio, scale);
  const page = await openStudioPage(browser);
  /** Waits until a frame that is not hidden behind the live page has `text`. */
  async function waitForLivePage(text) {
    const hasText = async (frame) =>
      (await frame.evaluate((expected) => document.body.textContent.includes(expected), text)) &&
      (await (await frame.frameElement()).evaluate((element) => !element.closest("[inert]")));
    const checkFrames = () =>
      page
        .mainFrame()
        .childFrames()
        .map((frame) => hasText(frame).catch(() => false));
    while (!(await Promise.all(checkFrames())).includes(true)) await page.waitForTimeout(10);
  }
  const openMs = await measureTime(async () => {
    await page.goto(studio.url + path);
    await waitForLivePage("Welcome");
    await waitForElement(page, 'nav[aria-label="Pages"] li');
    await waitForElement(page, CHANGE_SELECTOR);
  });

  /** Clicks the element `getSelector(round)` in each round, and returns the median time until `waitForResult` resolves. */
  async function measureClicks(getSelector, waitForResult) {
    const samples = [];
    for (let round = 0; round < ROUND_COUNT; round++) {
      await page.locator(getSelector(round)).hover();
      await page.waitForTimeout(300);
      samples.push(
        await measureTime(async () => {
          await page.mouse.down();
          await page.mouse.up();
          await waitForResult(round);
          await waitForPaint(page);
        }),
      );
    }
    return getMedian(samples);
  }
  const getCardSelector = (round) => `ol[aria-label="Cards"] li:nth-last-child(${round + 2}) button`;
  const times = {
    Opening: openMs,
    "Switching cards, until the changes are listed": await measureClicks(getCardSelector, async (round) => {
      await waitForElement(page, `${getCardSelector(round)}[aria-current=true]`);
      await waitForElement(page, CHANGE_SELECTOR);
    }),
    "Taking back or restoring a change, until the live page shows it": await measureClicks(
      () => `${CHANGE_SELECTOR}:first-child input`,
      (round) => waitForLivePage(round % 2 === 0 ? "Washed at 0" : "batch 0"),
    ),
    "Switching pages, until the live page shows": await measureClicks(
      (round) => `nav[aria-label="Pages"] button[title*="posts/${round}.html"]`,
      (round) => waitForLivePage(`Post ${round}`),
    ),
  };
  await page.close();
  return times;
}

await withFixture(async ({ studio, fake }) => {
  fake.setScript(({ system }) => (system.includes("You review") ? CRITIQUE : "NO CHANGE"));
  const browser = await launchBrowser();
  try {
    await measurePageView(browser, studio, 1);
    const smallTimes = await measurePageView(browser, studio, 1);
    for (const [actionName, value] of Object.entries(await measurePageView(browser, studio, 10))) {
      reportResult({
        name: `${actionName}, with 200 pages, 100 cards and 100 edited paragraphs, against a tenth of each`,
        value,
        baseline: smallTimes[actionName],
        limit: MAX_TIME_RATIO,
      });
    }
  } finally {
    await browser.close();
  }
});
