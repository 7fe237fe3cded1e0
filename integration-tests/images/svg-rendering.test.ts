import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { BLUE, createImageFixture, createSvg, decodePixels, expectColor, RED, WHITE } from "./support";

const fixture = createImageFixture();
const VARIABLE_SVG = createSvg(
  40,
  40,
  '<style>:root{--ink:red}</style><rect width="40" height="40" fill="var(--ink)"/>',
);
const HTML_SVG = createSvg(
  40,
  40,
  '<foreignObject width="40" height="40"><div xmlns="http://www.w3.org/1999/xhtml" style="height:40px;background:conic-gradient(red 0 100%)"/></foreignObject>',
);
const createRootSvg = (attributes, content) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40" ${attributes}>${content}</svg>`);
const createTextSvg = (family) =>
  createSvg(200, 60, `<text y="40" font-size="40" font-family="${family}">Harbor</text>`);

describe.each([
  ["a CSS variable", VARIABLE_SVG],
  ["HTML in a foreignObject", HTML_SVG],
  ["a color in oklch()", createSvg(40, 40, '<rect width="40" height="40" fill="oklch(62.8% 0.2577 29.23)"/>')],
  ["a background on its root", createRootSvg('style="background:red"', "")],
  ["a selector for its root", createRootSvg("", '<style>:root>rect{fill:red}</style><rect width="40" height="40"/>')],
])("an SVG with %s", (_, bytes) => {
  test("has the browser's colors in its thumbnail and as model input", async () => {
    const { asset } = await fixture.studio.upload("art.svg", bytes);
    const thumbnail = await fixture.studio.get(`/assets/${asset}/thumbnail?width=96`);
    expectColor((await decodePixels(thumbnail)).getPixel(20, 20), RED);
    expectColor(
      (await decodePixels((await fixture.studio.services.images.encodeForModel(asset, 64)).bytes)).getPixel(20, 20),
      RED,
    );
  });

  test("has the browser's colors after vector and raster transforms", async () => {
    const { getPixel } = await fixture.runPipeline(
      bytes,
      ["resize", { width: 80, height: 20, fit: "fill" }],
      "invert",
      "convert",
    );
    expectColor(getPixel(75, 10), [0, 255, 255, 255]);
  });
});

test("an SVG that the browser draws is sharp when stretched over a layer's box", async () => {
  const halfFilledSvg = createSvg(4, 4, '<rect width="2" height="4" style="--ink:blue;fill:var(--ink)"/>');
  const { asset } = await fixture.studio.upload("half.svg", halfFilledSvg);
  const png = await fixture.studio.services.images.runOperation(async (openImage) =>
    (await (await openImage(asset)).createPipeline({ width: 400, height: 20 })).png().toBuffer(),
  );
  const { getPixel } = await decodePixels(png);
  expect([getPixel(0, 0), getPixel(199, 19), getPixel(200, 10)[3]]).toEqual([BLUE, BLUE, 0]);
});

test("a script in an SVG does not run", async () => {
  const script = "document.querySelector('rect').setAttribute('fill','blue')";
  const content = `<rect width="40" height="40" fill="red"/><text y="5">a</text><script>${script}</script>`;
  expect((await fixture.runPipeline(createRootSvg(`onload="${script}"`, content), "convert")).getPixel(30, 30)).toEqual(
    RED,
  );
});

test("an image that both renderers render identically keeps its bytes, on which model cache keys depend", async () => {
  const content =
    '<mask id="m"><circle cx="20" cy="20" r="15" fill="#fff"/></mask><rect width="40" height="40" fill="red" mask="url(#m)"/>';
  const { data } = await fixture.runPipeline(createSvg(40, 40, content), "convert");
  expect(data.equals((await decodePixels(createSvg(40, 40, content))).data)).toBe(true);
});

test.each([
  ["flowed text", "<flowRoot><flowPara>Hello</flowPara></flowRoot>", "flowed text"],
  ["a mesh gradient", '<meshgradient id="m"/><rect width="9" height="9" fill="url(#m)"/>', "mesh gradient"],
])("an SVG with %s, which no browser draws, is rejected with the cause", async (_, content, cause) => {
  const { body } = await fixture.studio.call("POST", "/assets?name=art.svg", createSvg(9, 9, content));
  expect(body.error?.message).toContain(cause);
  const asset = await fixture.studio.services.assets.put(createSvg(9, 9, content), "svg");
  const { error } = await fixture.runToLastNode(
    buildWorkflowFile({ stored: ["input-image", { assets: [asset] }], png: "convert" }, "stored > png"),
  );
  expect(error?.message).toContain(cause);
});

test("an empty flowed text box is accepted", async () => {
  const content = '<flowRoot><flowPara> </flowPara></flowRoot><rect width="9" height="9" fill="#fff"/>';
  expect((await fixture.runPipeline(createSvg(9, 9, content), "convert")).getPixel(4, 4)).toEqual(WHITE);
});

describe("live text", () => {
  test("in a missing font fails the step and names the font", async () => {
    const { error } = await fixture.runPipeline(createTextSvg("Harbor Grotesk, sans-serif"), ["pad", {}], "convert");
    expect(error?.message).toContain("“Harbor Grotesk”");
  });

  test("is drawn in the workflow's font, and in the built-in one", async () => {
    const { resolve } = createRequire(import.meta.url);
    const fonts = [];
    // The last face is tried first and has no Latin glyphs.
    for (const subset of ["latin", "cyrillic", "greek"]) {
      const bytes = readFileSync(resolve(`@fontsource-variable/inter/files/inter-${subset}-wght-normal.woff2`));
      fonts.push({
        asset: (await fixture.studio.upload("brand.woff2", bytes)).asset,
        family: "Harbor Grotesk",
        weight: "100 900",
      });
    }
    const nodes = { file: await fixture.createInputNode(createTextSvg("Harbor Grotesk")), png: "convert" };
    const inWorkflowFont = await fixture.runToLastNode({ ...buildWorkflowFile(nodes, "file > png"), fonts });
    const inBuiltInFont = await fixture.runPipeline(createTextSvg("Inter"), "convert");
    const inFallbackFont = await fixture.runPipeline(createTextSvg("sans-serif"), "convert");
    expect((await sharp(inWorkflowFont.bytes).stats()).channels[3].max).toBe(255);
    expect(inWorkflowFont.asset).toBe(inBuiltInFont.asset);
    expect(inWorkflowFont.asset).not.toBe(inFallbackFont.asset);
  });
});
