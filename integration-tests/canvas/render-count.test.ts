import { expect, onTestFinished, test } from "vitest";
import { startFakeModels } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { dragNode, getNode, openWorkflow, waitForCanvas } from "../support/canvas";
import { startStudio } from "../support/studio";

/** Records the id of each node whose body renders in `window.renderedNodeIds`, using the React DevTools hook. */
function recordBodyRenders() {
  const PERFORMED_WORK_FLAG = 1;
  window.renderedNodeIds = new Set();
  const isBody = (fiber) => fiber?.stateNode instanceof Element && fiber.stateNode.matches("[data-view]");
  function visitFiber(fiber, nodeId, isParentInBody) {
    const id = fiber.stateNode?.classList?.contains("react-flow__node") ? fiber.stateNode.dataset.id : nodeId;
    const isInBody = isParentInBody || isBody(fiber.child);
    if (isInBody && fiber.flags & PERFORMED_WORK_FLAG) window.renderedNodeIds.add(id);
    if (fiber.child === fiber.alternate?.child) return;
    for (let child = fiber.child; child; child = child.sibling) visitFiber(child, id, isInBody);
  }
  window.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot: (_, root) => visitFiber(root.current),
  };
}

test("a drag re-renders no node body, and a progress event re-renders only that node's body", async () => {
  const fake = await startFakeModels();
  onTestFinished(() => fake.close());
  const studio = await startStudio(fake.getEnv());
  const file = buildWorkflowFile(
    { shapes: "shapes", blur: "blur", write: ["text", { prompt: "A slogan" }] },
    "shapes > blur",
  );
  const { page, getSavedWorkflow } = await openWorkflow(studio, file);
  await page.addInitScript(recordBodyRenders);
  await page.reload();
  await waitForCanvas(page);
  const flushRenderedIds = () =>
    page.evaluate(() => [...window.renderedNodeIds].filter((id) => window.renderedNodeIds.delete(id)));

  const replyText = "Plain words, written slowly, so that they arrive in many pieces.";
  fake.setScript(() => ({ text: replyText, charsPerSecond: 200 }));
  const release = fake.holdReplies();
  await page.keyboard.press("ControlOrMeta+Enter");
  await getNode(page, "blur").locator("img").waitFor();
  await page.locator(".react-flow__node[data-id=write] [data-state=running]").first().waitFor();
  await page.waitForFunction(() => [...document.images].every((image) => image.complete));
  await waitForCanvas(page);
  expect(await flushRenderedIds()).toContain("blur");

  await dragNode(page, "blur", { x: 90, y: 70 });
  expect((await getSavedWorkflow()).revision).toBe(2);
  expect(await flushRenderedIds()).toEqual([]);

  release();
  await page.getByRole("button", { name: /^Run.*up to date/ }).waitFor();
  expect(await flushRenderedIds()).toEqual(["write"]);
});
