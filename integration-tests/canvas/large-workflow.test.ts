import { afterAll, beforeAll, expect, test } from "vitest";
import { analyzeWorkflow } from "../../src/core/workflow/graph";
import { getFixedSize, getNodeHandles } from "../../src/features/canvas/nodes/node-geometry";
import { nodeRegistry } from "../../src/nodes";
import { buildWorkflowFile } from "../support/build-workflow";
import { getNode, openWorkflow, selectNode, waitForStableViewport, withPositions } from "../support/canvas";
import { openStudio } from "../support/studio";

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

test("the size and the handles that are computed for an unmounted node are those of its elements", async () => {
  const nodes = Object.fromEntries([...nodeRegistry.keys()].map((type) => [`${type.replaceAll("-", "_")}1`, type]));
  const file = buildWorkflowFile(nodes, "shapes1 > fanout1 > blur1 > collect1 > save1");
  const { page, getSavedWorkflow } = await openWorkflow(studio, file);
  const actualGeometry = await page.locator(".react-flow__node-workflow").evaluateAll((elements: HTMLElement[]) =>
    elements.map((element) => {
      const { x, y, width } = element.getBoundingClientRect();
      const zoom = width / element.offsetWidth;
      const handles = [...element.querySelectorAll<HTMLElement>(".react-flow__handle")].map((handle) => {
        const bounds = handle.getBoundingClientRect();
        const values = [bounds.x - x, bounds.y - y, bounds.width, bounds.height];
        return [handle.dataset.handleid, ...values.map((value) => Math.round(value / zoom))];
      });
      return { id: element.dataset.id, size: { width: element.offsetWidth, height: element.offsetHeight }, handles };
    }),
  );
  const graph = analyzeWorkflow(await getSavedWorkflow(), nodeRegistry);
  const expectedGeometry = [...graph.nodes.values()].map((node) => {
    const size = getFixedSize(node) ?? actualGeometry.find(({ id }) => id === node.id).size;
    const handles = getNodeHandles(node, graph, size).map(({ id, x, y, width, height }) => [id, x, y, width, height]);
    return [node.id, { id: node.id, size, handles }];
  });
  expect(Object.fromEntries(actualGeometry.map((entry) => [entry.id, entry]))).toEqual(
    Object.fromEntries(expectedGeometry),
  );
});

test("a large workflow mounts only the nodes in view, and the others keep their wires, edits and selection", async () => {
  const ids = Array.from({ length: 120 }, (_, index) => `n${index}`);
  const file = withPositions(
    buildWorkflowFile(Object.fromEntries(ids.map((id) => [id, ["compose", { template: "A" }]])), "n0 > n119"),
    Object.fromEntries(ids.map((id, index) => [id, [(index % 10) * 600, Math.floor(index / 10) * 600]])),
  );
  const { page, getSavedWorkflow } = await openWorkflow(studio, file);
  await page.locator(".react-flow__edge-wire").waitFor({ state: "attached" });
  expect(await getNode(page, "n119").count()).toBe(0);

  await selectNode(page, "n0");
  await page.keyboard.press("F2");
  await page.getByLabel("Canvas").getByLabel("Title").fill("Typed before a pan");
  await page.mouse.wheel(0, 2000);
  await getNode(page, "n0").waitFor({ state: "detached" });
  await expect.poll(async () => (await getSavedWorkflow()).nodes[0].title).toBe("Typed before a pan");

  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Shift+Digit1");
  await getNode(page, "n119").waitFor();
  await waitForStableViewport(page);
  expect(await page.locator(".react-flow__node.selected").count()).toBe(120);
});
