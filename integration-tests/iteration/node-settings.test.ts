import { expect, test } from "vitest";
import { createIterationFixture, createPageHtml, createPreviewedNode, createReplyScript } from "./support";

const fixture = createIterationFixture();

test.each([
  ["iterate", {}],
  ["auto", { rounds: 1 }],
  ["edit", { html: createPageHtml("By hand") }],
])("%s from the Original uses the node's saved settings without a prior preview", async (action, body) => {
  const { workflow, chain } = await createPreviewedNode(fixture.studio);
  await workflow.set("it", { overall_goal: "Sell tea" });
  await fixture.studio.post(`/chains/${chain.id}/${action}?wait=true`, body);
  expect(await fixture.studio.get(`/chains/${chain.id}/cards`)).toMatchObject([
    { settings: { overall_goal: "Sell tea" } },
  ]);
});

test("if the saved settings match an earlier chain, the iteration starts on that chain", async () => {
  const { workflow, chain } = await createPreviewedNode(fixture.studio);
  await workflow.run();
  await workflow.set("it", { overall_goal: "Sell tea" });
  await workflow.run();
  const teaChain = (await fixture.studio.get(`${workflow.url}/chains`)).find(({ current }) => current);
  await workflow.set("it", { overall_goal: "Sell coffee" });
  expect(await fixture.studio.post(`/chains/${teaChain.id}/iterate?wait=true`)).toMatchObject({ chain_id: chain.id });
});

test("a chain from POST /chains keeps its request when its failed first iteration is repeated", async () => {
  fixture.fake.setScript(createReplyScript({ code: [{ fail: "quota" }, "NO CHANGE"] }));
  const job = await fixture.studio.post("/chains", {
    html: createPageHtml("Original"),
    settings: { request: "Warmer" },
  });
  expect((await fixture.waitForJobEnd(job.id)).error.code).toBe("quota");
  const card = await fixture.studio.post(`/chains/${job.chain_id}/iterate?wait=true`);
  expect(card.settings.request).toBe("Warmer");
});
