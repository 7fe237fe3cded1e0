import { expect, test } from "vitest";
import { createWriteNode } from "../engine/support";
import { createPageHtml as buildPage, createReplyScript } from "../iteration/support";
import { createBrowserFixture } from "../results/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { dragNode } from "../support/canvas";

const fixture = createBrowserFixture();

test("the API rejects every change to a trashed workflow, and accepts it again after Restore", async () => {
  const { studio, fake } = fixture;
  fake.setScript(createReplyScript());
  const card = await studio.post("/chains?wait=true", { html: buildPage("Quay"), settings: { overall_goal: "Sell" } });
  const { workflowId, nodeId } = await studio.get(`/chains/${card.chain_id}`);
  const url = `/workflows/${workflowId}`;
  const workflow = await studio.get(url);
  const html = buildPage("Edited");
  const requests = [
    ["PUT", url, { ...workflow, name: "Renamed" }],
    ["POST", `${url}/runs?wait=true`, { fresh: true }],
    ["POST", `${url}/nodes/${nodeId}/pin`, { pinned: true }],
    ["POST", `/chains/${card.chain_id}/iterate?wait=true`],
    ["POST", `/chains/${card.chain_id}/auto?wait=true`, { rounds: 1 }],
    ["POST", `/chains/${card.chain_id}/review?wait=true`],
    ["PATCH", `/chains/${card.chain_id}`, { marked: null }],
    ["POST", `/iterations/${card.id}/iterate?wait=true`],
    ["POST", `/iterations/${card.id}/review?wait=true`],
    ["POST", `/iterations/${card.id}/edit?wait=true`, { html }],
  ];
  await studio.call("DELETE", url);
  const callCount = fake.calls.length;

  for (const [method, path, body] of requests) {
    const response = await studio.call(method, path, body);
    expect([path, response.status, response.body.error?.code]).toEqual([path, 409, "trashed"]);
  }
  expect(fake.calls).toHaveLength(callCount);
  expect(await studio.get(url)).toEqual(workflow);

  await studio.post(`${url}/restore`);
  expect((await studio.call(...requests[0])).status).toBe(200);
});

test("an open tab becomes read-only when its workflow is trashed, and editable after Restore", async () => {
  const { studio } = fixture;
  const { page, workflow, runButton } = await fixture.open(buildWorkflowFile({ copy: createWriteNode("A slogan") }));
  await studio.call("DELETE", workflow.url);
  const restoreButton = page.getByRole("button", { name: "Restore" });
  await restoreButton.waitFor();
  await page.reload();
  await restoreButton.waitFor();

  await dragNode(page, "copy", { x: 80, y: 40 });
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("Delete");
  expect(await page.locator(".react-flow__node").count()).toBe(1);
  expect(await runButton.count()).toBe(0);

  await restoreButton.click();
  await page.getByLabel("Workflow name").fill("Restored");
  await expect.poll(async () => (await studio.get(workflow.url)).name).toBe("Restored");
});

test("an edit that was rejected because of the trash is saved after Restore", async () => {
  const { studio } = fixture;
  const { page, workflow } = await fixture.open(buildWorkflowFile({ copy: createWriteNode("A slogan") }), {
    expectedErrors: /409/,
  });
  await page.route(
    `**/api${workflow.url}`,
    async (route) => {
      await studio.call("DELETE", workflow.url);
      await route.continue();
    },
    { times: 1 },
  );
  const conflictResponse = page.waitForResponse((response) => response.status() === 409);
  await page.getByLabel("Workflow name").fill("Typed last");
  await conflictResponse;
  await page.getByRole("button", { name: "Restore" }).click();
  await expect.poll(async () => (await studio.get(workflow.url)).name).toBe("Typed last");
});

test("an open tab shows a message when its workflow is deleted with the trash", async () => {
  const { page, workflow } = await fixture.open(buildWorkflowFile({ copy: createWriteNode("A slogan") }), {
    expectedErrors: /40[49]/,
  });
  await fixture.studio.call("DELETE", workflow.url);
  await fixture.studio.call("DELETE", "/trash");
  await expect.poll(() => page.getByRole("heading").first().innerText()).toBe("This workflow is not here");
});
