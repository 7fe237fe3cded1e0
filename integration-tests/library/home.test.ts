import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TEMPLATES } from "../../src/templates";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { createLogoWorkflow } from "../support/logo-workflow";
import { startStudio } from "../support/studio";

const EMPTY_WORKFLOW = { nodes: [], edges: [] };

test("without an API key, the home screen can fix the sample page and run a fan-out template", async () => {
  const studio = await startStudio();
  const page = await openPage(studio.url, { viewport: { width: 1280, height: 720 } });
  await expect
    .poll(() => page.locator("main img").evaluateAll((images) => images.filter((img) => img.naturalWidth).length))
    .toBe(TEMPLATES.length);
  await expectAccessible(page);

  await page.getByRole("button", { name: /^Improve my page/ }).click();
  await page.locator(".react-flow").getByRole("button", { name: "Iterate", exact: true }).click();
  const getCards = async () => (await studio.get(`/workflows/${page.url().split("/").at(-1)}/chains`))[0].iterations;
  // The fixer waits for an audit of the page before and after its repairs.
  await expect.poll(getCards, { timeout: 75_000 }).toHaveLength(1);
  const { input_capture, output_capture } = (await studio.get(`/iterations/${(await getCards())[0].id}`)).artifacts;
  expect(input_capture.findings.length).toBeGreaterThan(10);
  expect(output_capture.findings).toEqual([]);
  // Contrast is measured by the audit, and not by a capture.
  const { page_input, page_output } = await studio.get(`/iterations/${(await getCards())[0].id}`);
  const listAuditKinds = async (asset) =>
    (await studio.post(`/assets/${asset}/audit?wait=true`, {})).findings.map(({ kind }) => kind);
  expect(await listAuditKinds(page_input)).toContain("contrast");
  expect(await listAuditKinds(page_output)).toEqual([]);

  await page.goBack();
  await page.getByRole("button", { name: "Try a sample site" }).click();
  await page.getByText("3 pages · 10 files").waitFor();

  await page.goBack();
  await page.getByRole("button", { name: /^Pick a mark/ }).click();
  await page.getByRole("button", { name: /^Run/ }).first().click();
  await page.getByText("mark.svg").first().waitFor();
});

test("workflows are searched, renamed, duplicated, trashed, restored and permanently deleted", async () => {
  const studio = await startStudio();
  for (const name of ["Café menu", "<img src=x onerror=alert(1)> poster"])
    await studio.post("/workflows", { ...EMPTY_WORKFLOW, name });
  const page = await openPage(studio.url);
  const getListedNames = () => page.locator("main li a [title]").allTextContents();
  async function clickMenuAction(name, action) {
    await page.getByRole("button", { name: `Actions for ${name}`, exact: true }).click();
    await page.getByRole("menuitem", { name: action }).click();
  }

  await expect.poll(getListedNames).toEqual(["<img src=x onerror=alert(1)> poster", "Café menu"]);
  await page.getByRole("searchbox").fill("menu cafe");
  await expect.poll(getListedNames).toEqual(["Café menu"]);
  await clickMenuAction("Café menu", "Rename");
  await page.getByRole("textbox", { name: "Name" }).waitFor();
  await page.keyboard.type("Cafe wine menu\n");
  await clickMenuAction("Cafe wine menu", "Duplicate");
  await expect.poll(getListedNames).toEqual(["Cafe wine menu copy", "Cafe wine menu"]);

  await clickMenuAction("Cafe wine menu", "Move to trash");
  await expect.poll(getListedNames).toEqual(["Cafe wine menu copy"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(getListedNames).toHaveLength(2);
  await clickMenuAction("Cafe wine menu", "Move to trash");
  await clickMenuAction("Cafe wine menu copy", "Move to trash");
  await page.getByRole("button", { name: "Trash", exact: true }).click();
  await page.getByRole("button", { name: "Restore Cafe wine menu copy" }).click();
  await expect.poll(getListedNames).toEqual(["Cafe wine menu"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Empty trash" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect.poll(getListedNames).toEqual(["Cafe wine menu copy"]);
  expect(await studio.get("/workflows")).toHaveLength(2);
});

test("a workflow is exported, imported, and restored to an earlier version", async () => {
  const studio = await startStudio();
  const workflow = await studio.post("/workflows", createLogoWorkflow());
  await studio.put(`/workflows/${workflow.id}`, { ...workflow, ...EMPTY_WORKFLOW, name: "Emptied" });
  const page = await openPage(`${studio.url}/w/${workflow.id}`);
  const countRouterNodes = () => page.locator(".react-flow__node[data-id=router]").count();

  await page
    .getByRole("button", { name: /history/i })
    .first()
    .click();
  await page.getByRole("tab", { name: "Versions" }).click();
  await page.getByRole("button", { name: /^Restore/ }).click();
  await expect.poll(countRouterNodes).toBe(1);

  await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: /with its files/ }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("Emptied.burnish.zip");

  await page.goto(studio.url);
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Import" }).click(),
  ]);
  await chooser.setFiles({
    name: "Logo.burnish.zip",
    mimeType: "application/zip",
    buffer: readFileSync(await download.path()),
  });
  await expect.poll(countRouterNodes).toBe(1);
  const importedId = page.url().split("/").at(-1);
  expect(importedId).not.toBe(workflow.id);
  expect(await studio.get(`/workflows/${importedId}/runs`)).toEqual([]);
});

test("a typed goal, and then a pasted page, each create an Iterate node with that goal", async () => {
  const studio = await startStudio();
  const page = await openPage(studio.url, { permissions: ["clipboard-write"] });
  const getOpenWorkflowNodes = async () =>
    page.url().includes("/w/") ? (await studio.get(`/workflows/${page.url().split("/").at(-1)}`)).nodes : [];
  const iterateNode = { type: "iterate", data: { overall_goal: "A calm menu" } };

  await page.getByRole("textbox").fill("A calm menu");
  await page.keyboard.press("Enter");
  await expect.poll(getOpenWorkflowNodes).toMatchObject([iterateNode]);

  await page.goto(studio.url);
  await page.getByRole("textbox").fill("A calm menu");
  await page.evaluate(() => navigator.clipboard.writeText("<!doctype html><h1>Menu</h1>"));
  await page.keyboard.press("ControlOrMeta+V");
  await expect.poll(getOpenWorkflowNodes).toMatchObject([{ type: "input-page" }, iterateNode]);
});
