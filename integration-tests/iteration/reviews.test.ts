import { describe, expect, test } from "vitest";
import { createPng, MODELS } from "../fake-models";
import {
  createCritique,
  createIterationFixture,
  createPageHtml,
  createReplyScript,
  isCodeCall,
  isComparisonCall,
  isReviewCall,
} from "./support";

const fixture = createIterationFixture("openai", "local");
const REFUSAL = "I am unable to view images.";

const countCalls = (predicate) => fixture.fake.calls.filter(predicate).length;
const requestReview = (card, body = {}) => fixture.studio.post(`/iterations/${card.id}/review?wait=true`, body);
const editByHand = (card, html, settings = undefined) =>
  fixture.studio.post(`/iterations/${card.id}/edit?wait=true`, { html, settings });

/** Creates a chain's first card, and clears the fake's list of calls. */
async function createCard() {
  const card = await fixture.createChain(createPageHtml("Original"));
  fixture.fake.reset();
  return card;
}

describe("a reply that is not a critique", () => {
  test.each(["asdf qwer", REFUSAL])("%j is requested again, fails the step, and is not reused", async (reply) => {
    const card = await createCard();
    fixture.fake.setScript(createReplyScript({ review: reply }));
    expect((await fixture.tryIterate(card)).body.error?.code).toBe("bad-reply");
    expect([countCalls(isReviewCall), countCalls(isCodeCall)]).toEqual([2, 0]);
    expect((await fixture.getChain(card)).iterations[0].review).toBeNull();

    fixture.fake.setScript(createReplyScript());
    expect((await fixture.iterate(card)).artifacts.vision_output).toContain("Enlarge the headline");
  });

  test("is replaced by the second reply, and both are in the review's spend", async () => {
    const card = await createCard();
    fixture.fake.setScript(createReplyScript({ review: [REFUSAL, createCritique(70)] }));
    expect(await requestReview(card)).toMatchObject({ score: 70, spend: { calls: 2 } });
  });

  test("is not reused when an earlier release stored it", async () => {
    const card = await createCard();
    const review = await requestReview(card);
    const storedReview = JSON.stringify({ ...review, critique: REFUSAL, points: [], rubric: null, score: null });
    fixture.studio.services.db.run("UPDATE reviews SET review = ? WHERE chain_id = ?", storedReview, card.chain_id);
    expect((await fixture.iterate(card)).artifacts.vision_output).toContain("Enlarge the headline");
  });
});

test("a reply that is not an image description is requested again, and never reaches the code model", async () => {
  const card = await createCard();
  const { asset } = await fixture.studio.upload("logo.png", await createPng("red"));
  fixture.fake.setScript(createReplyScript({ other: () => REFUSAL }));
  const { body } = await fixture.tryIterate(card, { code_model: MODELS.local.code, images: [{ asset }] });
  expect(body.error?.code).toBe("bad-reply");
  expect(countCalls(({ system }) => system.includes("You describe a picture"))).toBe(2);
  expect(countCalls(isCodeCall)).toBe(0);
});

test("a comparison without a verdict is requested again, then fails Auto instead of counting as a tie", async () => {
  const card = await createCard();
  fixture.fake.setScript(createReplyScript({ code: createPageHtml("Next"), comparison: "asdf qwer" }));
  const { body } = await fixture.studio.call("POST", `/chains/${card.chain_id}/auto?wait=true`, { rounds: 1 });
  expect(body.error?.code).toBe("bad-reply");
  expect(countCalls(isComparisonCall)).toBe(4);
});

test("when one order of a comparison has no verdict, the other is not paid for again", async () => {
  const card = await createCard();
  const runAuto = () => fixture.studio.call("POST", `/chains/${card.chain_id}/auto?wait=true`, { rounds: 1 });
  fixture.fake.setScript(createReplyScript({ code: createPageHtml("Next"), comparison: ["Winner: A", REFUSAL] }));
  await runAuto();
  fixture.fake.reset();
  expect((await runAuto()).status).toBe(200);
  expect(countCalls(isComparisonCall)).toBe(1);
});

describe("a review", () => {
  test("is repeated with `fresh`, and the next step uses the new one", async () => {
    const card = await createCard();
    fixture.fake.setScript(
      createReplyScript({ review: [createCritique(40), createCritique(80).replace("Add a button", "Add a map")] }),
    );
    await requestReview(card);
    expect((await requestReview(card, { fresh: true })).score).toBe(80);
    expect((await fixture.iterate(card)).artifacts.vision_output).toContain("Add a map");
    expect(countCalls(isReviewCall)).toBe(2);
  });

  test("is stopped without stopping a step from another card", async () => {
    const root = await createCard();
    const child = await fixture.iterate(root);
    fixture.fake.reset();
    const release = fixture.fake.holdReplies();
    const job = await fixture.studio.post(`/iterations/${root.id}/iterate`, {});
    await fixture.studio.post(`/iterations/${child.id}/review`);
    await fixture.fake.waitForCalls(2);

    const chain = await fixture.studio.post(`/iterations/${child.id}/review/cancel`);
    release();
    expect(chain.reviewing).toEqual([]);
    expect((await fixture.waitForJobEnd(job.id)).iterationId).toBe(job.id);
  });

  test("that is stopped also stops the step that waits for it, without a failure", async () => {
    const card = await createCard();
    fixture.fake.holdReplies(isReviewCall);
    const job = await fixture.studio.post(`/iterations/${card.id}/iterate`, {});
    await fixture.fake.waitForCalls(1);
    await fixture.studio.post(`/iterations/${card.id}/review/cancel`);
    expect((await fixture.waitForJobEnd(job.id)).error.code).toBe("cancelled");
    expect((await fixture.getChain(card)).failure).toBeNull();
  });
});

describe("review reuse", () => {
  test("applies to a different page with the same screenshots and prompt", async () => {
    const root = await createCard();
    await requestReview(root);
    const child = await editByHand(root, root.html_output.replace("<main>", "<!-- note --><main>"));
    await requestReview(child);
    expect(countCalls(isReviewCall)).toBe(1);
    expect((await fixture.getChain(root)).iterations[1].review).toMatchObject({ score: 60, spend: { calls: 0 } });
  });

  test("does not give one page's measured findings to another page with the same screenshots", async () => {
    const root = await createCard();
    const settings = { vision_model: "builtin:audit" };
    await requestReview(root, { settings });
    const child = await editByHand(root, root.html_output.replace(' lang="en"', ""));
    expect((await requestReview(child, { settings })).points).toEqual([expect.stringContaining("lang")]);
  });
});

test("a hand edit passes on the settings sent with it, and makes no call", async () => {
  const card = await createCard();
  const editedCard = await editByHand(card, createPageHtml("By hand"), { code_instructions: "Keep the green" });
  expect(editedCard.settings.code_instructions).toBe("Keep the green");
  expect(fixture.fake.calls).toEqual([]);
});
