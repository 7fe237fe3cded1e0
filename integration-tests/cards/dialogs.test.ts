import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { createPng } from "../fake-models";
import { createIterationFixture, createPageHtml, createReplyScript, isCodeCall } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { dropFiles } from "../support/canvas";
import { createTempDirectory } from "../support/studio";
import {
  clickCardMenuItem,
  clickInLivePage,
  getButton,
  getCard,
  getInspector,
  openChain,
  openHtmlEditor,
  selectCard,
  showTab,
  waitForReview,
} from "./support";

const fixture = createIterationFixture();

test("comments added in the page view are sent to the code model with their elements and the attached images", async () => {
  const forgedMessage = '{ type: "picked", selector: "forged", element: "", x: 1, y: 1 }';
  const head = `<script>addEventListener("message", () => parent.postMessage(${forgedMessage}, "*"), { once: true })</script>`;
  fixture.fake.setScript(
    createReplyScript({ code: [createPageHtml("Fresh beans", { head }), createPageHtml("After", { head })] }),
  );
  const { page, getChain } = await openChain(fixture, createPageHtml("Before"));
  await selectCard(page, "Card 1");
  const fileChooserPromise = page.waitForEvent("filechooser");
  await getButton(page, "Attach").click();
  await (await fileChooserPromise).setFiles({
    name: "mood.png",
    mimeType: "image/png",
    buffer: await createPng("red"),
  });
  await getButton(page, "Follow its look").click();

  await getButton(getInspector(page), "Add comment").click();
  const heading = page.frameLocator("iframe").getByRole("heading");
  expect(await heading.evaluate(() => [innerWidth, document.compatMode])).toEqual([1280, "CSS1Compat"]);
  await expectAccessible(page);
  expect(await page.getByLabel("Comment 1", { exact: true }).count()).toBe(0);
  await clickInLivePage(page, heading);
  await page.getByLabel("Comment 1", { exact: true }).waitFor();
  await page.keyboard.type("On two lines");
  await getButton(page, "Phone").click();
  await expect.poll(() => heading.evaluate(() => innerWidth)).toBe(390);
  await clickInLivePage(page, heading);
  await page.getByLabel("Comment 2", { exact: true }).waitFor();
  await page.keyboard.type("Smaller");
  await getButton(page, "Canvas").click();

  const logoPath = join(createTempDirectory(), "logo.png");
  writeFileSync(logoPath, await createPng("blue"));
  await showTab(page, "Console");
  const { x, y } = await getInspector(page).boundingBox();
  await dropFiles(page, [logoPath], { x: x + 100, y: y + 400 });
  await getButton(getInspector(page), "Remove logo.png").waitFor();

  await getCard(page, "Card 1").getByTitle("On two lines", { exact: true }).waitFor();
  await getCard(page, "Card 1").getByTitle("On a phone: Smaller").waitFor();
  await getButton(getCard(page, "Card 1"), "Iterate").click();
  await waitForReview(page, "Card 2");
  expect((await getChain()).iterations[1].settings).toMatchObject({
    comments: [
      { text: "On two lines", selector: "h1", element: "<h1>Fresh beans</h1>" },
      { text: "Smaller", width: "phone" },
    ],
    images: [
      { name: "mood.png", use: "follow" },
      { name: "logo.png", use: "place" },
    ],
  });
  expect(fixture.fake.calls.findLast(isCodeCall).text).toMatch(
    /begins: <h1>Fresh beans<\/h1>.*Comment 2.*at phone width/s,
  );
  await getCard(page, "Card 2").getByText("“logo.png” was not placed").waitFor();
});

