import { expect, test } from "vitest";
import { createCritique, createIterationFixture, createPageHtml, createReplyScript } from "../iteration/support";
import { getInspector, openChain, selectCard, showTab } from "./support";

const fixture = createIterationFixture();

test("the Critique tab says whether the card's request was met, with the reason as text", async () => {
  const { page, cards } = await openChain(fixture, createPageHtml("Original"));
  const card = await fixture.iterate(cards[0], { request: "Make the heading green" });
  fixture.fake.setScript(
    createReplyScript({ review: `Request: not met. The <b>heading</b> is navy.\n\n${createCritique(60)}` }),
  );
  await fixture.studio.post(`/iterations/${card.id}/review?wait=true`, {});
  await selectCard(page, "Card 2");
  await showTab(page, "Critique");
  const verdict = getInspector(page).locator("p", { hasText: "Request not met" });
  expect(await verdict.innerText()).toMatch(/Request not met\s+The <b>heading<\/b> is navy\./);
});
