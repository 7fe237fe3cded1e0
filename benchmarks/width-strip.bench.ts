import { launchBrowser, openStudioPage, waitForPaint } from "./browser";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";

const MOVE_COUNT = 30;

/** Returns the median time from a pointer move along the strip until its frame is painted. */
async function measureMoves(page, isDragging) {
  const box = await page.getByRole("slider", { name: "Page width" }).boundingBox();
  const moveTo = (index) => page.mouse.move(box.x + (box.width * index) / MOVE_COUNT, box.y + 10);
  await moveTo(0);
  if (isDragging) await page.mouse.down();
  const samples = [];
  for (let index = 1; index <= MOVE_COUNT; index++)
    samples.push(await measureTime(() => moveTo(index).then(() => waitForPaint(page))));
  await page.mouse.up();
  return getMedian(samples);
}

await withFixture(async ({ studio, startChain }) => {
  const browser = await launchBrowser();
  try {
    for (const byteCount of [8_000, 200_000]) {
      const chain = await studio.get(`/chains/${(await startChain(createShopPage(byteCount))).id}`);
      const page = await openStudioPage(browser);
      await page.goto(`${studio.url}/w/${chain.workflowId}/chains/${chain.id}/cards/original`);
      await page.frameLocator("iframe").getByRole("heading").first().waitFor();
      const baseline = await measureMoves(page, false);
      const value = await measureMoves(page, true);
      await page
        .frameLocator("iframe")
        .locator("html")
        .evaluate(() => innerWidth === 1920 || Promise.reject(innerWidth));
      reportResult({
        name: `Dragging the width strip against hovering it, ${byteCount / 1000} KB page`,
        value,
        baseline,
      });
      await page.close();
    }
  } finally {
    await browser.close();
  }
});
