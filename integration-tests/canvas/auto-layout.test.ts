import { expect, test } from "vitest";
import { seedChain } from "../cards/seed-chain";
import { createIterationFixture, createPageHtml } from "../iteration/support";
import { openPage } from "../support/browser";
import { getNode, waitForCanvas } from "../support/canvas";

const fixture = createIterationFixture();

test("Tidy up moves nodes that overlap a long chain of cards", async () => {
  const root = await fixture.createChain(createPageHtml("Before"));
  seedChain(fixture.studio, root.id, 12);
  const url = `/workflows/${(await fixture.getChain(root)).workflowId}`;
  const workflow = await fixture.studio.get(url);
  const iterate = workflow.nodes.find(({ type }) => type === "iterate");
  const overlappingPosition = { x: 900, y: 400 };
  iterate.position = { x: 0, y: 0 };
  for (const id of ["a", "b", "c"]) {
    workflow.nodes.push(
      { id, type: "render", position: overlappingPosition },
      { id: `${id}2`, type: "save", position: overlappingPosition },
    );
    workflow.edges.push({ source: iterate.id, target: id }, { source: id, target: `${id}2` });
  }
  workflow.nodes.push({ id: "apart", type: "input-text", position: overlappingPosition });
  await fixture.studio.put(url, workflow);

  const page = await openPage(`${fixture.studio.url}/w/${workflow.id}`);
  await getNode(page, "apart").waitFor();
  await waitForCanvas(page);
  const countOverlappingNodes = () =>
    page.locator(".react-flow__node").evaluateAll((nodes) => {
      const boxes = nodes.map((node) => node.getBoundingClientRect());
      const doBoxesOverlap = (a, b) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return boxes.filter((a) => boxes.some((b) => doBoxesOverlap(a, b))).length;
    });
  expect(await countOverlappingNodes()).toBeGreaterThan(0);
  await page.getByRole("button", { name: "Tidy up" }).click();
  await expect.poll(() => page.locator(".react-flow__node[data-id^=card]").count()).toBe(13);
  await expect.poll(countOverlappingNodes).toBe(0);
});
