import { expect, test } from "vitest";
import { EXAMPLES } from "../../server/assistant/examples";
import { createStudioFixture } from "../engine/support";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { openWorkflow, selectNode } from "../support/canvas";

const fixture = createStudioFixture();

async function openAssistant(file, options = {}) {
  const { id, page } = await openWorkflow(fixture.studio, file, { viewport: { width: 1280, height: 720 }, ...options });
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  const field = page.getByLabel("Your request");
  return {
    id,
    page,
    log: page.getByRole("log", { name: "Conversation" }),
    getSavedWorkflow: () => fixture.studio.get(`/workflows/${id}`),
    async submitRequest(text) {
      await field.pressSequentially(text);
      await field.press("Enter");
    },
  };
}

test("a request creates a laid-out workflow, each reply is one undo step, and no run starts", async () => {
  fixture.fake.setScript(({ index }) => ({ json: EXAMPLES[index].answer }));
  const { id, page, log, getSavedWorkflow, submitRequest } = await openAssistant({ nodes: [], edges: [] });

  await submitRequest("Posters");
  await log.getByText("7 nodes added").waitFor();
  await expect.poll(async () => (await getSavedWorkflow()).nodes.length).toBe(7);
  const firstWorkflow = await getSavedWorkflow();
  expect(new Set(firstWorkflow.nodes.map(({ position }) => `${position.x},${position.y}`)).size).toBe(7);

  await submitRequest("Refine it");
  await log.getByText("4 nodes added · 1 node changed").waitFor();
  await expect.poll(async () => (await getSavedWorkflow()).nodes.length).toBe(11);
  expect(fixture.fake.calls[1].text).toContain("Designer: Posters");
  const getNodeX = async (nodeId) => (await getSavedWorkflow()).nodes.find((node) => node.id === nodeId).position.x;
  expect(await getNodeX("refine")).toBeGreaterThan(await getNodeX("loop"));
  await expectAccessible(page);

  await page.locator(".react-flow__pane").click({ position: { x: 20, y: 20 } });
  await page.keyboard.press("ControlOrMeta+z");
  await expect.poll(getSavedWorkflow).toMatchObject({ nodes: firstWorkflow.nodes, edges: firstWorkflow.edges });
  expect([fixture.fake.calls.length, await fixture.studio.get(`/workflows/${id}/runs`)]).toEqual([2, []]);

  await page.reload();
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await log.getByText("4 nodes added · 1 node changed").waitFor();
});

test("Stop aborts the call, a failure shows its cause, and a retry preserves concurrent edits", async () => {
  const { page, log, getSavedWorkflow, submitRequest } = await openAssistant(
    buildWorkflowFile({ line: ["text", { prompt: "A tagline" }] }),
    {
      expectedErrors: /502/,
    },
  );
  fixture.fake.setScript(() => ({ fail: "hang" }));
  await submitRequest("Save it");
  const [canceledCall] = await fixture.fake.waitForCalls(1);
  await page.getByRole("button", { name: "Stop" }).click();
  await expect.poll(() => canceledCall.aborted).toBe(true);

  fixture.fake.setScript(() => ({ fail: "quota" }));
  await log.getByRole("button", { name: "Ask again" }).click();
  await log.getByText("credit or quota is used up").waitFor();

  const change = { addNodes: [{ id: "out", type: "save" }], addEdges: [{ source: "line", target: "out" }] };
  fixture.fake.setScript(() => ({ json: { reply: "<b>Saved</b>", ...change } }));
  const release = fixture.fake.holdReplies();
  await log.getByRole("button", { name: "Ask again" }).click();
  await fixture.fake.waitForCalls(3);
  await selectNode(page, "line");
  await page.getByLabel("Prompt", { exact: true }).fill("A motto");
  release();
  await log.getByText("<b>Saved</b>").waitFor();
  await expect
    .poll(async () => (await getSavedWorkflow()).nodes)
    .toMatchObject([{ data: { prompt: "A motto" } }, { id: "out" }]);
});
