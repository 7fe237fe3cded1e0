import { expect } from "vitest";
import { openPage } from "../support/browser";
import { waitForCanvas, waitForStableViewport } from "../support/canvas";

export const getCard = (page, name) => page.getByRole("article", { name, exact: true });
export const getInspector = (page) => page.getByRole("complementary", { name: "Inspector" });
export const getButton = (container, name) => container.getByRole("button", { name, exact: true });

/** Creates a chain of `cardCount` cards through the API, and opens its workflow in the browser. */
export async function openChain(fixture, html, cardCount = 1, pageOptions = {}) {
  const cards = [await fixture.createChain(html)];
  while (cards.length < cardCount) cards.push(await fixture.iterate(cards.at(-1)));
  const { workflowId } = await fixture.getChain(cards[0]);
  const page = await openPage(`${fixture.studio.url}/w/${workflowId}`, pageOptions);
  await getCard(page, `Card ${cardCount}`).waitFor();
  await waitForCanvas(page);
  const getChain = () => fixture.getChain(cards[0]);
  const getActiveCardIds = () => fixture.getActiveCardIds(cards[0]);
  return { page, cards, getChain, getActiveCardIds };
}

/** Opens the selected card's menu in the inspector, and clicks the item `name`. */
export async function clickCardMenuItem(page, name) {
  await getInspector(page)
    .getByRole("button", { name: /^More for/ })
    .click();
  await page.getByRole("menuitem", { name }).click();
}

/** Opens the selected card's HTML editor, and returns a locator for the line that contains `<h1>`. */
export async function openHtmlEditor(page) {
  await clickCardMenuItem(page, "Edit the HTML");
  return page.locator(".cm-line", { hasText: "<h1>" });
}

export async function selectCard(page, name) {
  await getCard(page, name)
    .getByRole("img", { name: `The page of ${name}` })
    .click();
  await getInspector(page).getByRole("tab", { name: "Next step" }).waitFor();
}

export async function showTab(page, name) {
  await getInspector(page).getByRole("tab", { name }).click();
}

/** Clicks `locator` inside the live page. Playwright ignores the scale of a frame that has its own process. */
export async function clickInLivePage(page, locator) {
  await locator.waitFor();
  const frameBox = await page.locator("iframe").first().boundingBox();
  const [xRatio, yRatio] = await locator.evaluate((element) => {
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const { left, top, width, height } = element.getBoundingClientRect();
    return [(left + width / 2) / innerWidth, (top + height / 2) / innerHeight];
  });
  const [x, y] = [frameBox.x + xRatio * frameBox.width, frameBox.y + yRatio * frameBox.height];
  // A frame that has just become visible receives no input until the browser has composited it.
  await expect
    .poll(async () => {
      await page.mouse.move(x, y, { steps: 2 });
      return locator.evaluate((element) => element.matches(":hover"));
    })
    .toBe(true);
  await page.mouse.click(x, y);
}

export async function expectInView(page, locator) {
  await locator.waitFor();
  await waitForStableViewport(page);
  const [elementBox, canvasBox] = [await locator.boundingBox(), await page.locator(".react-flow__pane").boundingBox()];
  expect(elementBox.x).toBeGreaterThanOrEqual(canvasBox.x);
  expect(elementBox.x + elementBox.width).toBeLessThanOrEqual(canvasBox.x + canvasBox.width);
  expect(elementBox.y + elementBox.height).toBeLessThanOrEqual(canvasBox.y + canvasBox.height);
}

/** Waits for the automatic review of the card `name`. Otherwise, that model call would be recorded in the next test. */
export function waitForReview(page, name) {
  return getCard(page, name)
    .getByText(/^(Score|Best ·) \d+/)
    .waitFor();
}
