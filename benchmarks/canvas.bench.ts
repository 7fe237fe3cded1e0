import { launchBrowser, openStudioPage, waitForPaint } from "./browser";
import { withFixture } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";

const MOVE_COUNT = 30;
const ROUND_COUNT = 7;
/** The distance of each gesture on both axes, in screen pixels. */
const DISTANCE_PX = 60;
/** Snapping can move a dropped node by up to 6 px, and its position is rounded. */
const TOLERANCE_PX = 8;
const FRAME_MS = 1000 / 60;
/** Nodes are drawn in full at a zoom of 0.3 or more, so 0.35 shows nearly the maximum number of full nodes. */
const VIEWS = [
  { name: "with all nodes in view" },
  { name: "at 35%, with nodes drawn in full", zoom: 0.35 },
  { name: "at 100%", zoom: 1 },
];

/** Returns a workflow in which each row is a Shapes node followed by Adjust nodes, so every node has its own image. */
function createGridWorkflow(columnCount, rowCount) {
  const cells = Array.from({ length: columnCount * rowCount }, (_, index) => ({
    index,
    column: index % columnCount,
    row: Math.floor(index / columnCount),
  }));
  return {
    nodes: cells.map(({ index, column, row }) => ({
      id: `n${index}`,
      position: { x: column * 300, y: row * 300 },
      ...(column === 0
        ? { type: "shapes", data: { width: 256, height: 256, seed: row } }
        : { type: "adjust", data: { hue: 10 + row } }),
    })),
    edges: cells
      .filter(({ column }) => column > 0)
      .map(({ index }) => ({ source: `n${index - 1}`, target: `n${index}` })),
  };
}

function waitForVisibleImages(page, expectedCount) {
  return page.waitForFunction(
    (count) => {
      const canvas = document.querySelector("[data-canvas]").getBoundingClientRect();
      const visibleImages = [...document.querySelectorAll(".react-flow__node img")].filter((image) => {
        const { left, right, top, bottom } = image.getBoundingClientRect();
        const isInView = left >= canvas.left && right <= canvas.right && top >= canvas.top && bottom <= canvas.bottom;
        return (
          isInView && image.complete && image.naturalWidth > 0 && image.checkVisibility({ visibilityProperty: true })
        );
      });
      return visibleImages.length === count;
    },
    expectedCount,
    { timeout: 180_000, polling: 500 },
  );
}

async function getCenter(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Zooms to `zoom` around the center of `node`, with the Ctrl+wheel event by which a browser reports a pinch. */
async function zoomTo(page, session, node, zoom) {
  const viewport = page.locator(".react-flow__viewport");
  const currentZoom = await viewport.evaluate(({ style }) => new DOMMatrix(style.transform).a);
  const deltaY = -100 * Math.log(zoom / currentZoom);
  const position = await getCenter(node);
  await session.send("Input.dispatchMouseEvent", { type: "mouseWheel", ...position, deltaX: 0, deltaY, modifiers: 2 });
  await page.getByRole("button", { name: `${Math.round(zoom * 100)}%`, exact: true }).waitFor();
  await page.locator("[data-canvas]:not([data-moving]):not([data-low-detail])").waitFor();
}

async function getMainThreadMs(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
}

/**
 * Times a gesture from the button press until the release has been painted, and returns the times per pointer move.
 * Throws unless `node` has moved by `distance` on both axes. Chromium handles one pointer move per frame.
 */
async function measureGesture({ page, session, node }, start, button, distance) {
  await page.locator("[data-canvas]:not([data-moving])").waitFor();
  const startCenter = await getCenter(node);
  await page.mouse.move(start.x, start.y);
  const startCpuMs = await getMainThreadMs(session);
  const elapsedMs = await measureTime(async () => {
    await page.mouse.down({ button });
    for (let index = 1; index <= MOVE_COUNT; index++) {
      const offset = (distance * index) / MOVE_COUNT;
      await page.mouse.move(start.x + offset, start.y + offset);
    }
    await page.mouse.up({ button });
    await waitForPaint(page);
  });
  const cpuMs = (await getMainThreadMs(session)) - startCpuMs;
  const endCenter = await getCenter(node);
  for (const axis of ["x", "y"]) {
    const actualDistance = endCenter[axis] - startCenter[axis];
    if (Math.abs(actualDistance - distance) > TOLERANCE_PX)
      throw new Error(`The ${button} button moved the node by ${actualDistance} px on ${axis}; expected ${distance}.`);
  }
  // Let the autosave finish before the next gesture is timed.
  await page.waitForTimeout(600);
  return { elapsedMs: elapsedMs / MOVE_COUNT, cpuMs: cpuMs / MOVE_COUNT };
}

/** Returns the median pan and drag times for each of `VIEWS`. */
async function measureGrid(browser, studio, columnCount, rowCount) {
  const file = createGridWorkflow(columnCount, rowCount);
  const { workflowId, status } = await studio.run(file);
  if (status !== "done") throw new Error(`The run that creates the images has status "${status}"; expected "done".`);
  const page = await openStudioPage(browser);
  await page.goto(`${studio.url}/w/${workflowId}`);
  await page.locator(".react-flow__node img").first().waitFor();
  await page.keyboard.press("Shift+Digit1");
  await waitForVisibleImages(page, file.nodes.length);

  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const centerIndex = Math.floor(rowCount / 2) * columnCount + Math.floor(columnCount / 2);
  const node = page.locator(`.react-flow__node[data-id="n${centerIndex}"]`);
  const target = { page, session, node };
  const results = [];
  for (const { zoom } of VIEWS) {
    if (zoom) await zoomTo(page, session, node, zoom);
    const [pans, drags] = [[], []];
    for (let round = 0; round < ROUND_COUNT; round++) {
      // Alternate the direction so that the node stays in view.
      const distance = round % 2 === 0 ? DISTANCE_PX : -DISTANCE_PX;
      pans.push(await measureGesture(target, { x: 140, y: 140 }, "middle", -distance));
      drags.push(await measureGesture(target, await getCenter(node), "left", distance));
    }
    results.push({
      panMs: getMedian(pans.map(({ elapsedMs }) => elapsedMs)),
      dragMs: getMedian(drags.map(({ elapsedMs }) => elapsedMs)),
      dragCpuMs: getMedian(drags.map(({ cpuMs }) => cpuMs)),
    });
  }
  await page.close();
  return results;
}

await withFixture(async ({ studio }) => {
  const browser = await launchBrowser();
  try {
    const resultsFor10 = await measureGrid(browser, studio, 5, 2);
    const resultsFor200 = await measureGrid(browser, studio, 20, 10);
    const resultsFor500 = await measureGrid(browser, studio, 25, 20);
    for (const [index, { name }] of VIEWS.entries()) {
      reportResult({
        name: `Pointer move while panning ${name}, 500 nodes against 10`,
        value: resultsFor500[index].panMs,
        baseline: resultsFor10[index].panMs,
        limit: 2,
      });
      reportResult({
        name: `Pointer move while dragging ${name}, drop included, 500 nodes against 10`,
        value: resultsFor500[index].dragMs,
        baseline: resultsFor10[index].dragMs,
        limit: 1.3,
      });
      reportResult({
        name: "Main-thread CPU time of that move with 200 nodes, against a frame at 60 Hz",
        value: resultsFor200[index].dragCpuMs,
        baseline: FRAME_MS,
        limit: 1,
      });
    }
  } finally {
    await browser.close();
  }
});
