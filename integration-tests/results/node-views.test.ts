import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { nodeRegistry } from "../../src/nodes";
import { createCopiesNode, createListNode, createWriteNode } from "../engine/support";
import { createJudgeReply, createPng } from "../fake-models";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { dropFiles } from "../support/canvas";
import { createTempDirectory } from "../support/studio";
import { createBrowserFixture, expectText, getAssetId } from "./support";

const fixture = createBrowserFixture();
const generateNode = ["generate-image", { prompt: "A cup" }];

test("nested fan-outs are outlined and counted, and a Router shows the top two", async () => {
  fixture.fake.setScript(({ kind }) => (kind === "vision" ? createJudgeReply([40, 90, 70]) : undefined));
  const routerNode = ["router", { selectionProperty: "ranking", outputCount: 2 }];
  const nodes = {
    ideas: createListNode("a", "b"),
    outer: "fanout",
    inner: createCopiesNode(3),
    draw: generateNode,
    all: "collect",
    judge: "judge",
    top: routerNode,
  };
  const { page, getNode, runButton, workflow } = await fixture.open(
    buildWorkflowFile(nodes, "ideas > outer > inner > draw > all > judge > top", "all > top"),
  );
  await expectText(runButton, /8 calls/);
  await runButton.click();

  await expectText(runButton, /up to date/);
  await expectText(getNode("all"), /6 \/ 6/);
  expect(await page.locator("[data-region]").allInnerTexts()).toEqual(["2 branches at once", "6 branches at once"]);
  const { items } = (await workflow.getNodeResults("all")).steps[0].outputs.output;
  const displayedAssetIds = await getNode("top")
    .locator("img")
    .evaluateAll((images) => images.map(({ src }) => /assets\/([^/]+)/.exec(src)[1]));
  expect(displayedAssetIds).toEqual([items[1].asset, items[2].asset]);
  await expectAccessible(page);
});

test("numbered branches are outlined, Collect continues with the first successful branch, and a Router picks by value", async () => {
  fixture.fake.setScript(({ kind }) => (kind === "text" ? { json: { name: "fox" } } : undefined));
  const releaseCalls = fixture.fake.holdReplies(({ text }) => text.includes("owl"));
  const { page, getNode, runButton } = await fixture.open(
    buildWorkflowFile(
      {
        names: createListNode("owl", "fox"),
        fan: "fanout",
        owl: generateNode,
        fox: generateNode,
        first: ["collect", { waitMode: "available" }],
        ask: createWriteNode("Which?", { outputSchema: { name: "string" } }),
        router: ["router", { selectionType: "value", selectionProperty: "name" }],
      },
      "names > fan",
      "fan.out[0] > owl > first.in[0]",
      "fan.out[1] > fox > first.in[1] > router",
      "ask > router",
    ),
  );
  await runButton.click();

  await expectText(getNode("router"), /winner 1/);
  await expectText(getNode("first"), /1 \/ 2\s+first 1/);
  expect(await getAssetId(getNode("router"))).toBe(await getAssetId(getNode("fox")));
  await expectText(page.locator("[data-region=fan]"), /2 branches/);
  releaseCalls();
  await expectText(runButton, /up to date/);
});

test("a Loop shows its rounds and the best round, and resumes after a restart without repeating completed calls", async () => {
  const scores = [50, 80, 60, 70];
  let judgeCallCount = 0;
  fixture.fake.setScript(({ kind }) => (kind === "vision" ? createJudgeReply([scores[judgeCallCount++]]) : undefined));
  fixture.fake.holdReplies(({ index }) => index === 3);
  const template = await fixture.studio.post("/templates/refine-until");
  const { page, getNode, runButton, workflow } = await fixture.open(template, {
    expectedErrors: /ERR_(CONNECTION|INCOMPLETE|EMPTY)/,
  });
  await runButton.click();
  await fixture.fake.waitForCalls(4);
  await fixture.studio.restart();
  await expectText(page.getByRole("region", { name: "Last run" }), /interrupted/i);
  await expectText(runButton, /6 calls/);
  await expect
    .poll(() =>
      getNode("improve")
        .locator("img")
        .evaluate((image) => image.naturalWidth),
    )
    .toBeGreaterThan(0);

  await runButton.click();
  await expectText(getNode("save"), /poster\.png/);
  await expectText(getNode("loop"), /4 \/ 4/);
  expect(await getAssetId(getNode("until"))).toBe(
    (await workflow.getNodeResults("improve")).steps[1].outputs.output.asset,
  );
  // One draft, two calls for each of four rounds, and the one call that the restart interrupted.
  expect(fixture.fake.calls).toHaveLength(10);
  await expectAccessible(page);
});

test("every format can be dropped, and every local transform shows its result without a run", async () => {
  const png = await sharp(await createPng("teal", 32))
    .extend({ top: 16, left: 16, background: "gold" })
    .png()
    .toBuffer();
  const { asset } = await fixture.studio.upload("tile.png", png);
  const transformTypes = [...nodeRegistry.values()]
    .filter((definition) => definition.family === "transform" && !definition.getPlannedCalls)
    .map(({ type }) => type);
  const paramsByType = { caption: { text: "Привет" } };
  const getWires = (type) =>
    ({ "contact-sheet": [`both > ${type}`], composite: [`one > ${type}.image`, `one > ${type}.layers`] })[type];
  const { page, getNode, workflow } = await fixture.open(
    buildWorkflowFile(
      {
        one: ["input-image", { assets: [asset] }],
        both: ["input-image", { assets: [asset, asset] }],
        ...Object.fromEntries(transformTypes.map((type) => [type, [type, paramsByType[type]]])),
      },
      ...transformTypes.flatMap((type) => getWires(type) ?? `one > ${type}`),
    ),
  );
  const hasLoadedImage = (locator) =>
    locator.locator("img").evaluateAll((images) => images.some((image) => image.naturalWidth > 0));
  await page.keyboard.press("Shift+Digit1");
  for (const type of transformTypes)
    await expect.poll(() => hasLoadedImage(getNode(type)), { message: type }).toBe(true);

  const directory = createTempDirectory();
  const files = { heic: readFileSync("integration-tests/images/display-p3.heic") };
  for (const format of ["jpeg", "webp", "avif", "gif", "tiff"])
    files[format] = await sharp(png).toFormat(format).toBuffer();
  for (const [format, bytes] of Object.entries(files)) writeFileSync(join(directory, `photo.${format}`), bytes);
  await dropFiles(
    page,
    Object.keys(files).map((format) => join(directory, `photo.${format}`)),
    { x: 150, y: 150 },
  );
  await expect
    .poll(async () => (await workflow.getNodeResults("image"))?.steps[0]?.outputs.output.items)
    .toHaveLength(6);
  await expect.poll(() => hasLoadedImage(getNode("image"))).toBe(true);
});
