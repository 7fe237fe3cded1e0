import { writeXlsx } from "hucre";
import { expect, test } from "vitest";
import { createPng } from "../fake-models";
import { openPage } from "../support/browser";
import { getNode, openWorkflow, selectNode } from "../support/canvas";
import { startStudio } from "../support/studio";

async function chooseFile(page, buttonName, name, content) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: buttonName }).click(),
  ]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
}

test("a rejected file creates no workflow, and the typed goal is kept for the next file", async () => {
  const studio = await startStudio();
  const page = await openPage(studio.url, { expectedErrors: /status of 400/ });
  await page.getByRole("textbox").fill("A calm menu");
  await chooseFile(page, "Choose a file", "site.zip", "PK\x03\x04 truncated");
  await page.locator("[data-toast]").getByText("damaged").waitFor();
  expect(await studio.get("/workflows")).toEqual([]);

  await chooseFile(page, "Choose a file", "menu.html", "<h1>Menu</h1>");
  await getNode(page, "iterate").getByText("A calm menu").waitFor();
});

test("a renamed workflow zip opens as the workflow", async () => {
  const studio = await startStudio();
  const { id } = await studio.post("/workflows", await studio.post("/templates/share-cards"));
  const page = await openPage(studio.url);
  await chooseFile(page, "Choose a file", "backup.zip", await studio.get(`/workflows/${id}/export?format=zip`));
  await page.locator(".react-flow__node").first().waitFor();
  expect(await getNode(page, "fill").count()).toBe(1);
});

test("a double click on a template makes one workflow, and added images replace its sample", async () => {
  const studio = await startStudio();
  const page = await openPage(studio.url);
  await page.getByRole("button", { name: /^Logo kit/ }).dblclick();
  await page.getByRole("button", { name: "Open the canvas" }).click();
  const inputNode = page.locator(".react-flow__node").first();
  await inputNode.waitFor();
  const workflows = await studio.get("/workflows");
  expect.soft(workflows).toHaveLength(1);

  const getInputNode = async () =>
    (await studio.get(`/workflows/${workflows[0].id}`)).nodes.find(({ type }) => type === "input-image");
  const getImageNames = async () => (await getInputNode()).data.assets.map(({ name }) => name);
  await selectNode(page, (await getInputNode()).id);
  await chooseFile(page, "Add images…", "a.png", await createPng("red"));
  await expect.poll(getImageNames).toEqual(["a.png"]);
  await chooseFile(page, "Add images…", "b.png", await createPng("blue"));
  await expect.poll(getImageNames).toEqual(["a.png", "b.png"]);
});

test("a workbook becomes a List, whose total row is kept with a warning", async () => {
  const studio = await startStudio();
  const { page, getSavedWorkflow } = await openWorkflow(studio, {
    nodes: [{ id: "rows", type: "input-list" }],
    edges: [],
  });
  const rows = [
    ["name", "price"],
    ["Tea", 3],
    ["Cake", 4],
    ["Total", 7],
  ];
  await selectNode(page, "rows");
  await chooseFile(page, /^Open a/, "prices.xlsx", await writeXlsx({ sheets: [{ name: "Prices", rows }] }));
  await getNode(page, "rows").getByText("looks like a total").waitFor();
  expect((await getSavedWorkflow()).nodes[0].data.items.map(({ name }) => name)).toEqual(["Tea", "Cake", "Total"]);
});
