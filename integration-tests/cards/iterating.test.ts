import { expect, test } from "vitest";
import { MODELS } from "../fake-models";
import {
  createCritique,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
  isReviewCall,
} from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { expectFollowsDrag } from "../support/canvas";
import { seedChain } from "./seed-chain";
import {
  expectInView,
  getButton,
  getCard,
  getInspector,
  openChain,
  selectCard,
  showTab,
  waitForReview,
} from "./support";

const fixture = createIterationFixture();
const ORIGINAL_HTML = createPageHtml("Before");

test("a setting edited on a mid-chain card is saved on the new card, and the replaced cards can be restored", async () => {
  const { page, cards, getActiveCardIds } = await openChain(fixture, ORIGINAL_HTML, 3);
  const originalCardIds = cards.map(({ id }) => id);
  const inspector = getInspector(page);
  await selectCard(page, "Card 1");
  await inspector.getByLabel("Instructions for the code model").fill("Keep the green.");
  await inspector.getByLabel("Code model", { exact: true }).click();
  await page.getByRole("option", { name: /gpt-6.3-astra/ }).click();
  await inspector.getByText("Prompt templates").click();
  await inspector.getByLabel("Code prompt template").fill("a{color:red} {html_imput}");
  await getButton(inspector, "Fix").click();
  await inspector.getByRole("button", { name: /^Iterate.+about \$/ }).dblclick();

  // Hovering over the toast pauses its dismissal timer.
  await page.getByText("Card 2 set aside 2 cards.").hover();
  await waitForReview(page, "Card 2");
  const children = await fixture.studio.get(`/iterations/${cards[0].id}/children`);
  expect(children.map(({ settings }) => settings)).toMatchObject([
    {
      code_instructions: "Keep the green.",
      code_model: MODELS.openai.otherCode,
      code_template: "a{color:red} {html_input}",
    },
  ]);
  expect((await fixture.studio.get(`/iterations/${cards[0].id}`)).settings).toEqual(cards[0].settings);
  const newCardIds = [cards[0].id, children[0].id];

  await getButton(page.getByRole("region", { name: "Messages" }), "Undo").click();
  await getCard(page, "Card 2").getByText("take 1 of 2").waitFor();
  expect(await getActiveCardIds()).toEqual(originalCardIds);
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect.poll(getActiveCardIds).toEqual(newCardIds);
  await page.keyboard.press("ControlOrMeta+z");
  await getCard(page, "Card 2").getByText("take 1 of 2").waitFor();
  await getButton(getCard(page, "Card 2"), "Next take").click();
  await getCard(page, "Card 2").getByText("take 2 of 2").waitFor();
  expect(await getActiveCardIds()).toEqual(newCardIds);
});

test("the next card streams in the viewport, is reviewed once on completion, and receives the keyboard focus", async () => {
  fixture.fake.setScript(createReplyScript({ review: [createCritique(50), createCritique(72)] }));
  const { page } = await openChain(fixture, ORIGINAL_HTML);
  const countReviewCalls = () => fixture.fake.calls.filter(isReviewCall).length;
  expect(countReviewCalls()).toBe(1);

  await selectCard(page, "Card 1");
  await showTab(page, "Critique");
  await getButton(page, "Critique it").click();
  await page.getByLabel("Add a button.").check();
  const requestField = getCard(page, "Card 1").getByLabel("What should change?");
  expect(await requestField.inputValue()).toBe("Add a button.");

  const slowReply = { text: `<b>Thinking aloud</b> ${"and on ".repeat(2000)}`, charsPerSecond: 100 };
  fixture.fake.setScript(createReplyScript({ code: [slowReply, createPageHtml("After")], review: createCritique(88) }));
  await requestField.press("ControlOrMeta+Enter");
  const pendingCard = getCard(page, "Card 2, in progress");
  await pendingCard.getByText("<b>Thinking aloud</b>").waitFor();
  await pendingCard.getByText("Writing the code").waitFor();
  await expectInView(page, pendingCard);
  await getButton(pendingCard, "Stop").click();
  await pendingCard.waitFor({ state: "detached" });

  await requestField.press("ControlOrMeta+Enter");
  await getCard(page, "Card 2").getByText("Best · 88").waitFor();
  expect(fixture.fake.calls.findLast(isCodeCall).text).toContain("Add a button.");
  expect(await requestField.inputValue()).toBe("");
  await page.keyboard.type("Next");
  expect(await getCard(page, "Card 2").getByLabel("What should change?").inputValue()).toBe("Next");
  await expectAccessible(page);
  expect(countReviewCalls()).toBe(3);
});

test("a failure card shows the raw reply, and the request persists after the failure and a reload", async () => {
  const { page, getActiveCardIds } = await openChain(fixture, ORIGINAL_HTML);
  fixture.fake.setScript(createReplyScript({ code: "<img src=x onerror=alert(1)> I can't help with that" }));
  const requestField = getCard(page, "Card 1").getByLabel("What should change?");
  await requestField.fill("Make it warmer");
  await getButton(getCard(page, "Card 1"), "Iterate").click();
  const failureCard = getCard(page, "Failed step");
  await failureCard.getByRole("alert").waitFor();
  await page.reload();
  await getButton(failureCard, "Raw reply").click();
  await page.getByRole("dialog").getByText("<img src=x onerror=alert(1)>").first().waitFor();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  expect(await requestField.inputValue()).toBe("Make it warmer");
  expect(await getActiveCardIds()).toHaveLength(1);

  fixture.fake.setScript(
    createReplyScript({ code: createPageHtml("After", { body: '<img alt="" src="data:image/png,x">' }) }),
  );
  await getButton(failureCard, "Try again").click();
  await getCard(page, "Card 2").getByText("1 new problem").waitFor();
  await waitForReview(page, "Card 2");
  expect(fixture.fake.calls.findLast(isCodeCall).text).toContain("Make it warmer");
  expect(await failureCard.count()).toBe(0);
});

