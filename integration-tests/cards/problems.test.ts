import sharp from "sharp";
import { expect, test, vi } from "vitest";
import { createEditBlock, createIterationFixture, createReplyScript, isCodeCall } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { createSitePage, getLiveHeading, getPageRow, openSite, SITE_CSS } from "./site-support";
import { clickInLivePage, getButton, getCard, getInspector, showTab } from "./support";

const fixture = createIterationFixture();
/** Playwright's emulated color scheme would override the one that the iframe sets. */
const PAGE_OPTIONS = { viewport: { width: 1280, height: 720 }, colorScheme: null };

const WIDE_RULE = "@media (min-width: 700px) and (max-width: 900px) { .hours { width: 1100px; } }";
const PROBLEM_CSS = `${SITE_CSS}
h1 { margin-bottom: 1500px; }
.hours { background: #eee; text-align: right; }
${WIDE_RULE}
.order:hover { color: #ddd; }
summary { padding: 12px; }
summary:focus-visible { color: #aaa; }
details p { color: #ccc; }
@media (prefers-color-scheme: dark) { .note { color: #bbb; } }
`;
const PROBLEM_BODY = `<p class="hours">Open every day until six</p>
<p class="note">On the north quay.</p>
<a class="order" href="/">Order</a>
<details><summary>Allergens</summary><p>Contains nuts</p></details>`;
const FILES = { "index.html": createSitePage("Welcome", PROBLEM_BODY), "css/site.css": PROBLEM_CSS };

const getSlider = (container) => container.getByRole("slider", { name: "Page width" });
const getStrip = (container) => container.getByRole("group", { name: "Width strip" });
const getLiveElement = (page, selector) => page.frameLocator("iframe").locator(selector);
const getProblemRow = (page, hasText) => getInspector(page).getByRole("listitem").filter({ hasText });
const readColor = (page, selector) => getLiveElement(page, selector).evaluate((node) => getComputedStyle(node).color);

function expectLiveViewport(page, expectedWidth, expectedScheme = "light") {
  const readViewport = () => [
    document.documentElement.clientWidth,
    matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light",
  ];
  return expect.poll(() => getLiveElement(page, "h1").evaluate(readViewport)).toEqual([expectedWidth, expectedScheme]);
}

async function getStripPoint(page, width) {
  const box = await getSlider(page).boundingBox();
  return [box.x + ((width - 320) / 1600) * box.width, box.y + 10];
}

/** Counts the pixels of the red that outlines a problem. */
async function countOutlinePixels(page) {
  const png = await page.screenshot({ clip: await page.locator("iframe").boundingBox() });
  const pixels = await sharp(png).removeAlpha().raw().toBuffer();
  let pixelCount = 0;
  for (let index = 0; index < pixels.length; index += 3) if (pixels.readUIntBE(index, 3) === 0xd91c3c) pixelCount++;
  return pixelCount;
}

async function startAudit(page) {
  await showTab(page, "Problems");
  await getButton(page, "Check now").click();
  await page.getByRole("heading", { name: "What was checked" }).waitFor();
}

