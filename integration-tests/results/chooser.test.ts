import { expect, test } from "vitest";
import { buildSelectionWorkflow, createModelScript, identifyAsset } from "../engine/selection-support";
import { createListNode } from "../engine/support";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createBrowserFixture, expectText } from "./support";

const fixture = createBrowserFixture();

test("a double click on Choose resolves only one of two waiting items", async () => {
  const rows = createListNode({ names: ["a", "b"] }, { names: ["c", "d"] });
  const nodes = { rows, outer: "fanout", inner: "fanout", pair: "collect", pick: "pick" };
  const { page, getNode, workflow } = await fixture.open(
    buildWorkflowFile(nodes, "rows > outer > inner > pair > pick"),
    {
      run: true,
    },
  );
  await getNode("pick")
    .getByRole("button", { name: /^Choose from/ })
    .click();
  await page.getByRole("button", { name: "Choose 1" }).hover();

  await page.mouse.down();
  await page.mouse.up();
  const nextDialog = page.getByRole("dialog", { name: /item 1/ });
  await nextDialog.getByRole("button", { name: "Choose 1" }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await nextDialog.getByRole("button", { name: "Choose 0" }).click({ timeout: 5000 });
  const getChosenTexts = async () =>
    (await workflow.getNodeResults("pick")).steps.map(({ outputs }) => outputs.output?.text);
  await expect.poll(getChosenTexts).toEqual(["b", "c"]);
});

test("a click on a score overrides the Router with that image, although its list has another order", async () => {
  fixture.fake.setScript(createModelScript());
  const uploadImage = async (red) => fixture.studio.upload(`${red}.png`, await createPng({ r: red, g: 0, b: 0 }));
  const assets = [await uploadImage(10), await uploadImage(25), await uploadImage(85)];
  const nodes = { one: ["input-image", { assets }], two: ["input-image", { assets: assets.toReversed() }] };
  const wires = ["one > judge.images", "two > router.candidates", "judge > router.selection"];
  const file = buildWorkflowFile({ ...nodes, judge: "judge", router: "router" }, ...wires);
  const { getNode, workflow } = await fixture.open(file, { run: true });

  await getNode("judge").getByRole("listitem").first().getByRole("button").click();
  await expectText(getNode("judge"), /You chose 0 over 2/);
  expect(await identifyAsset(fixture.studio, (await workflow.getNodeResults("router")).steps[0].outputs.winner)).toBe(
    "ant",
  );
});

test("after one failed branch no node is marked as changed, and Run offers the retry", async () => {
  fixture.fake.setScript(createModelScript(new Set(["fox"])));
  const { page, runButton } = await fixture.open(buildSelectionWorkflow(["ant", "bee", "fox"]), { run: true });
  await expectText(runButton, /3 calls/);
  expect(await page.getByText("changed", { exact: true }).count()).toBe(0);
});