test("takes use their own code models, and no review is requested when autoReview is false", async ({
  onTestFinished,
}) => {
  await fixture.studio.put("/preferences", { autoReview: false });
  onTestFinished(() => fixture.studio.put("/preferences", {}));
  const { page } = await openChain(fixture, ORIGINAL_HTML);
  fixture.fake.reset();
  await selectCard(page, "Card 1");
  await getButton(page, "3 takes").click();
  await getButton(page, "Fewer").click();
  await page.getByLabel("Code model of take 2").click();
  await page.getByRole("option", { name: /gpt-6.3-astra/ }).click();
  // Takes are numbered in the order in which they finish.
  const releaseSecondTake = fixture.fake.holdReplies(({ slug }) => slug === MODELS.openai.otherCode);
  await page.getByRole("button", { name: /^Make 2 takes/ }).click();
  await getCard(page, "Card 2").waitFor();
  releaseSecondTake();
  await getButton(getCard(page, "Card 2"), "Next take").click();
  await getCard(page, "Card 2").getByText("take 2 of 2").waitFor();
  await getCard(page, "Card 2").getByText("gpt-6.3-astra").waitFor();
  const models = fixture.fake.calls.filter(isCodeCall).map(({ slug }) => slug);
  expect(models.sort()).toEqual([MODELS.openai.code, MODELS.openai.otherCode]);
  expect(fixture.fake.calls.filter(isReviewCall)).toHaveLength(1);
});

test("Auto pauses at the spending cap and reports why it stopped, and Start over keeps the cards in the history", async ({
  onTestFinished,
}) => {
  await fixture.studio.put("/preferences", { cap: { calls: 3 } });
  onTestFinished(() => fixture.studio.put("/preferences", {}));
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  fixture.fake.setScript(createReplyScript({ review: [createCritique(60), createCritique(95)] }));
  await getButton(getInspector(page), "More for Card 1").click();
  await page.getByRole("menuitem", { name: "Auto from here" }).click();
  await getButton(page, "Start Auto").click();
  await getButton(getCard(page, "Card 2, in progress"), "Go on").click();
  await expect.poll(async () => (await getChain()).autoOutcome).toBeTruthy();
  const { autoOutcome } = await getChain();
  await page.getByText(`Auto has stopped. ${autoOutcome}`).waitFor();
  await getButton(page, autoOutcome).waitFor();
  await page.getByText("60 → 95").waitFor();

  await getButton(page, "Start over").click();
  await getCard(page, "Card 1").waitFor({ state: "detached" });
  await showTab(page, "History");
  await getButton(getInspector(page), "Restore").click();
  await getCard(page, "Card 2").waitFor();
});

test("a row of cards that would overlap a node moves down, and the viewport follows it", async () => {
  const rootCard = await fixture.createChain(ORIGINAL_HTML);
  const { workflowId, nodeId } = await fixture.getChain(rootCard);
  const workflow = await fixture.studio.get(`/workflows/${workflowId}`);
  const nodes = workflow.nodes.map((node) => ({ ...node, position: { x: node.id === nodeId ? 0 : -400, y: 0 } }));
  nodes.push({ id: "obstacle", type: "input-text", position: { x: 500, y: 500 }, data: { text: "In the way" } });
  await fixture.studio.put(`/workflows/${workflowId}`, { ...workflow, nodes });
  const page = await openPage(`${fixture.studio.url}/w/${workflowId}`);
  await getButton(getCard(page, "Card 1"), "Iterate").click();
  await waitForReview(page, "Card 2");
  await expectInView(page, getCard(page, "Card 2"));
  const obstacleBox = await page.locator('.react-flow__node[data-id="obstacle"]').boundingBox();
  expect((await getCard(page, "Card 2").boundingBox()).y).toBeGreaterThan(obstacleBox.y + obstacleBox.height);
});

test("a chain of 500 cards opens at the last card, and renders only the cards near the viewport", async () => {
  const rootCard = await fixture.createChain(ORIGINAL_HTML);
  seedChain(fixture.studio, rootCard.id, 500);
  const page = await openPage(`${fixture.studio.url}/w/${(await fixture.getChain(rootCard)).workflowId}`);
  await getButton(getCard(page, "Card 500"), "Iterate").click();
  await expectInView(page, getCard(page, "Card 501"));
  expect(await page.getByRole("article").count()).toBeLessThan(12);
  expect(await page.locator("img").count()).toBeLessThan(25);
});

test("cards and their edge move with the Iterate node while it is dragged", async () => {
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  await expectFollowsDrag(page, (await getChain()).nodeId, { x: 70, y: 50 }, "article, .react-flow__edge-path");
});
