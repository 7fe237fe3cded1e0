import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import sharp from "sharp";
import { expect, test } from "vitest";
import { woff2Decode, woffEncode } from "woff-lib";
import { shapeLine, toRuns } from "../../server/images/text/shape";
import { chooseTypeface } from "../../server/images/text/typeface";
import { buildWorkflowFile } from "../support/build-workflow";
import { createImageFixture, createSvg, WHITE } from "./support";

const fixture = createImageFixture();
const readInterFont = (variant) =>
  readFileSync(createRequire(import.meta.url).resolve(`@fontsource-variable/inter/files/inter-${variant}.woff2`));
const renderText = (data, fonts = []) =>
  fixture.runToLastNode({ ...buildWorkflowFile({ words: ["typeset", { size: 40, ...data }] }), fonts });
const sumAlpha = ({ getAllPixels }) => getAllPixels().reduce((sum, [, , , alpha]) => sum + alpha, 0);

/** Uploads an Inter `variant` and returns it as a workflow font of the family "Brand". */
async function uploadBrandFont(variant, overrides = {}) {
  const { asset } = await fixture.studio.upload("brand.woff2", readInterFont(variant));
  return { asset, family: "Brand", weight: "400", ...overrides };
}

test("a font is identified by its content in every container format", async () => {
  const ttf = await woff2Decode(readInterFont("greek-wght-italic"));
  for (const [extension, bytes] of Object.entries({
    woff2: readInterFont("greek-wght-italic"),
    woff: await woffEncode(ttf),
    ttf,
  })) {
    const font = await fixture.studio.upload("download", bytes);
    expect(font).toMatchObject({
      type: "font",
      family: expect.stringContaining("Inter"),
      weight: "100 900",
      style: "italic",
    });
    expect(font.asset.slice(65)).toBe(extension);
    const truncatedResponse = await fixture.studio.call(
      "POST",
      "/assets?name=cut",
      Buffer.from(bytes).subarray(0, bytes.length - 200),
    );
    expect(truncatedResponse.body.error.message).toContain("cut short");
  }
  expect((await fixture.studio.call("POST", "/assets?name=a.otf", Buffer.from("404"))).body.error.message).toContain(
    "is not a font",
  );
});

test("the built-in font renders Latin, Greek and Cyrillic in any weight, as outlines", async () => {
  const text = "<script>Łódź & Ελλάδα, Київ";
  const [regularText, boldText] = [await renderText({ text }), await renderText({ text, weight: 800 })];
  expect(sumAlpha(boldText)).toBeGreaterThan(sumAlpha(regularText) * 1.4);
  expect(String(regularText.bytes).match(/<\w+/g)).toEqual(["<svg", "<path"]);
});

test("text uses the requested workflow font", async () => {
  const brandText = await renderText({ text: "Fjord", font: "brand" }, [await uploadBrandFont("latin-wght-italic")]);
  expect(brandText.asset).toBe((await renderText({ text: "Fjord", italic: true })).asset);
  expect(brandText.asset).not.toBe((await renderText({ text: "Fjord" })).asset);
});

test("a missing font, weight, italic or character is an error that names it", async () => {
  const fonts = [await uploadBrandFont("latin-wght-normal")];
  const getErrorMessage = async (data) =>
    (await renderText({ text: "Hi", font: "Brand", ...data }, fonts)).error?.message;
  expect(await getErrorMessage({ font: "Futura" })).toMatch(/“Futura” is not in this workflow.*Inter, Brand/);
  expect(await getErrorMessage({ weight: 700 })).toContain("no weight 700");
  expect(await getErrorMessage({ italic: true })).toContain("no italic");
  expect(await getErrorMessage({ text: "Hi Ж" })).toContain("Brand has no “Ж”");
  expect(await getErrorMessage({ text: "Hi Ж", fallback: "Inter" })).toBeUndefined();
});

test("text wraps between words, and keeps explicit line breaks", async () => {
  const wrappedText = await renderText({ text: "quiet mornings here", width: 300 });
  expect(wrappedText.asset).toBe((await renderText({ text: "quiet mornings\r\nhere" })).asset);
  expect((await renderText({ text: "m".repeat(40), width: 300 })).size[0]).toBeLessThanOrEqual(320);
});

test("a right-to-left run is reversed, except for the numbers in it", async () => {
  const typeface = await chooseTypeface(fixture.studio.services.assets, [], {});
  const getGlyphIds = (text, levels) =>
    shapeLine(text, toRuns(text, Uint8Array.from(levels), typeface), 0, text.length, 0).glyphs.map(({ id }) => id);
  expect(getGlyphIds("abc12de", [0, 1, 1, 2, 2, 1, 0])).toEqual(getGlyphIds("ad12cbe", []));
});

test("a caption shrinks to fit and uses a contrasting color; with a fixed size it flags overflow", async () => {
  const darkPng = await sharp(createSvg(200, 100, '<rect width="200" height="100" fill="#012"/>'))
    .png()
    .toBuffer();
  const text = "A long caption that goes on. ".repeat(8);
  const fittedCaption = await fixture.runPipeline(darkPng, ["caption", { text, weight: 900 }]);
  expect(fittedCaption.flags).toEqual([]);
  expect(fittedCaption.getAllPixels()).toContainEqual(WHITE);
  expect(fittedCaption.getAllPixels().slice(0, 200 * 4)).not.toContainEqual(WHITE);
  expect((await fixture.runPipeline(darkPng, ["caption", { text, size: 30 }])).flags[0]).toContain("overflows");
});
