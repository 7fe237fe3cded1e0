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
const FAILURE_REPLY = { fail: "bad-request" };

async function startThreeTakes(page) {
  await selectCard(page, "Card 1");
  await getButton(page, "3 takes").click();
  await page.getByRole("button", { name: /^Make 3 takes/ }).click();
}

test("Try again after failed takes calls the currently selected model", async () => {
  const { page } = await openChain(fixture, ORIGINAL_HTML);
  fixture.fake.setScript(createReplyScript({ code: FAILURE_REPLY }));
  await startThreeTakes(page);
  await getCard(page, "Failed step").waitFor();

  fixture.fake.reset();
  await getInspector(page).getByLabel("Code model", { exact: true }).click();
  await page.getByRole("option", { name: /gpt-6.3-astra/ }).click();
  await getButton(page, "Try again").click();
  await getCard(page, "Card 2").getByText("of 3").waitFor();
  await waitForReview(page, "Card 2");
  expect(fixture.fake.calls.filter(isCodeCall).map(({ slug }) => slug)).toEqual(Array(3).fill(MODELS.openai.otherCode));
});

test("finished takes can be browsed while another hangs, and stay in view when it fails", async () => {
  const { page } = await openChain(fixture, ORIGINAL_HTML, 1, { viewport: { width: 1280, height: 900 } });
  let failLastTake: (reply: unknown) => void;
  const lastReply = new Promise((resolve) => {
    failLastTake = resolve;
  });
  fixture.fake.setScript(createReplyScript({ code: [createPageHtml("One"), createPageHtml("Two"), () => lastReply] }));
  await startThreeTakes(page);
  const card = getCard(page, "Card 2");
  await card.getByText("take 1 of 2").waitFor();
  await expectInView(page, card);
  await getButton(card, "Next take").click();
  await card.getByText("take 2 of 2").waitFor();

  failLastTake(FAILURE_REPLY);
  await getCard(page, "Failed step").waitFor();
  await expectInView(page, card);
});

test("Try again after a failed Auto runs the remaining rounds, without repeating the completed request", async () => {
  const { page, getChain } = await openChain(fixture, ORIGINAL_HTML);
  const reviewReplies = [createCritique(50), createCritique(60), createCritique(70)];
  fixture.fake.setScript(
    createReplyScript({
      code: [createPageHtml("Better"), FAILURE_REPLY, createPageHtml("Best")],
      review: reviewReplies,
    }),
  );
  await fixture.studio.call("POST", `/chains/${(await getChain()).id}/auto?wait=true`, {
    rounds: 2,
    settings: { request: "Make it warmer" },
  });

  await getButton(page, "See why").click();
  await getButton(getCard(page, "Failed step"), "Try again").click();
  await page.getByText("Auto has stopped. Finished 1 round.").waitFor();
  expect((await getChain()).iterations.map(({ settings }) => settings.request)).toEqual(["", "Make it warmer", ""]);
});

test("a review is canceled and repeated in the Critique tab", async () => {
  const { page } = await openChain(fixture, ORIGINAL_HTML, 1, { expectedErrors: /409.*\/review/ });
  fixture.fake.reset();
  fixture.fake.setScript(createReplyScript({ review: [{ fail: "hang" }, createCritique(40), createCritique(80)] }));
  const inspector = getInspector(page);
  await showTab(page, "Critique");
  await getButton(inspector, "Critique it").click();
  const [hungCall] = await fixture.fake.waitForCalls(1, isReviewCall);
  await getButton(inspector, "Stop the critique").click();
  await expect.poll(() => hungCall.aborted).toBe(true);

  await getButton(inspector, "Critique it").click();
  await getCard(page, "Card 1")
    .getByText(/^(Score|Best ·) 40/)
    .waitFor();
  await getButton(inspector, "Critique again").click();
  await getCard(page, "Card 1")
    .getByText(/^(Score|Best ·) 80/)
    .waitFor();
});

test("a deactivated first card is restored from the canvas", async () => {
  const { page, cards, getActiveCardIds } = await openChain(fixture, ORIGINAL_HTML);
  await fixture.studio.post(`/iterations/${cards[0].id}/deactivate`);
  await getButton(getCard(page, "Original"), "Restore").click();
  await getCard(page, "Card 1").waitFor();
  expect(await getActiveCardIds()).toEqual([cards[0].id]);
});
