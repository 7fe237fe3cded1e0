import { expect, test } from "vitest";
import { createSitePage, SITE_CSS } from "../cards/site-support";
import { clickInLivePage, getButton, getCard } from "../cards/support";
import { createEditBlock, createIterationFixture, createReplyScript, isCodeCall } from "../iteration/support";
import { getFrame, openEditor, selectElement, waitForSource } from "./support";

const fixture = createIterationFixture();

const FILES = {
  "index.html": createSitePage("Welcome", "<p>Espresso</p>\n<p>Filter</p>\n<p>Cold brew</p>"),
  "visit/index.html": createSitePage("Find us"),
  "css/site.css": SITE_CSS,
};

const waitForCard = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

async function addComment(page, text, comment) {
  await expect
    .poll(async () => {
      await clickInLivePage(page, getFrame(page).getByText(text));
      return page.locator("[data-last-comment]:placeholder-shown").count();
    })
    .toBe(1);
  await page.locator("[data-last-comment]").fill(comment);
}

test("comments survive a double click on Remove, and stay on their elements when an earlier one is deleted", async () => {
  const { page, getChain } = await openEditor(fixture.studio, FILES);
  fixture.fake.setScript(createReplyScript({ code: ["Summary: It is bold already.\nNO CHANGE"] }));
  await getButton(page, "Comment").click();
  await addComment(page, "Espresso", "Larger");
  await addComment(page, "Filter", "Bolder");

  await getButton(page, "Remove comment 1").dblclick();
  expect(await page.getByRole("textbox", { name: "Comment 1" }).inputValue()).toBe("Bolder");
  await page.locator("[data-toast]").getByRole("button", { name: "Undo" }).click();

  await getButton(page, "Edit").click();
  await selectElement(page, "p:nth-of-type(1)");
  await getButton(page, "Delete").click();
  await page.getByRole("region", { name: "Unsaved edits" }).waitFor();
  await selectElement(page, "p:nth-of-type(2)");
  await getButton(page, "Lock").click();
  await page.getByRole("button", { name: /^Iterate/ }).dblclick();
  await waitForCard(page, "Card 2");

  const [, card, ...laterCards] = (await getChain()).iterations;
  expect(laterCards).toEqual([]);
  const [deleted, moved] = card.settings.comments;
  expect([deleted.text, moved.text]).toEqual(["Larger", "Bolder"]);
  await waitForSource(page);
  expect(await getFrame(page).locator(moved.selector).allTextContents()).toEqual(["Filter"]);
  expect(await getFrame(page).locator(card.settings.locks[0].selector).allTextContents()).toEqual(["Cold brew"]);
  const { text: prompt } = fixture.fake.calls.find(isCodeCall);
  expect(prompt).toContain("The element of comment 1 was not found");
  expect(prompt).toMatch(/The designer's own edits: “.*Espresso/);
});

test("Compare, the canvas, a run and Apply to all pages account for unsaved edits", async () => {
  const { page, getChain, readFile } = await openEditor(fixture.studio, FILES);
  await selectElement(page, "header b");
  await page.keyboard.press("End");
  await page.keyboard.type(" House");
  await page.getByRole("region", { name: "Unsaved edits" }).getByText("House").waitFor();

  // The second click hits the backdrop of the dialog that the first one opened.
  await getButton(page, "Compare").dblclick({ delay: 50 });
  await getButton(page.getByRole("dialog"), "Code").click();
  await page.getByRole("dialog").getByText("House").first().waitFor();
  await page.keyboard.press("Escape");

  await getButton(page, "Canvas").click();
  await getCard(page, "Original").getByText("1 unsaved edit").waitFor();
  await getButton(page, "Export").click();
  await page.getByRole("menu").getByText("Original with edits, whole site").waitFor();
  await page.keyboard.press("Escape");
  await getButton(getCard(page, "Original"), "Open").click();

  await getButton(page, "Apply to all pages…").click();
  await page.getByRole("button", { name: /^Save and continue/ }).dblclick();
  await page.getByRole("button", { name: /^Apply to 1 page/ }).dblclick();
  await waitForCard(page, "Card 2");
  const { iterations, reviewing } = await getChain();
  expect(iterations).toHaveLength(2);
  expect(await readFile(iterations[1].page, "visit/index.html")).toContain("Quay Coffee House");
  expect([reviewing, fixture.fake.calls], "it was offered as free").toEqual([[], []]);
  expect(await page.evaluate(() => getSelection().type)).not.toBe("Range");

  await getButton(page, "Edit").click();
  await selectElement(page, "h1");
  await page.keyboard.type("!");
  await getButton(page, "Canvas").click();
  await getCard(page, "Card 2").getByText("1 unsaved edit").waitFor();
  await page.getByRole("button", { name: /^Run/ }).click();
  await page.getByText("This run leaves out 1 unsaved edit of Card 2.").waitFor();
});

test("an edit and a comment that were made during a step can be moved to its card", async () => {
  const { page, getChain } = await openEditor(fixture.studio, FILES);
  const reply = createEditBlock("<p>Espresso", "<p>Mocha</p>\n<p>Espresso");
  fixture.fake.setScript(createReplyScript({ code: [reply] }));
  const releaseReply = fixture.fake.holdReplies(isCodeCall);
  await getButton(page, "Comment").click();
  await addComment(page, "Espresso", "Add a mocha");
  await page.getByRole("button", { name: /^Iterate/ }).click();
  await fixture.fake.waitForCalls(1, isCodeCall);
  await addComment(page, "Filter", "Bolder");
  await getButton(page, "Edit").click();
  await selectElement(page, "p:nth-of-type(3)");
  await page.keyboard.press("End");
  await page.keyboard.type(" tonic");
  releaseReply();

  await page.getByText("Card 1 does not have your 1 edit and 1 comment.").waitFor();
  await page.getByText("The new card sets aside 1 later card.").waitFor();
  await getButton(page, "Move to the last card").dblclick();

  await waitForCard(page, "Card 1");
  await expect
    .poll(() => getFrame(page).locator("p").allTextContents())
    .toEqual(["Mocha", "Espresso", "Filter", "Cold brew tonic"]);
  await page.getByRole("tab", { name: "Next step" }).click();
  const commentFields = page.getByRole("textbox", { name: /^Comment \d/ });
  expect(await commentFields.evaluateAll((fields) => fields.map(({ value }) => value))).toEqual(["Bolder"]);
  expect((await getChain()).iterations).toHaveLength(1);

  // Try again does not send a comment that was removed after the failure.
  fixture.fake.setScript(createReplyScript({ code: { fail: "bad-request" } }));
  await page.getByRole("button", { name: /^Iterate/ }).click();
  await getButton(page, "Try again").waitFor();
  await getButton(page, "Remove comment 1").click();
  await getButton(page, "Try again").click();
  const [, failedCall, repeatedCall] = await fixture.fake.waitForCalls(3, isCodeCall);
  expect([failedCall, repeatedCall].map(({ text }) => text.includes("Bolder"))).toEqual([true, false]);
});
