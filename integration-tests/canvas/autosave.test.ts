import { afterAll, beforeAll, expect, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { chooseInSearch, getNode, openWorkflow, selectNode, waitForCanvas } from "../support/canvas";
import { openStudio, startStudio } from "../support/studio";

let studio;
beforeAll(async () => {
  studio = await openStudio();
});
afterAll(() => studio.close());

const createTwoSaveWorkflow = () => buildWorkflowFile({ one: "save", two: "save" });
const getFileNames = ({ nodes }) => Object.fromEntries(nodes.map(({ id, data }) => [id, data.name]));
const expectedErrors = /409|net::ERR/;

async function setFileName(page, id, text) {
  await selectNode(page, id);
  await page.getByLabel("File name", { exact: true }).fill(text);
}

async function addNode(page, nodeType) {
  await page.keyboard.press("Escape");
  await page.keyboard.press("a");
  await chooseInSearch(page, nodeType);
}

test("an unsaved edit is restored after a reload", async () => {
  const { id, page, getSavedWorkflow } = await openWorkflow(studio, createTwoSaveWorkflow(), { expectedErrors });
  await page.route(`**/api/workflows/${id}`, (route) =>
    route.request().method() === "PUT" ? route.abort() : route.continue(),
  );
  await setFileName(page, "one", "kept");
  await page.reload();
  await page.unrouteAll();
  await waitForCanvas(page);
  expect(getFileNames(await getSavedWorkflow()).one).toBe("kept");
  expect(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("draft")))).toEqual([]);
});

test("two tabs keep each other's edits, and undo reverses only a tab's own", async () => {
  const { id, page, getSavedWorkflow } = await openWorkflow(studio, createTwoSaveWorkflow(), { expectedErrors });
  const tab = await page.context().newPage();
  // Block this tab's events and saves, so that its revision becomes stale.
  await tab.route("**/api/events*", (route) => route.abort());
  await tab.goto(page.url());
  await waitForCanvas(tab);
  await tab.route(`**/api/workflows/${id}`, (route) => route.abort());
  await setFileName(tab, "two", "theirs");
  await addNode(tab, "blur");
  await tab.keyboard.press("Shift+ArrowDown");

  await setFileName(page, "one", "ours");
  await addNode(page, "blur");
  await getSavedWorkflow();
  await tab.unroute(`**/api/workflows/${id}`);
  await tab.keyboard.press("ControlOrMeta+s");
  await getNode(page, "blur2").waitFor();
  expect(getFileNames(await getSavedWorkflow())).toEqual({
    one: "ours",
    two: "theirs",
    blur: undefined,
    blur2: undefined,
  });

  for (let step = 0; step < 2; step++) await page.keyboard.press("ControlOrMeta+z");
  expect(getFileNames(await getSavedWorkflow())).toStrictEqual({ one: undefined, two: "theirs", blur2: undefined });
});

test("offline edits are saved after reconnecting, and the conflicting edit is kept as a version", async () => {
  const restartableStudio = await startStudio();
  const { id, page, getSavedWorkflow } = await openWorkflow(restartableStudio, createTwoSaveWorkflow(), {
    expectedErrors,
  });
  await selectNode(page, "one");
  await page.getByLabel("File name", { exact: true }).waitFor();
  const conflictingWorkflow = await restartableStudio.get(`/workflows/${id}`);
  conflictingWorkflow.nodes[0].data.name = "elsewhere";

  await restartableStudio.stop();
  await setFileName(page, "one", "offline");
  await page.getByText("Offline, edits kept").waitFor();
  await page.context().setOffline(true);
  await restartableStudio.restart();
  await restartableStudio.put(`/workflows/${id}`, conflictingWorkflow);
  await page.context().setOffline(false);

  expect(getFileNames(await getSavedWorkflow()).one).toBe("offline");
  const versions = await restartableStudio.get(`/workflows/${id}/versions`);
  const savedVersions = await Promise.all(
    versions.map((version) => restartableStudio.get(`/workflows/${id}/versions/${version.id}`)),
  );
  expect(savedVersions.map((version) => getFileNames(version).one)).toContain("elsewhere");
});

test("opening a workflow does not save it, and inherited blocks update with their parent", async () => {
  const parent = await studio.post("/workflows", { nodes: [], edges: [] });
  const { page, getSavedWorkflow } = await openWorkflow(studio, {
    ...buildWorkflowFile({ blocks: "context" }),
    context: { extends: parent.id },
  });
  await studio.put(`/workflows/${parent.id}`, {
    ...parent,
    context: { blocks: { tone: { name: "Tone of voice", content: "Dry" } } },
  });
  await getNode(page, "blocks").getByText("Tone of voice").waitFor();
  expect((await getSavedWorkflow()).revision).toBe(1);
});

test("a panel opens while offline, and a reload keeps the offline edit", async () => {
  const { page, getSavedWorkflow } = await openWorkflow(studio, createTwoSaveWorkflow(), {
    expectedErrors: /ERR_INTERNET_DISCONNECTED/,
  });
  await setFileName(page, "one", "before");
  await page.context().setOffline(true);
  await setFileName(page, "one", "meanwhile");
  await page.getByRole("button", { name: "Gallery" }).click();
  await page.getByRole("heading", { name: "Gallery" }).waitFor();
  await page.context().setOffline(false);
  await page.reload();
  await waitForCanvas(page);
  expect(getFileNames(await getSavedWorkflow()).one).toBe("meanwhile");
});
