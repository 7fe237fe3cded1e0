import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getCard } from "../cards/support";
import { createPageHtml as buildPage, createIterationFixture } from "../iteration/support";
import { openPage } from "../support/browser";
import { buildWorkflowFile } from "../support/build-workflow";
import { waitForCanvas } from "../support/canvas";
import { INTER_FONT_PATH } from "../support/fonts";
import { findNode, openSecondTab } from "./support";

const fixture = createIterationFixture();

test("nodes pasted into another workflow include their cards, their fonts and the context blocks that they read", async () => {
  const { studio } = fixture;
  const { workflowId } = await fixture.getChain(await fixture.createChain(buildPage("Quay")));
  const { id: _, inherited, ...source } = await studio.get(`/workflows/${workflowId}`);
  const font = await studio.upload("brand.woff2", readFileSync(INTER_FONT_PATH));
  findNode(source, "iterate").data.code_instructions = "Use {{context.tone}}";
  const blocks = {
    brand: { name: "Brand", content: "Navy and sand", injection: "ai-only" },
    tone: { name: "Tone", content: "Dry", injection: "manual" },
    unread: { name: "Unread", content: "Nothing reads this", injection: "manual" },
  };
  const fonts = [{ asset: font.asset, family: font.family }];
  await studio.put(`/workflows/${workflowId}`, { ...source, fonts, context: { blocks } });
  const target = await studio.post("/workflows", {
    ...buildWorkflowFile({ iterate: "iterate" }),
    context: { blocks: { tone: { name: "Tone", content: "Cheerful" } } },
  });

  const page = await openPage(`${studio.url}/w/${workflowId}`, { permissions: ["clipboard-read", "clipboard-write"] });
  await waitForCanvas(page);
  await page.locator(".react-flow__pane").click({ position: { x: 20, y: 20 } });
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  const tab = await openSecondTab(page, `${studio.url}/w/${target.id}`);
  await tab.locator(".react-flow__pane").click({ position: { x: 20, y: 20 } });
  await tab.keyboard.press("ControlOrMeta+v");

  await expect.poll(async () => (await studio.get(`/workflows/${target.id}`)).nodes.length).toBe(3);
  const targetWorkflow = await studio.get(`/workflows/${target.id}`);
  const contents = Object.entries(targetWorkflow.context.blocks).map(([key, { content }]) => [key, content]);
  expect(Object.fromEntries(contents)).toEqual({ tone: "Cheerful", brand: "Navy and sand", "tone-2": "Dry" });
  expect(findNode(targetWorkflow, "iterate2").data.code_instructions).toBe("Use {{context.tone-2}}");
  expect(targetWorkflow.fonts).toMatchObject(fonts);
  await getCard(tab, "Card 1").waitFor();
});
