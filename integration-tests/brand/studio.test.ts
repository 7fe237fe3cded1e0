import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getButton } from "../cards/support";
import { getFrame, getStyle, openEditor, SITE_FILES, selectElement } from "../page-editor/support";
import { createBrowserFixture } from "../results/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { buildWorkflowFile } from "../support/build-workflow";
import { waitForCanvas } from "../support/canvas";
import { createKit, createOpticalFont, DESIGN_MD, editKit, LOGO_SVG, setWorkflowKit } from "./support";

const fixture = createBrowserFixture();
const findKit = async (name) => (await fixture.studio.get("/brand-kits")).find(({ kit }) => kit.name === name);
const getMenuItem = (page, name) => page.getByRole("menuitem", { name });

async function chooseFile(page, control, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), control.click()]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
}

test("a kit is imported, edited and exported, survives Esc and a conflict, and returns after Delete", async () => {
  const page = await openPage(fixture.studio.url, { expectedErrors: /409/ });
  await getButton(page, "New kit").click();
  await chooseFile(page, getMenuItem(page, "From DESIGN.md"), "DESIGN.md", DESIGN_MD);
  await getButton(page, "Remove Rust").dblclick();
  await page.getByLabel("Colour 1 value").fill("123456");
  await chooseFile(page, getButton(page, "Add font files…"), "q.ttf", await createOpticalFont());
  await chooseFile(page, getButton(page, "Add logos…"), "mark.svg", LOGO_SVG);
  await page.getByLabel("Remove the file Q").waitFor();
  await page.getByLabel("Logo 1 name").waitFor();
  await page.getByLabel("Voice").fill("Warm.");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await getButton(page, "Undo").click();
  await getButton(page, "Export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), getMenuItem(page, "CSS variables").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain("--color-sea: #123456;");
  await getButton(page, "Save kit").click();
  await page.getByRole("button", { name: /^Lowtide/ }).click();
  const { id, kit } = await findKit("Lowtide");
  expect(kit).toMatchObject({ fonts: [{ family: "Q", files: [{}] }], logos: [{ name: "mark" }], voice: "Warm." });

  await page.getByLabel("Voice").fill("Mine.");
  await editKit(fixture.studio, id, { voice: "Theirs." });
  await getButton(page, "Save kit").click();
  await getButton(page, "Save as a new kit").click();
  await getButton(page, "Actions for the kit Lowtide copy").click();
  await getMenuItem(page, "Delete").click();
  await getButton(page, "Undo").click();
  await getButton(page, "Actions for the kit Lowtide copy").waitFor();
  expect([(await findKit("Lowtide")).kit.voice, (await findKit("Lowtide copy")).kit.voice]).toEqual([
    "Theirs.",
    "Mine.",
  ]);
});

test("a kit made by hand in a workflow fills a node's pickers, and its logo goes on the canvas", async () => {
  const { page, selectNode, getSavedParams, workflow } = await fixture.open(
    buildWorkflowFile({ title: ["typeset", { text: "Quay" }] }, ""),
  );
  await getButton(page, "New kit").click();
  await getMenuItem(page, "By hand").click();
  await getButton(page, "Add a colour").click();
  await page.getByLabel("Colour 1 name").fill("Moss");
  await page.getByLabel("Colour 1 value").fill("#446633");
  await chooseFile(page, getButton(page, "Add font files…"), "q.ttf", await createOpticalFont());
  await page.getByLabel("Font 1 family").waitFor();
  const heldUpload = new Promise((resolve) => page.route("**/assets?*", resolve, { times: 1 }));
  await chooseFile(page, getButton(page, "Add logos…"), "mark.svg", LOGO_SVG);
  expect(await getButton(page, "Uploading…").isDisabled()).toBe(true);
  await (await heldUpload).continue();
  await getButton(page, "Save kit").dblclick();
  await getButton(page, "Add mark to the canvas").click();

  expect((await fixture.studio.get("/brand-kits")).filter(({ kit }) => kit.name === "New brand")).toHaveLength(1);

  await selectNode("title");
  await page.getByLabel("Font", { exact: true }).selectOption({ label: "Q · brand" });
  await page
    .getByRole("button", { name: /^Brand colours/ })
    .first()
    .click();
  await getButton(page, "Moss · #446633").click();
  await expect.poll(async () => Object.values(await getSavedParams("title"))).toEqual(["Quay", "Q", "#446633"]);
  expect((await workflow.run()).steps.map(({ nodeId, error }) => [nodeId, error]).sort()).toEqual([
    ["logo", undefined],
    ["title", undefined],
  ]);
});

test("a node that is pasted into a workflow without its kit brings the kit's font, and Ask lists that font", async () => {
  const { studio, fake } = fixture;
  const { type: _, ...font } = await studio.upload("q.ttf", await createOpticalFont());
  const fonts = ["Quayside", "Unused"].map((family) => ({ family, files: [font] }));
  const { id } = await createKit(studio, { name: "Paste", fonts });
  const file = buildWorkflowFile({ title: ["typeset", { text: "A", font: "Quayside" }] }, "");
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page, selectNode, workflow } = await fixture.open({ ...file, context: { brand: id } }, { permissions });
  await selectNode("title");
  await page.locator("option", { hasText: "Quayside · brand" }).waitFor({ state: "attached" });
  await page.keyboard.press("ControlOrMeta+c");
  await page.keyboard.press("ControlOrMeta+v");
  await expect.poll(async () => (await studio.get(workflow.url)).nodes).toHaveLength(2);
  const source = await studio.get(workflow.url);
  expect(source.fonts).toEqual([]);

  const target = await fixture.create(buildWorkflowFile({ note: ["input-text", { text: "A" }] }, ""));
  await page.goto(`${studio.url}/w/${target.id}`);
  await waitForCanvas(page);
  await page.keyboard.press("ControlOrMeta+v");
  await expect.poll(async () => (await studio.get(target.url)).fonts).toMatchObject([{ family: "Quayside" }]);
  expect((await target.run()).status).toBe("done");

  fake.setScript(() => ({ json: { reply: "Done." } }));
  const { id: _id, revision: _revision, ...document } = source;
  await studio.post("/assistant", { request: "Add a caption", workflow: document });
  expect(fake.calls.at(-1).text).toContain('"fonts":["Quayside","Unused"]');
});

