import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Locator, Page } from "playwright";
import { downloadFile, getButton, saveScreenshot } from "./studio";

/** Clicks `element` in the live page. The frame is scaled, which `Locator.click` does not take into account. */
async function clickInLivePage(page: Page, element: Locator): Promise<void> {
  const center = await element.evaluate((node) => {
    const { left, top, width, height } = node.getBoundingClientRect();
    return { x: (left + width / 2) / innerWidth, y: (top + height / 2) / innerHeight };
  });
  const frameBox = await page.locator("iframe:not([inert] *)").boundingBox();
  assert(frameBox, "The live page is not visible.");
  // A frame that has just become visible receives no input until the browser has composited it.
  do await page.mouse.move(frameBox.x + center.x * frameBox.width, frameBox.y + center.y * frameBox.height);
  while (!(await element.evaluate((node) => node.matches(":hover"))));
  await page.mouse.down();
  await page.mouse.up();
}

/** Performs the steps of docs/guide/tutorial-site.md, and asserts the results that it describes. */
export async function followSiteTutorial(page: Page): Promise<void> {
  const inspector = page.getByRole("complementary", { name: "Inspector" });
  const livePage = page.locator("iframe:not([inert] *)").contentFrame();
  const waitForDraft = (): Promise<void> => page.locator("[aria-busy=false]:has(iframe)").waitFor();
  const waitForCard = (name: string): Promise<void> => page.getByRole("heading", { level: 1, name }).waitFor();

  await getButton(page, "Try a sample site").click();
  await page.locator(".react-flow").getByText("2 problems").waitFor();
  await saveScreenshot(page, "site-canvas");

  await page.getByAltText("The page of Original").dblclick();
  await page.getByRole("tab", { name: "Problems" }).click();
  const overflowRow = inspector
    .getByRole("listitem")
    .filter({ hasText: /sticks out/i })
    .first();
  await overflowRow.getByRole("button").first().click();
  await getButton(page, "Stop showing this problem").waitFor();
  await saveScreenshot(page, "site-problem");

  await overflowRow.getByRole("button", { name: /^Fix this/ }).click();
  await waitForCard("Card 1");
  await inspector.getByText(/^Fixed: /).waitFor();
  await page.getByText("No layout problem found from 320 to 1920 px").waitFor();

  await page.getByRole("button", { name: /^Desktop/ }).click();
  await getButton(page, "Edit").click();
  await page.getByRole("tab", { name: "Theme" }).click();
  await page.getByRole("button", { name: "Theme colour: #ab9f8d" }).click();
  await page.getByLabel("Hex value").fill("#6b5f4d");
  await page.keyboard.press("Escape");
  await page.getByText("1 edit", { exact: true }).first().waitFor();
  await waitForDraft();
  await clickInLivePage(page, livePage.getByText("Learn more"));
  await livePage.locator("[contenteditable]").waitFor();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("Book a class");
  await page.keyboard.press("Enter");
  await page.getByText("2 edits").first().waitFor();
  await waitForDraft();
  await page.getByRole("tab", { name: "Element" }).click();
  await saveScreenshot(page, "site-edit");

  await page.getByRole("button", { name: /^Save as card/ }).click();
  await waitForCard("Card 2");
  await page.getByText("passed", { exact: true }).nth(2).waitFor();
  await getButton(page, "Browse").click();
  await page.getByRole("tab", { name: "Problems" }).click();
  await page.getByRole("button", { name: /^Classes/ }).click();
  await livePage.getByText("Three ways to begin.").waitFor();
  await saveScreenshot(page, "site-passed");

  await getButton(page, "Compare").click();
  await page.getByRole("dialog").getByAltText("Card 2").waitFor();
  await page.keyboard.press("Escape");

  await getButton(page, "Download").click();
  const patch = readFileSync(await downloadFile(page.getByRole("menuitem", { name: /^Download patch/ })), "utf8");
  assert.deepEqual(patch.match(/(?<=^\+\+\+ b\/).+/gm), ["css/site.css", "index.html"]);
  assert.match(patch, /^\+ +--muted: #6b5f4d;$/m);
  assert.match(patch, /^\+.*>Book a class<\/a>$/m);
  await getButton(page, "Canvas").click();
  await page.keyboard.press("Shift+1");
  await saveScreenshot(page, "site-chain");
}