test("the width strip resizes the page, and its width and scheme reach a reload, a comment and Compare", async () => {
  const darkEdit = createEditBlock(".note { color: #bbb; }", ".note { color: #111; }");
  fixture.fake.setScript(createReplyScript({ code: darkEdit }));
  const { page } = await openSite(fixture.studio, FILES, PAGE_OPTIONS);
  await expectLiveViewport(page, 1280);
  await page.mouse.move(...(await getStripPoint(page, 1280)));
  await page.mouse.down();
  const [tabletX, stripY] = await getStripPoint(page, 768);
  await page.mouse.move(tabletX + 50, stripY);
  // The pointer leaves the strip for the frame, which ignores it only once the browser has composited a new style.
  await expect
    .poll(async () => {
      await page.mouse.move(tabletX, stripY + 200);
      return getSlider(page).getAttribute("aria-valuenow");
    })
    .toBe("768");
  await expectLiveViewport(page, 768);
  await page.mouse.up();
  await page.keyboard.press("End");
  await expectLiveViewport(page, 1920);
  for (const key of ["Home", "PageUp", "PageUp", "Shift+ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  await getButton(page, "Dark").click();
  await expectLiveViewport(page, 777, "dark");
  await page.waitForURL(/width=777&scheme=dark$/);
  await page.reload();
  await expectLiveViewport(page, 777, "dark");

  await getButton(page, "Comment").click();
  await clickInLivePage(page, getLiveElement(page, ".note"));
  await page.getByLabel("Comment 1", { exact: true }).waitFor();
  await page.keyboard.type("Darker");
  await page.getByRole("button", { name: /^Iterate/ }).click();
  await page.getByRole("heading", { level: 1, name: "Card 1" }).waitFor();
  expect(fixture.fake.calls.find(isCodeCall).text).toMatch(/777 px wide.*dark mode.*screen 777 px wide.*#bbb/s);

  await getButton(page, "Compare").click();
  const dialog = page.getByRole("dialog");
  await expect.poll(() => dialog.getByAltText("Card 1").evaluate((image) => image.naturalWidth)).toBe(777);
  await getButton(dialog, "Changed pixels").click();
  await dialog.getByText("% of the pixels changed").waitFor();
  await getButton(dialog, "Light").click();
  await dialog.getByText("No pixel changed visibly.").waitFor();
  await expectAccessible(page);
});

test("a problem is shown at its width and in its state, and Fix this sends only that problem", async () => {
  fixture.fake.setScript(createReplyScript({ code: createEditBlock(WIDE_RULE, "h1 { color: #eee; }") }));
  const { page, getChain } = await openSite(fixture.studio, FILES, PAGE_OPTIONS);
  await startAudit(page);
  await getSlider(page).locator('[data-range="700-900"]').waitFor();
  expect(await countOutlinePixels(page)).toBe(0);
  await page.mouse.click(...(await getStripPoint(page, 850)));
  await expect.poll(() => getSlider(page).getAttribute("aria-valuetext")).toMatch(/^[789]\d\d px, Text sticks out$/);
  await expect.poll(() => countOutlinePixels(page)).toBeGreaterThan(500);

  await getButton(page, "Show 1 more").click();
  await getProblemRow(page, "Dark mode").getByRole("button").first().click();
  await expect.poll(() => readColor(page, ".note")).toBe("rgb(187, 187, 187)");
  await getProblemRow(page, "When opened").getByRole("button").first().click();
  await getLiveElement(page, "details p").waitFor();
  await getProblemRow(page, "On hover").getByRole("button").first().press("Enter");
  await getLiveElement(page, "details:not([open])").waitFor();
  await expect.poll(() => readColor(page, ".order")).toBe("rgb(221, 221, 221)");
  await getProblemRow(page, "With keyboard focus").getByRole("button").first().click();
  await expect.poll(() => readColor(page, "summary")).toBe("rgb(170, 170, 170)");
  expect(await readColor(page, ".order")).not.toBe("rgb(221, 221, 221)");
  await expectAccessible(page);
  await getButton(page, "Stop showing this problem").click();
  await expect.poll(() => readColor(page, "summary")).toBe("rgb(0, 0, 0)");

  await page.getByLabel("What should change?").fill("Half a thought");
  await getProblemRow(page, "700–900 px")
    .getByRole("button", { name: /^Fix this/ })
    .click();
  await page.getByRole("heading", { level: 1, name: "Card 1" }).waitFor();
  expect((await getChain()).iterations[0].settings).toMatchObject({ request: "", fix_findings: [{ minWidth: 700 }] });
  expect(await page.getByLabel("What should change?").inputValue()).toBe("Half a thought");
  await startAudit(page);
  await getProblemRow(page, /^Fixed: .*sticks out/).waitFor();
  await getInspector(page).locator('[data-origin="card"]').getByText("#eeeeee").waitFor();
  await getInspector(page)
    .locator('[data-origin="original"]')
    .getByRole("heading", { name: "Low contrast 4" })
    .waitFor();
  await getPageRow(page, "Home").getByText("1 new problem").waitFor();
  await getButton(page, "Canvas").click();
  for (const badgeText of ["1 new problem", "4 inherited", "1 fixed"])
    await getButton(getCard(page, "Card 1"), badgeText).waitFor();
});

test("nothing is green while an audit runs or after it fails, and a second tab follows its retry", async () => {
  let rejectAudit;
  const auditSpy = vi.spyOn(fixture.studio.services.renderer, "audit");
  auditSpy.mockImplementationOnce(() => new Promise((_, reject) => (rejectAudit = reject)));
  const files = { "index.html": createSitePage("Clean"), "css/site.css": SITE_CSS };
  const { page, chain } = await openSite(fixture.studio, files, PAGE_OPTIONS);
  const canvasPage = await openPage(`${fixture.studio.url}/w/${chain.workflowId}`);
  async function expectStatus(stripState, pageBadge, cardBadge) {
    await getButton(getCard(canvasPage, "Original"), cardBadge).waitFor();
    await getPageRow(page, "Home").getByText(pageBadge).waitFor();
    await expect.poll(() => getStrip(page).getAttribute("data-state")).toBe(stripState);
  }
  await expectStatus("unchecked", "not checked", "Not checked");
  await showTab(page, "Problems");
  await getButton(page, "Check now").click();
  await expectStatus("checking", "checking…", "Checking…");
  expect(await page.evaluate(() => document.getAnimations().length), "animations under reduced motion").toBe(0);
  await expect.poll(() => rejectAudit).toBeDefined();
  rejectAudit(new Error("The browser stopped."));
  await expectStatus("unchecked", "check failed", "Check failed");
  await getButton(page, "Try again").click();
  await expectStatus("checked", "passed", "Widths, states, contrast OK");
  await getLiveHeading(page, "Clean").waitFor();
});
