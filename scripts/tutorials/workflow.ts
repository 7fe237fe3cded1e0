import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import type { Locator, Page } from "playwright";
import type { Run, RunSummary } from "../../src/core/workflow/run";
import { downloadFile, getButton, saveScreenshot } from "./studio";

const CLASS_NAMES = ["First throw", "Six evenings", "Open studio"];

/** Presses `shortcut`, and chooses the node type `label` in the search that opens. */
async function addNode(page: Page, shortcut: string, label: string): Promise<void> {
  await page.keyboard.press(shortcut);
  const search = page.getByRole("dialog").getByRole("combobox");
  await search.fill(label);
  await search.press("Enter");
  await search.waitFor({ state: "detached" });
}

function selectNode(page: Page, title: string): Promise<void> {
  return page.locator(".react-flow__node").getByText(title, { exact: true }).first().click();
}

async function addRow(page: Page, text: string): Promise<void> {
  await page
    .getByLabel(/, new row$/)
    .last()
    .fill(text);
  await page.keyboard.press("Enter");
}

async function runUntilSaved(page: Page, fileName: string): Promise<void> {
  await page.getByRole("button", { name: /^Run/ }).first().click();
  await page.getByText(fileName).first().waitFor();
}

async function fetchLatestRun(page: Page): Promise<Run> {
  const { origin, pathname } = new URL(page.url());
  const fetchJson = async <Body>(path: string): Promise<Body> =>
    (await page.request.get(`${origin}/api${path}`)).json();
  const [summary] = await fetchJson<RunSummary[]>(`/workflows/${pathname.split("/")[2]}/runs`);
  return fetchJson<Run>(`/runs/${summary?.id}?wait=true`);
}

/** Performs the steps of docs/guide/tutorial-workflow.md, and asserts the results that it describes. */
export async function followWorkflowTutorial(page: Page): Promise<void> {
  const getSetting = (label: string): Locator =>
    page.getByRole("complementary", { name: "Inspector" }).getByLabel(label, { exact: true });

  await getButton(page, "New workflow").click();
  await page.getByText("Start with anything").waitFor();
  await addNode(page, "a", "List");
  for (const name of CLASS_NAMES) await addRow(page, name);

  await selectNode(page, "List");
  await addNode(page, "Shift+A", "Shapes");
  await getSetting("Style").selectOption({ label: "Waves" });
  await selectNode(page, "Shapes");
  await page.keyboard.press("Shift+1");
  await page.getByText("3 items · 1024 × 1024").waitFor();
  await saveScreenshot(page, "workflow-fanout");

  await addNode(page, "Shift+A", "Caption");
  await getSetting("Text").fill("{{fanout.each}}");
  await selectNode(page, "Caption");
  await addNode(page, "Shift+A", "Save");
  await getSetting("File name").fill("{{fanout.each}}");
  await runUntilSaved(page, "Open studio.svg");
  await page.keyboard.press("Shift+1");
  await selectNode(page, "Caption");
  await saveScreenshot(page, "workflow-run");

  await selectNode(page, "List");
  await page.getByRole("button", { name: "Show in the form", description: "Items" }).click();
  await getButton(page.locator("header"), "Form").click();
  await page.getByText("Open the canvas").waitFor();
  await addRow(page, "Glaze night");
  await runUntilSaved(page, "Glaze night.svg");
  await saveScreenshot(page, "workflow-form");
  const { steps } = await fetchLatestRun(page);
  assert.deepEqual(
    steps.filter(({ nodeId, cached }) => nodeId === "shapes" && !cached).map(({ path }) => path),
    [[3]],
  );

  const files = unzipSync(readFileSync(await downloadFile(page.getByText("Download all"))));
  assert.deepEqual(Object.keys(files).sort(), [...CLASS_NAMES, "Glaze night"].map((name) => `${name}.svg`).sort());
}