test("a form's color field offers the kit", async () => {
  const { id } = await createKit(fixture.studio, { name: "Form" });
  const workflow = await fixture.create({
    ...buildWorkflowFile({ title: ["typeset", { text: "Quay" }] }, ""),
    context: { brand: id },
    inputs: [{ name: "ink", label: "Ink", nodeId: "title", field: "colour" }],
  });
  const page = await openPage(`${fixture.studio.url}/w/${workflow.id}/form`);
  await page.getByRole("button", { name: /^Brand colours/ }).click();
  await getButton(page, "Rust · #b5451b").click();
  expect(await page.getByLabel("Ink", { exact: true }).inputValue()).toBe("#b5451b");
});

test("the page editor names brand colors, and one click replaces an off-brand font or color", async () => {
  const { studio } = fixture;
  const { page, chain, readFile, getChain } = await openEditor(studio, SITE_FILES);
  const { type: _, ...font } = await studio.upload("q.ttf", await createOpticalFont());
  const colors = [
    { name: "Rust", value: "#b5451b" },
    { name: "Sea", value: "#225055" },
  ];
  const { id } = await createKit(studio, { name: "Quay", colors, fonts: [{ family: "Q", files: [font] }] });
  await setWorkflowKit(studio, chain.workflowId, id);
  await selectElement(page, ".button >> nth=0");
  await page.getByRole("button", { name: /Rust brand/ }).waitFor();
  await page.locator("optgroup[label=Brand] option", { hasText: "Q" }).waitFor({ state: "attached" });

  await page.getByRole("tab", { name: /^Problems/ }).click();
  const getRow = (text) =>
    page
      .getByRole("listitem")
      .filter({ hasText: text })
      .getByRole("button", { name: /^Replace/ });
  await getRow("Georgia").click();
  await page.getByRole("heading", { level: 1, name: "Card 1" }).waitFor();
  await getRow("#1f4a4d").click();
  await page.getByRole("heading", { level: 1, name: "Card 2" }).waitFor();
  await expect.poll(() => getStyle(getFrame(page).locator("h1"), "color")).toBe("rgb(34, 80, 85)");
  const card = await studio.get(`/iterations/${(await getChain()).iterations.at(-1).id}`);
  const css = await readFile(card.page_output, "css/site.css");
  expect(css).toMatch(/@font-face \{ font-family: "Q".*18px\/1.5 "Q", serif/s);

  await editKit(studio, id, { colors: [{ name: "Clay", value: "#c05020" }] });
  await getRow("#b5451b").waitFor();
  await page.getByRole("tab", { name: "Theme" }).click();
  await getButton(page, "Make a brand kit from this theme…").click();
  await expect
    .poll(() => page.getByLabel(/^Colour \d+ name/).evaluateAll((inputs) => inputs.map(({ value }) => value)))
    .toContain("Rust");
});
