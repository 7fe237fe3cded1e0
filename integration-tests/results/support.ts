import { expect } from "vitest";
import { createStudioFixture } from "../engine/support";
import { createJudgeReply, createPng } from "../fake-models";
import { openPage } from "../support/browser";
import { dragPointer, getNode, selectNode, waitForCanvas } from "../support/canvas";
import { createLogoWorkflow } from "../support/logo-workflow";

const COLORS = ["navy", "olive", "tomato", "teal"];

/** Returns the logo workflow with a Judge node in place of its vision node. */
export function createJudgedLogoWorkflow() {
  const file = createLogoWorkflow();
  Object.assign(file.nodes[4], { type: "judge", data: {} });
  return file;
}

/**
 * Returns a fake-model script: four concepts, one solid-color image per concept, and scores in which index 2 wins. The
 * prompt that contains `refusedColor` gets a refusal.
 */
export function createLogoScript({ refusedColor = undefined } = {}) {
  return async ({ kind, text }) => {
    if (kind === "text") return { json: { prompts: COLORS } };
    if (kind === "vision") return createJudgeReply([71, refusedColor ? null : 50, 88, 64]);
    if (refusedColor && text.includes(refusedColor)) return { fail: "refusal" };
    return kind === "generate" ? createPng(COLORS.find((color) => text.includes(color))) : undefined;
  };
}

/** Starts one server and one fake model API for a test file. `open` creates a workflow and opens it in the browser. */
export function createBrowserFixture() {
  const fixture = createStudioFixture();
  fixture.open = async (file, { run = false, ...options } = {}) => {
    const workflow = await fixture.create(file);
    if (run) await workflow.run();
    const page = await openPage(`${fixture.studio.url}/w/${workflow.id}`, options);
    await waitForCanvas(page);
    const inspector = page.getByRole("complementary", { name: "Inspector" });
    return {
      workflow,
      page,
      getNode: (id) => getNode(page, id),
      inspector,
      runButton: page.getByRole("banner").getByRole("button", { name: /^Run/ }),
      async selectNode(id) {
        await selectNode(page, id);
        await inspector
          .getByRole("heading", { name: await getNode(page, id).getAttribute("aria-label"), exact: true })
          .waitFor();
      },
      /** Returns the `data` of the node `id` as saved on the server. */
      getSavedParams: async (id) => (await fixture.studio.get(workflow.url)).nodes.find((node) => node.id === id)?.data,
    };
  };
  return fixture;
}

export function expectText(locator, expected) {
  return expect.poll(() => locator.innerText()).toMatch(expected);
}

/** Returns the asset id of the last thumbnail in `locator`. */
export async function getAssetId(locator) {
  return /assets\/([^/]+)/.exec(await locator.locator("img").last().getAttribute("src"))[1];
}

/** Drags the pointer from `start` to `end`, which are `[x, y]` fractions of the bounding box of `locator`. */
export async function dragWithin(page, locator, start, end) {
  const { x, y, width, height } = await locator.boundingBox();
  await dragPointer(
    page,
    ...[start, end].map(([xFraction, yFraction]) => ({ x: x + width * xFraction, y: y + height * yFraction })),
  );
}
