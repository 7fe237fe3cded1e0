import { expect, onTestFinished, test } from "vitest";
import { createListNode, createWorkflowClient } from "../engine/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { createIterationFixture, createPageHtml, createReplyScript, isReviewCall } from "./support";

const fixture = createIterationFixture();

/** Resolves with the event that ends the next follow-up review. */
function waitForFollowUpReview() {
  return new Promise((resolve) => {
    onTestFinished(fixture.studio.services.events.subscribe(({ event }) => event.isFollowUpReview && resolve(event)));
  });
}

test("with `review`, the new card is reviewed, and its next iteration reuses that review", async () => {
  const reviewEnded = waitForFollowUpReview();
  const card = await fixture.iterate(await fixture.createChain(undefined), {}, { review: true });
  await reviewEnded;
  expect((await fixture.getChain(card)).iterations[1].review).toMatchObject({ score: 60 });
  expect((await fixture.iterate(card)).artifacts.calls[0]).toMatchObject({ purpose: "vision", reused: true });
});

test("without `review`, the new card is not reviewed", async () => {
  const card = await fixture.iterate(await fixture.createChain(undefined));
  expect(await fixture.getChain(card)).toMatchObject({ reviewing: [], iterations: [{}, { review: null }] });
});

test("a failed follow-up review reports its error in an event, and does not fail the iteration", async () => {
  const root = await fixture.createChain(undefined);
  await fixture.studio.post(`/iterations/${root.id}/review?wait=true`);
  fixture.fake.setScript(createReplyScript({ code: createPageHtml("Next"), review: { fail: "quota" } }));
  const reviewEnded = waitForFollowUpReview();
  const card = await fixture.iterate(root, {}, { review: true });
  expect((await reviewEnded).error.code).toBe("quota");
  expect(await fixture.getChain(card)).toMatchObject({ failure: null, iterations: [{}, { id: card.id }] });
});

test.each([
  ["the first item", {}, [0]],
  ["the item in `visiblePaths`", { it: [2] }, [2]],
])("a run reviews only %s of a Fan-out", async (_, visiblePaths, expectedPath) => {
  const nodes = {
    items: createListNode("Tea", "Cocoa", "Cider"),
    fan: "fanout",
    it: ["iterate", { overall_goal: "{{input}}" }],
  };
  const file = buildWorkflowFile(nodes, "items > fan", "fan.each > it.input");
  const workflow = createWorkflowClient(fixture.studio, await fixture.studio.post("/workflows", file));
  const reviewEnded = waitForFollowUpReview();
  await workflow.run({ review: { visiblePaths } });
  await reviewEnded;
  const chains = await fixture.studio.get(`${workflow.url}/chains`);
  const reviewedChains = chains.filter(({ iterations, reviewing }) => iterations[0].review || reviewing.length > 0);
  expect(reviewedChains.map(({ path }) => path)).toEqual([expectedPath]);
  expect(fixture.fake.calls.filter(isReviewCall)).toHaveLength(1);
});
