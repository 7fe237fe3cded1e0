import { launchBrowser, openStudioPage } from "./browser";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, reportResult } from "./measure";

const KEY_PRESS_COUNT = 21;
const FRAME_MS = 1000 / 60;

/** Runs in the live page. Resolves to the time at which the heading has its new style and the page is laid out. */
function waitForLayout(heading) {
  window.layoutTimePromise = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      heading.getBoundingClientRect();
      resolve(performance.timeOrigin + performance.now());
    });
    observer.observe(heading, { attributeFilter: ["style"] });
  });
}

/** Returns the median time from an arrow key in `field` until the live page is ready to paint the result. */
async function measureKeyPresses(page, field) {
  const heading = page.locator("iframe:not([inert] *)").contentFrame().locator("h1");
  await field.focus();
  await page.evaluate(() =>
    addEventListener(
      "keydown",
      ({ timeStamp }) => Object.assign(window, { keyTime: performance.timeOrigin + timeStamp }),
      true,
    ),
  );
  const samples = [];
  for (let index = 0; index < KEY_PRESS_COUNT; index++) {
    await heading.evaluate(waitForLayout);
    await page.keyboard.press("ArrowUp");
    const layoutTime = await heading.evaluate(() => window.layoutTimePromise);
    samples.push(layoutTime - (await page.evaluate(() => window.keyTime)));
  }
  await field.blur();
  await page.locator("[aria-busy=false]:has(iframe)").waitFor();
  return getMedian(samples);
}

await withFixture(async ({ studio, startChain }) => {
  const browser = await launchBrowser();
  try {
    for (const kilobytes of [20, 200]) {
      const html = createShopPage(kilobytes * 1000).replace("</style>", "h1 { font-size: 33px; }\n</style>");
      const chain = await studio.get(`/chains/${(await startChain(html)).id}`);
      const page = await openStudioPage(browser);
      await page.goto(`${studio.url}/w/${chain.workflowId}/chains/${chain.id}/cards/original?mode=edit`);
      await page.frameLocator("iframe").locator("h1").waitFor();
      const reportMedian = (name, value) =>
        reportResult({ name: `${name}, ${kilobytes} KB page, against one frame`, value, baseline: FRAME_MS, limit: 1 });

      await page.getByRole("tab", { name: "Theme" }).click();
      reportMedian("A theme size follows a key", await measureKeyPresses(page, page.getByLabel("Theme size 33px")));
      await page.getByRole("tab", { name: "Element" }).click();
      await page.getByRole("button", { name: "Select the page" }).click();
      await page.getByRole("heading", { level: 2, name: "Page", exact: true }).waitFor();
      for (const key of ["ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
      await page.getByRole("heading", { level: 2, name: /^Heading/ }).waitFor();
      await page.getByText(/^Edits|^Adds a rule/).waitFor();
      const sizeField = page.getByLabel("Font size", { exact: true });
      reportMedian("An element's size follows a key", await measureKeyPresses(page, sizeField));
      await page.close();
    }
  } finally {
    await browser.close();
  }
});
