import { describe, expect, test } from "vitest";
import { getStep } from "../engine/support";
import { createIterationFixture, createPageHtml, createPreviewedNode, createReplyScript } from "./support";

const fixture = createIterationFixture();

test("a deactivated first card stays as an inactive take, and activation restores its descendants", async () => {
  const root = await fixture.createChain(createPageHtml("Original"));
  const child = await fixture.iterate(root);

  await fixture.studio.post(`/iterations/${root.id}/deactivate`);
  expect(await fixture.getChain(root)).toMatchObject({ iterations: [], nextTakes: [root.id] });

  await fixture.studio.post(`/iterations/${root.id}/activate`);
  expect(await fixture.getActiveCardIds(root)).toEqual([root.id, child.id]);
  expect((await fixture.getChain(root)).nextTakes).toEqual([]);
});

test("deactivation is refused while a job runs, since its card would activate the take again", async () => {
  const root = await fixture.createChain(createPageHtml("Original"));
  let sendReply: (reply: string) => void;
  const reply = new Promise((resolve) => {
    sendReply = resolve;
  });
  fixture.fake.setScript(createReplyScript({ code: () => reply }));
  const job = await fixture.studio.post(`/iterations/${root.id}/iterate`, {});

  const response = await fixture.studio.call("POST", `/iterations/${root.id}/deactivate`);
  sendReply(createPageHtml("Next"));
  await fixture.waitForJobEnd(job.id);
  expect(response.body.error.code).toBe("busy");
  expect(await fixture.getActiveCardIds(root)).toEqual([root.id, job.id]);
});

describe("a chain whose only card was deactivated", () => {
  /** Returns a workflow whose Iterate node has one card, which was iterated by hand and then deactivated. */
  async function createUndoneCard() {
    const { workflow, chain } = await createPreviewedNode(fixture.studio);
    const card = await fixture.studio.post(`/chains/${chain.id}/iterate?wait=true`);
    await fixture.studio.post(`/iterations/${card.id}/deactivate`);
    return { workflow, card };
  }

  test("is unpinned, and is pinned again when the card is activated", async () => {
    const { card } = await createUndoneCard();
    expect((await fixture.getChain(card)).pinned).toBe(false);
    await fixture.studio.post(`/iterations/${card.id}/activate`);
    expect((await fixture.getChain(card)).pinned).toBe(true);
  });

  test.each(["Sell coffee", "Sell tea"])("gets a new card from a run with the goal %j", async (overall_goal) => {
    const { workflow, card } = await createUndoneCard();
    await workflow.set("it", { overall_goal });
    const { details, outputs } = getStep(await workflow.run(), "it");
    const { iterations } = await fixture.studio.get(`/chains/${details.chainId}`);
    expect(iterations).toMatchObject([{ page: outputs.output.asset, settings: { overall_goal } }]);
    expect(iterations[0].id).not.toBe(card.id);
  });
});
