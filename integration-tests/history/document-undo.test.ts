import { expect, test } from "vitest";
import { createIterationFixture } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { getNode, listWires, openWorkflow, selectNode, withPositions } from "../support/canvas";
import { findNode, openSecondTab, pressRedo, pressUndo, reloadIntoHistory } from "./support";

const fixture = createIterationFixture();

const buildWorkflow = () =>
  withPositions(
    buildWorkflowFile(
      { topic: ["input-text", { text: "Tea" }], line: ["text", { prompt: "A tagline" }] },
      "topic > line",
    ),
    {
      topic: [0, 0],
      line: [700, 200],
    },
  );
const getPromptField = (page) => page.getByLabel("Prompt", { exact: true });

async function typePrompt(page, nodeId, prompt) {
  await selectNode(page, nodeId);
  await getPromptField(page).fill(prompt);
}

test("Undo preserves the text and the position that another tab changed afterwards, and reports it", async () => {
  const { page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflow());
  const tab = await openSecondTab(page);
  await page.keyboard.press("Shift+T");
  await typePrompt(page, "line", "A tagline, short");
  const layoutPosition = findNode(await getSavedWorkflow(), "line").position;
  await getNode(tab, "line").getByText("A tagline, short").waitFor();

  await selectNode(tab, "line");
  await tab.keyboard.press("Shift+ArrowDown");
  await getPromptField(tab).fill("A tagline, short and warm");
  await expect.poll(() => getPromptField(page).inputValue()).toBe("A tagline, short and warm");
  await page.keyboard.press("Escape");
  await pressUndo(page);
  await pressUndo(page);

  expect(findNode(await getSavedWorkflow(), "line")).toMatchObject({
    data: { prompt: "A tagline, short and warm" },
    position: { x: layoutPosition.x, y: layoutPosition.y + 10 },
  });
  await page.getByText("Undo kept what was edited afterwards: Prompt of").waitFor();
});

test("Undo and Redo of a duplicate that another tab edited leave one wired copy with that edit", async () => {
  const { page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflow());
  await selectNode(page, "line");
  await page.keyboard.press("ControlOrMeta+d");
  await getSavedWorkflow();
  const tab = await openSecondTab(page);
  await tab.keyboard.press("Shift+1");
  await typePrompt(tab, "line2", "A motto");
  await getNode(page, "line2").getByText("A motto").waitFor();
  await pressUndo(page);
  await pressRedo(page);

  const workflow = await getSavedWorkflow();
  expect(workflow.nodes.map(({ data }) => data.prompt)).toEqual([undefined, "A tagline", "A motto"]);
  expect(listWires(workflow)).toEqual(["topic.output > line.input", "topic.output > line2.input"]);
});

test("undone text is stored as a version with its reason, and restoring it preserves the workflow name", async () => {
  const { id, page, getSavedWorkflow } = await openWorkflow(fixture.studio, { ...buildWorkflow(), name: "First name" });
  await typePrompt(page, "line", "Words worth keeping");
  await page.keyboard.press("Escape");
  await pressUndo(page);
  const { inherited, id: _, ...saved } = await getSavedWorkflow();
  await fixture.studio.put(`/workflows/${id}`, { ...saved, name: "Second name" });

  const panel = await reloadIntoHistory(page, "Versions");
  const version = panel.getByRole("listitem").filter({ hasText: "Before Undo" });
  await version.locator("summary", { hasText: "Prompt of" }).click();
  await version.getByText("Words worth keeping").waitFor();
  await expectAccessible(page);
  await version.getByRole("button", { name: /^Restore/ }).click();
  await getNode(page, "line").getByText("Words worth keeping").waitFor();
  expect((await getSavedWorkflow()).name).toBe("Second name");
});

test("a deleted node is restored after a reload with its wire and its paid result", async () => {
  fixture.fake.setScript(() => "Steeped in calm");
  const { id, page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflow());
  await fixture.studio.post(`/workflows/${id}/runs?wait=true`);
  await selectNode(page, "line");
  await page.keyboard.press("Delete");

  const panel = await reloadIntoHistory(page, "Removed");
  await panel.getByText("1 result").waitFor();
  await panel.getByRole("button", { name: /^Restore/ }).click();
  await getNode(page, "line").getByText("Steeped in calm").waitFor();
  expect(listWires(await getSavedWorkflow())).toEqual(["topic.output > line.input"]);
  expect(await fixture.studio.get(`/workflows/${id}/removed-nodes`)).toEqual([]);
});

test("a focused list field shows what another client added, so the next keystroke does not overwrite it", async () => {
  const { id, page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflowFile({ list: "input-list" }));
  const field = getNode(page, "list").getByRole("textbox");
  await field.fill("Tea");
  const { inherited, id: _, ...workflow } = await getSavedWorkflow();
  findNode(workflow, "list").data.items.push("Coffee");
  await fixture.studio.put(`/workflows/${id}`, workflow);
  await expect.poll(() => field.inputValue()).toBe("Tea\nCoffee");
});

async function sendAskRequest(page, change) {
  fixture.fake.setScript(() => ({ json: { reply: "Done.", ...change } }));
  await page.getByRole("button", { name: "Ask", exact: true }).click();
  await page.getByLabel("Your request").pressSequentially("Change it");
  await page.keyboard.press("Enter");
}

test("Mod+Z right after Ask undoes its change, and text typed after that has the field's own Undo", async () => {
  const { page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflow());
  await sendAskRequest(page, { updateNodes: [{ id: "line", data: { prompt: "A slogan" } }] });
  await getNode(page, "line").getByText("A slogan").waitFor();
  await pressUndo(page);
  await getNode(page, "line").getByText("A tagline").waitFor();
  await pressRedo(page);

  await page.keyboard.type("x");
  await pressUndo(page);
  expect(await page.getByLabel("Your request").inputValue()).toBe("");
  expect(findNode(await getSavedWorkflow(), "line").data.prompt).toBe("A slogan");
});

test("text typed while Ask changes the same prompt is preserved, and Ask's version can be chosen instead", async () => {
  const { page, getSavedWorkflow } = await openWorkflow(fixture.studio, buildWorkflow());
  const release = fixture.fake.holdReplies();
  await sendAskRequest(page, {
    updateNodes: [
      { id: "line", data: { prompt: "A slogan" } },
      { id: "topic", data: { text: "Coffee" } },
    ],
  });
  await fixture.fake.waitForCalls(1);
  await typePrompt(page, "line", "My own words");
  release();
  const log = page.getByRole("log", { name: "Conversation" });
  await log.getByText("Done.").waitFor();
  expect((await getSavedWorkflow()).nodes).toMatchObject([
    { data: { text: "Coffee" } },
    { data: { prompt: "My own words" } },
  ]);

  await log.getByText("A slogan").waitFor();
  await log.getByRole("button", { name: "Use Ask’s version" }).click();
  expect(findNode(await getSavedWorkflow(), "line").data.prompt).toBe("A slogan");
  const panel = await reloadIntoHistory(page, "Versions");
  await panel.getByRole("listitem").filter({ hasText: "Before Ask" }).first().locator("summary").click();
  await panel.getByText("My own words").waitFor();
});
