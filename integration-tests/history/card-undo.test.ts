import { expect, test } from "vitest";
import { getButton, getCard, openChain, waitForReview } from "../cards/support";
import {
  createPageHtml as buildPage,
  createCritique,
  createIterationFixture,
  createReplyScript,
  isCodeCall,
} from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { listWires } from "../support/canvas";
import { pressRedo, pressUndo, reloadIntoHistory } from "./support";

const fixture = createIterationFixture();

test("Undo after Iterate reverts the card and then the import, and both can be restored after a reload", async () => {
  const page = await openPage(fixture.studio.url);
  const fileChooser = page.waitForEvent("filechooser");
  await getButton(page, "Choose a file").click();
  await (await fileChooser).setFiles({
    name: "quay.html",
    mimeType: "text/html",
    buffer: Buffer.from(buildPage("Quay")),
  });
  const request = getCard(page, "Original").getByLabel("What should change?");
  await request.fill("Warmer");
  await request.press("ControlOrMeta+Enter");
  await waitForReview(page, "Card 1");
  const path = `/workflows/${page.url().split("/").at(-1)}`;
  const { edges } = await fixture.studio.get(path);

  await pressUndo(page);
  await getCard(page, "Original").getByText("1 take set aside").waitFor();
  await pressRedo(page);
  await getCard(page, "Card 1").waitFor();
  await pressUndo(page);
  await pressUndo(page);
  await page.getByText("The removed cards are kept in History.").waitFor();

  const panel = await reloadIntoHistory(page, "Removed");
  await panel.getByText("1 card").waitFor();
  await expectAccessible(page);
  await panel.getByRole("button", { name: /^Restore/ }).click();
  await getCard(page, "Original")
    .getByRole("button", { name: /Restore/ })
    .click();
  await waitForReview(page, "Card 1");
  expect(listWires(await fixture.studio.get(path))).toEqual(listWires({ edges }));
  expect(fixture.fake.calls.filter(isCodeCall)).toHaveLength(1);
});

test("Undo during a step reports that it changed nothing, and deactivates the card once the step has finished", async () => {
  const { page, cards, getActiveCardIds } = await openChain(fixture, buildPage("Before"), 2);
  await getButton(getCard(page, "Card 1"), "Iterate").click();
  await page.getByText("Card 2 set aside 1 card.").waitFor();
  await waitForReview(page, "Card 2");
  const branchBeforeStep = await getActiveCardIds();

  const release = fixture.fake.holdReplies();
  await getButton(getCard(page, "Card 2"), "Iterate").click();
  await getCard(page, "Card 3, in progress").waitFor();
  await pressUndo(page);
  await page.getByText("A card is still being made").waitFor().finally(release);
  expect(await getActiveCardIds()).toEqual(branchBeforeStep);
  await waitForReview(page, "Card 3");

  await pressUndo(page);
  await expect.poll(getActiveCardIds).toEqual(branchBeforeStep);
  await pressUndo(page);
  await expect.poll(getActiveCardIds).toEqual(cards.map(({ id }) => id));
});

test("Auto and a manual edit are one undo entry each, and a card that another client created is not undone", async () => {
  const { page, cards, getActiveCardIds } = await openChain(fixture, buildPage("Before"));
  async function chooseFromMenu(cardName, item) {
    await getCard(page, cardName).getByRole("button", { name: /^More/ }).click();
    await page.getByRole("menuitem", { name: item }).click();
  }
  await chooseFromMenu("Card 1", "Edit the HTML");
  await page.locator(".cm-content").click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("<p>Added</p>");
  await page.getByRole("button", { name: /^Save as card/ }).click();
  await page.getByRole("heading", { level: 1, name: "Card 2" }).waitFor();
  await getButton(page, "Canvas").click();
  const branchAfterEdit = await getActiveCardIds();

  // Each page logs its score for the fake reviewer, so that both rounds win.
  const code = [70, 80].map((score) =>
    buildPage("Before", { body: `<p>Added</p><script>console.log("worth ${score}")</script>` }),
  );
  fixture.fake.setScript(
    createReplyScript({ code, review: ({ text }) => createCritique(/worth (\d+)/.exec(text)?.[1] ?? 50) }),
  );
  await chooseFromMenu("Card 2", "Auto from here");
  await page
    .getByRole("dialog")
    .getByLabel(/rounds/i)
    .fill("2");
  await getButton(page, "Start Auto").click();
  await page.getByText("Auto has stopped.").waitFor();
  expect(await getActiveCardIds()).toHaveLength(4);

  await pressUndo(page);
  await expect.poll(getActiveCardIds).toEqual(branchAfterEdit);
  await pressUndo(page);
  await expect.poll(getActiveCardIds).toEqual([cards[0].id]);
  await fixture.iterate(cards[0]);
  await waitForReview(page, "Card 2");
  expect(await page.getByRole("banner").getByRole("button", { name: "Undo" }).isDisabled()).toBe(true);
});

test("a switch of takes that a running step would reverse is rejected", async () => {
  const { studio, fake } = fixture;
  const root = await fixture.createChain(buildPage("Before"));
  const [inactiveTake, activeTake] = [await fixture.iterate(root), await fixture.iterate(root)];
  const release = fake.holdReplies();
  const job = await studio.post(`/iterations/${activeTake.id}/iterate`);
  const responses = [
    await studio.call("POST", `/iterations/${inactiveTake.id}/activate`),
    await studio.call("PATCH", `/chains/${root.chain_id}`, { marked: inactiveTake.id }),
    await studio.call("PATCH", `/chains/${root.chain_id}`, { marked: root.id }),
  ];
  release();
  await fixture.waitForJobEnd(job.id);
  expect(responses.map(({ status }) => status)).toEqual([409, 409, 200]);
});