test("a manual edit of a page with a large image changes no other byte, and can be compared and downloaded", async () => {
  const imageLink = `<link rel="x-photo" href="data:image/png;base64,${randomBytes(1_500_000).toString("base64")}">`;
  const body = `<script>console.error("<b>loud</b>")</script>`;
  const html = createPageHtml("Before", { head: imageLink, body }).replaceAll("\n", "\r\n");
  // An edit keeps the line endings of the file that it replaces, so the chain starts with CRLF too.
  const { page, cards, getActiveCardIds } = await openChain(
    fixture,
    createPageHtml("Start").replaceAll("\n", "\r\n"),
    1,
    {
      expectedErrors: /loud/,
    },
  );
  await fixture.studio.post(`/iterations/${cards[0].id}/edit?wait=true`, { html });
  await page.getByRole("button", { name: "Go to Card 2" }).click();
  const inspector = getInspector(page);
  const dialog = page.getByRole("dialog");

  await clickCardMenuItem(page, "Edit the HTML");
  await page.locator(".cm-line", { hasText: "<h1>" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("Added");
  expect((await page.locator(".cm-content").innerText()).length).toBeLessThan(1000);
  await expectAccessible(page);
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.press("Escape");
  expect([await page.locator(".cm-editor").count(), await page.locator(".cm-search").count()]).toEqual([1, 0]);
  await getButton(page, "Canvas").click();
  await clickCardMenuItem(page, "Edit the HTML");
  await page.getByRole("button", { name: /^Save as card/ }).click();
  await page.getByRole("heading", { level: 1, name: "Card 3" }).waitFor();
  await getButton(page, "Canvas").click();
  await getCard(page, "Card 3").getByText("edited by hand", { exact: true }).waitFor();
  const editedHtml = html.replace("</h1>", "</h1>Added");
  expect((await fixture.studio.get(`/iterations/${(await getActiveCardIds())[2]}`)).html_output === editedHtml).toBe(
    true,
  );
  expect(fixture.fake.calls.filter(isCodeCall)).toHaveLength(1);

  await showTab(page, "Console");
  await inspector.getByText("[error] <b>loud</b>").waitFor();
  await showTab(page, "Changes");
  expect(await inspector.locator("mark").first().innerText()).toBe("Added");
  await expectAccessible(page);

  await getButton(inspector, "Compare").click();
  await dialog.getByRole("slider", { name: /^Divider/ }).waitFor();
  await getButton(dialog, "Side by side").click();
  const [leftBox, rightBox] = await Promise.all([0, 1].map((index) => dialog.locator("img").nth(index).boundingBox()));
  expect(rightBox.x).toBeGreaterThanOrEqual(leftBox.x + leftBox.width);
  await getButton(dialog, "Changed pixels").click();
  await dialog.getByText("% of the pixels changed").waitFor();
  await dialog.getByLabel("Before").selectOption({ index: 0 });
  await getButton(dialog, "Code").click();
  await dialog.getByText("<h1>Start</h1>").waitFor();
  await expectAccessible(page);
  await getButton(dialog, "Close").click();

  await inspector.getByLabel("Name of the card").fill("Final");
  await page.keyboard.press("Enter");
  await getCard(page, "Final").waitFor();
  async function downloadPage(format) {
    const downloadPromise = page.waitForEvent("download");
    await clickCardMenuItem(page, `Download ${format}`);
    const download = await downloadPromise;
    expect(download.suggestedFilename()).toBe(`Final.${format.toLowerCase()}`);
    return readFileSync(await download.path());
  }
  expect(String(await downloadPage("HTML")) === editedHtml).toBe(true);
  expect(String(Buffer.from(unzipSync(await downloadPage("zip"))["index.html"]))).toContain("</h1>Added");
  expect((await downloadPage("PNG")).toString("latin1", 1, 4)).toBe("PNG");
  expect((await downloadPage("PDF")).toString("latin1", 0, 4)).toBe("%PDF");

  await page.getByRole("button", { name: "Go to Card 2" }).press("Enter");
  await clickCardMenuItem(page, "Use as the output");
  await page.getByText("Output: Card 2").waitFor();
});

test("an unsaved edit of a very long page persists after closing the editor and after a reload", async () => {
  const rows = `<template>\n${"<p>One more row of a very long table of figures.</p>\n".repeat(12_000)}</template>`;
  const { page, cards } = await openChain(fixture, createPageHtml("Start"));
  await fixture.studio.post(`/iterations/${cards[0].id}/edit?wait=true`, {
    html: createPageHtml("Long", { body: rows }),
  });
  await getCard(page, "Card 2").waitFor();
  async function openSecondCardEditor() {
    await getButton(getInspector(page), "More for Card 2").waitFor();
    return openHtmlEditor(page);
  }
  await (await openSecondCardEditor()).click();
  await page.keyboard.press("End");
  await page.keyboard.type("Kept");
  await getButton(page, "Canvas").click();
  await (await openSecondCardEditor()).getByText("Kept").waitFor();
  await page.reload();
  await getButton(page, "Code").click();
  await page.locator(".cm-line", { hasText: "<h1>Long</h1>Kept" }).waitFor();
});
