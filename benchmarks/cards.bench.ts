import { seedChain } from "../integration-tests/cards/seed-chain";
import { launchBrowser, openStudioPage } from "./browser";
import { createShopPage, withFixture } from "./fixture";
import { measureMedianTime, measureTime, reportResult } from "./measure";

const MOVE_COUNT = 40;

/** Pans by 1,000 px and back. That is more than the width of a card, so cards enter and leave the viewport. */
async function panHorizontally(page) {
  await page.mouse.move(100, 100);
  await page.mouse.down({ button: "middle" });
  for (let index = 1; index <= MOVE_COUNT; index++)
    await page.mouse.move(100 + 1000 * Math.sin((Math.PI * index) / MOVE_COUNT), 100);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.mouse.up({ button: "middle" });
}

await withFixture(async ({ studio, startChain }) => {
  const browser = await launchBrowser();
  async function measureChain(cardCount) {
    const { workflowId, iterations } = await studio.get(`/chains/${(await startChain(createShopPage(8_000))).id}`);
    seedChain(studio, iterations[0].id, cardCount);
    const page = await openStudioPage(browser);
    const openMs = await measureTime(async () => {
      await page.goto(`${studio.url}/w/${workflowId}`);
      await page.getByAltText(`The page of Card ${cardCount}`).waitFor();
    });
    const moveMs = (await measureMedianTime(() => panHorizontally(page), 3)) / MOVE_COUNT;
    await page.close();
    return { openMs, moveMs };
  }
  try {
    const [shortChain, longChain] = [await measureChain(10), await measureChain(500)];
    reportResult({
      name: "Pointer move while panning, 500 cards against 10",
      value: longChain.moveMs,
      baseline: shortChain.moveMs,
      limit: 2,
    });
    reportResult({
      name: "Opening a chain, 500 cards against 10",
      value: longChain.openMs,
      baseline: shortChain.openMs,
    });
  } finally {
    await browser.close();
  }
});
