import { expect } from "vitest";
import { openPage } from "./browser";

/** Creates a workflow from `file`, opens it, and waits until the canvas has set its initial viewport. */
export async function openWorkflow(studio, file = { nodes: [], edges: [] }, options = {}) {
  const { id } = await studio.post("/workflows", file);
  const page = await openPage(`${studio.url}/w/${id}`, options);
  await waitForCanvas(page);
  /** Waits for the autosave and returns the workflow from the server. */
  async function getSavedWorkflow() {
    await page.getByText("Saved", { exact: true }).waitFor();
    return studio.get(`/workflows/${id}`);
  }
  return { id, page, getSavedWorkflow };
}

export async function waitForCanvas(page) {
  await page.locator(".react-flow__pane").waitFor();
  await waitForStableViewport(page);
}

/** Waits until the styles of the viewport and the nodes are unchanged for four frames. */
export function waitForStableViewport(page) {
  return page.evaluate(async () => {
    const serializeStyles = () =>
      [...document.querySelectorAll(".react-flow__viewport, .react-flow__node")]
        .map((element) => element.getAttribute("style"))
        .join();
    for (let stableFrameCount = 0, previousStyles = serializeStyles(); stableFrameCount < 4; ) {
      await new Promise(requestAnimationFrame);
      stableFrameCount = serializeStyles() === previousStyles ? stableFrameCount + 1 : 0;
      previousStyles = serializeStyles();
    }
  });
}

export const getNode = (page, id) => page.locator(`.react-flow__node[data-id="${id}"]`);

/** Locates a port. `endpoint` has the form `node.port`, and `side` is "source" or "target". */
export function getPort(page, endpoint, side) {
  const [id, port] = endpoint.split(".");
  return getNode(page, id).locator(`.react-flow__handle.${side}[data-handleid="${port}"]`);
}

export async function getCenter(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Returns a point on the icon in the title of node `id`, where a click cannot hit a control. */
export async function getDragPoint(page, id) {
  const { x, y } = await getNode(page, id).locator("svg").first().boundingBox();
  return { x: x + 3, y: y + 3 };
}

export async function selectNode(page, id) {
  const { x, y } = await getDragPoint(page, id);
  await page.mouse.click(x, y);
}

/** Drags the pointer with `heldKey` pressed, and awaits `beforeRelease` before it releases `button`. */
export async function dragPointer(
  page,
  from,
  to,
  { heldKey = undefined, button = "left", beforeRelease = undefined } = {},
) {
  await page.mouse.move(from.x, from.y);
  if (heldKey) await page.keyboard.down(heldKey);
  await page.mouse.down({ button });
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await beforeRelease?.();
  await page.mouse.up({ button });
  if (heldKey) await page.keyboard.up(heldKey);
  await waitForStableViewport(page);
}

export async function dragNode(page, id, offset, options = {}) {
  const from = await getDragPoint(page, id);
  await dragPointer(page, from, { x: from.x + offset.x, y: from.y + offset.y }, options);
}

/** Drags node `id`, and asserts that the elements matching `selector` have their final bounds before the drop. */
export async function expectFollowsDrag(page, id, offset, selector, options = {}) {
  const getBoxes = () =>
    page.locator(selector).evaluateAll((elements) =>
      elements
        .map((element) => element.getBoundingClientRect())
        .map(({ x, y, width, height }) => [x, y, width, height].map(Math.round))
        .sort((a, b) => a[0] - b[0] || a[1] - b[1]),
    );
  const boxesBeforeDrag = await getBoxes();
  let boxesDuringDrag;
  await dragNode(page, id, offset, {
    ...options,
    beforeRelease: () => waitForStableViewport(page).then(async () => (boxesDuringDrag = await getBoxes())),
  });
  expect(boxesDuringDrag).not.toEqual(boxesBeforeDrag);
  const expectNear = (value) => expect.toSatisfy((actual) => Math.abs(actual - value) <= 1);
  expect(await getBoxes()).toEqual(boxesDuringDrag.map((box) => box.map(expectNear)));
}

/** Drags a wire from the port `from` (`node.port`) to `to`, which is a port, a node id or a screen point. */
export async function dragWire(page, from, to, options = {}) {
  const target =
    typeof to !== "string" ? to : await getCenter(to.includes(".") ? getPort(page, to, "target") : getNode(page, to));
  await dragPointer(page, await getCenter(getPort(page, from, "source")), target, options);
}

/** Types `query` into the open search dialog and chooses the first match. */
export async function chooseInSearch(page, query) {
  const search = page.getByRole("dialog").getByRole("combobox");
  await expect.poll(() => search.evaluate((field) => field === document.activeElement)).toBe(true);
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
  await search.waitFor({ state: "detached" });
  await waitForStableViewport(page);
}

/** Drags the entry `label` of the open palette to the screen point `to`. */
export async function dragFromPalette(page, label, to) {
  const entry = page.getByRole("complementary", { name: "Nodes" }).getByRole("button", { name: label, exact: true });
  await entry.scrollIntoViewIfNeeded();
  await dragPointer(page, await getCenter(entry), to);
}

/** Drops the files or directories at `paths` on `point`, with native drag events. */
export async function dropFiles(page, paths, point = { x: 500, y: 300 }) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, ...point, data });
  await session.detach();
}

export function listWires({ edges }) {
  return edges.map((edge) => `${edge.source}.${edge.sourceHandle} > ${edge.target}.${edge.targetHandle}`);
}

/** Returns `file` with the node positions from `positionsById`, which has the form `{ id: [x, y] }`. */
export function withPositions(file, positionsById) {
  return {
    ...file,
    nodes: file.nodes.map((node) => ({
      ...node,
      position: { x: positionsById[node.id][0], y: positionsById[node.id][1] },
    })),
  };
}
