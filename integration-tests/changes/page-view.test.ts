import sharp from "sharp";
import { expect, test } from "vitest";
import { createSiteChain, getPageViewPath } from "../cards/site-support";
import { clickInLivePage, getButton } from "../cards/support";
import { editFiles, readSiteFile } from "../iteration/site-support";
import { createEditBlock, createIterationFixture, createReplyScript } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { SITE_CSS, SITE_FILES } from "./support";

const fixture = createIterationFixture();

/** Counts the pixels of the bright blue that outlines a change. The test page has no such colour. */
async function countBluePixels(png) {
  const data = await sharp(png).removeAlpha().raw().toBuffer();
  let count = 0;
  for (let index = 0; index < data.length; index += 3)
    if (data[index + 2] > 225 && data[index] < 75 && data[index + 1] > 90 && data[index + 1] < 140) count++;
  return count;
}

const getCheckbox = (container, name) => container.getByRole("checkbox", { name });
const waitForTitle = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();

test("a change is shown, taken back and mixed with another take's, and an element is traced and locked", async () => {
  const { studio } = fixture;
  const chain = await createSiteChain(studio, SITE_FILES);
  const otherCss = SITE_CSS.replace("40px", "32px").replaceAll("#003366", "#b5481f");
  const ownCss = SITE_CSS.replace("40px", "48px").replace("color: #003366", "color: #004400");
  await editFiles(studio, chain, { "site.css": otherCss });
  const html = SITE_FILES["index.html"].replace("<h1>Pottery classes", "<h1>Make a bowl");
  const card = await editFiles(studio, chain, { "site.css": ownCss, "index.html": html });
  const page = await openPage(studio.url + getPageViewPath(chain, card.id));
  // While another version loads, its frame is beside the one in view.
  const frame = page.locator("iframe").last().contentFrame();
  const waitForFrame = () => expect.poll(() => page.locator("iframe").count()).toBe(1);
  async function waitForHeading(name) {
    await frame.getByRole("heading", { name }).waitFor();
    await waitForFrame();
  }
  await waitForHeading("Make a bowl");

  await page.getByText("3 of 3 kept").waitFor();
  const countOutlinePixels = async () => countBluePixels(await page.locator("iframe").screenshot());
  expect(await countOutlinePixels()).toBeLessThan(500);
  await page.getByText("Headline is 48 px, was 40").hover();
  await expect.poll(countOutlinePixels).toBeGreaterThan(500);
  await getCheckbox(page, "Headline reads").click();
  await waitForHeading("Pottery classes");
  await page.keyboard.press("ControlOrMeta+z");
  await waitForHeading("Make a bowl");
  await getCheckbox(page, "Headline reads").press("Space");
  await waitForHeading("Pottery classes");

  await getButton(page, "Add changes from another take…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Conflict: this card sets font-size of h1 to 48px.").waitFor();
  expect(await getCheckbox(dialog, "Headline is 32 px").isDisabled()).toBe(true);
  await getCheckbox(dialog, "Rust replaces navy").click();
  await dialog.getByText("Added without 1 part:").waitFor();
  await dialog.getByText("“Links are rust”, because this card sets color of a to #004400.").waitFor();
  await expect
    .poll(() =>
      frame
        .locator(".button")
        .first()
        .evaluate((button) => getComputedStyle(button).backgroundColor),
    )
    .toBe("rgb(181, 72, 31)");
  await expectAccessible(page);
  await getButton(dialog, "Done").click();
  await page.getByText(/^From Card 1, take 1/).waitFor();

  await page.reload();
  await page.getByText("2 of 3 kept").waitFor();
  await page.getByRole("button", { name: /^Save as card/ }).click();
  await waitForTitle(page, "Card 2");
  const savedCard = (await studio.get(`/chains/${chain.id}`)).iterations[1];
  expect(await readSiteFile(studio, savedCard.page, "index.html")).toBe(SITE_FILES["index.html"]);
  expect(await readSiteFile(studio, savedCard.page, "site.css")).toBe(ownCss.replace("#003366", "#b5481f"));
  expect(savedCard.artifacts.summary).toContain("Rust replaces navy, without “Links are rust”");

  await getButton(page, "Edit").click();
  await waitForFrame();
  await clickInLivePage(page, frame.getByRole("link", { name: "Book a wheel" }));
  await page.getByText("Last changed in Card 2: Buttons are rust.").waitFor();
  await getButton(page, "Lock").click();
  const lockList = page.getByRole("region", { name: "Locked" });
  await lockList.waitFor();
  await page.reload();
  await lockList.getByRole("button", { name: /^Unlock .*Book a wheel/ }).click();
  await lockList.waitFor({ state: "detached" });
  await page.getByRole("listitem").filter({ hasText: "Unlocked" }).getByRole("button", { name: "Undo" }).click();
  await lockList.waitFor();

  const replies = [createEditBlock("padding: 16px", "padding: 20px"), createEditBlock("48px", "52px")];
  fixture.fake.setScript(createReplyScript({ code: replies }));
  await page.getByRole("button", { name: /^Iterate/ }).click();
  await waitForTitle(page, "Card 3");
  await getCheckbox(page, "Headline is 52 px, was 48").waitFor();
  await lockList.getByText(/Book a wheel/).waitFor();
});
