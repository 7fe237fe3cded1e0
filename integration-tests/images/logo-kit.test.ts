import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { createImageFixture, createSvg, decodePixels, expectColor, RED, WHITE } from "./support";

const fixture = createImageFixture();
const NAVY = [16, 32, 64, 255];
const MONO_COLOR = [17, 17, 17, 255];
const WHITE_BACKGROUND = '<rect width="200" height="200" fill="#fff"/>';
const CROSS = "M90 50h20v40h40v20h-40v40H90v-40H50V90h40z";
const BADGE = `<circle cx="100" cy="100" r="90" fill="#102040"/><path d="${CROSS}" fill="#fff"/>`;
const GRADIENT =
  '<linearGradient id="g"><stop stop-color="#f40"/><stop offset="1" stop-color="#40f"/></linearGradient><circle cx="100" cy="100" r="90" fill="url(#g)"/>';
/** A wordmark whose two letters touch every edge and the top left corner. */
const WORDMARK = '<path d="M0 0h30v70h50v30H0zM110 0h90v30h-30v70h-30V30h-30z" fill="#102040"/>';
const PREPARATION_NODE_IDS = ["logo", "clear", "trim", "vector"];
const SAVE_NODE_IDS = { logo: "saveLogo", mono: "saveMono", reversed: "saveReversed" };
const toPng = (bytes) => sharp(bytes).png().toBuffer();

/**
 * Runs only the template nodes that produce `variants`, because each further branch is slow. Each returned variant has
 * `samplePixel(x, y)`, where `x` and `y` are from 0 to 1.
 */
async function runLogoKit(variants, bytes) {
  const { studio } = fixture;
  const template = JSON.parse(readFileSync("src/templates/logo-kit/workflow.json", "utf8"));
  template.nodes[0].data.assets = [(await studio.upload("logo", bytes)).asset];
  const nodeIds = [...PREPARATION_NODE_IDS, ...variants, ...variants.map((variant) => SAVE_NODE_IDS[variant])];
  const { steps } = await studio.run({
    nodes: template.nodes.filter(({ id }) => nodeIds.includes(id)),
    edges: template.edges.filter(({ target }) => nodeIds.includes(target)),
  });
  const readLogo = async (nodeId) => {
    const [{ path }] = steps.find((step) => step.nodeId === nodeId).details.files;
    const content = readFileSync(join(studio.dir, path));
    const { size, getPixel } = await decodePixels(content);
    const samplePixel = (x, y) => getPixel(Math.floor(x * size[0]), Math.floor(y * size[1]));
    return { name: basename(path), markup: String(content), size, samplePixel };
  };
  const logos = {};
  for (const variant of variants) logos[variant] = await readLogo(SAVE_NODE_IDS[variant]);
  return logos;
}

test.each([
  ["an SVG", () => createSvg(200, 100, WORDMARK)],
  ["a transparent PNG", () => toPng(createSvg(200, 100, WORDMARK))],
  ["a PNG on white", () => toPng(createSvg(200, 100, WHITE_BACKGROUND + WORDMARK))],
])("a tightly cropped wordmark is not clipped as %s", async (_, createFile) => {
  const { logo } = await runLogoKit(["logo"], await createFile());
  expect(logo.size).toEqual([200, 100]);
  expectColor(logo.samplePixel(0.05, 0.5), NAVY);
  expect(logo.samplePixel(0.45, 0.4)[3]).toBe(0);
});

describe.each([
  ["an SVG", () => createSvg(200, 200, BADGE)],
  ["an SVG on white", () => createSvg(200, 200, WHITE_BACKGROUND + BADGE)],
  ["a transparent PNG", () => toPng(createSvg(200, 200, BADGE))],
  ["a PNG on white", () => toPng(createSvg(200, 200, WHITE_BACKGROUND + BADGE))],
])("a badge as %s", (_, createFile) => {
  test("keeps its white detail, which mono and reversed knock out", async () => {
    const { logo, mono, reversed } = await runLogoKit(["logo", "mono", "reversed"], await createFile());
    expect([logo.name, mono.name, reversed.name]).toEqual(["logo.svg", "logo-mono.svg", "logo-reversed.svg"]);
    expect([logo.samplePixel(0.5, 0.5), logo.samplePixel(0.02, 0.02)[3]]).toEqual([WHITE, 0]);
    expect([mono.samplePixel(0.5, 0.5)[3], mono.samplePixel(0.3, 0.3)]).toEqual([0, MONO_COLOR]);
    expect([reversed.samplePixel(0.5, 0.5)[3], reversed.samplePixel(0.3, 0.3)]).toEqual([0, WHITE]);
  });
});

test("the counter of a letter on white becomes transparent", async () => {
  const letter = '<circle cx="100" cy="100" r="60" fill="none" stroke="#102040" stroke-width="40"/>';
  const { logo } = await runLogoKit(["logo"], await toPng(createSvg(200, 200, WHITE_BACKGROUND + letter)));
  expect(logo.samplePixel(0.5, 0.5)[3]).toBe(0);
});

test("a full-bleed tile is part of the logo", async () => {
  const { logo, mono } = await runLogoKit(
    ["logo", "mono"],
    createSvg(200, 200, `<rect width="200" height="200" fill="red"/><path d="${CROSS}" fill="#fff"/>`),
  );
  expect([logo.size, logo.samplePixel(0.05, 0.05)]).toEqual([[200, 200], RED]);
  expect([mono.samplePixel(0.05, 0.05), mono.samplePixel(0.5, 0.5)[3]]).toEqual([MONO_COLOR, 0]);
});

test("an SVG on white keeps its own curves and gradient in every version", async () => {
  const { logo, mono } = await runLogoKit(
    ["logo", "mono"],
    createSvg(200, 200, `${WHITE_BACKGROUND}${GRADIENT}<path d="${CROSS}" fill="#fff"/>`),
  );
  expect(logo.markup).toContain('<stop stop-color="#f40"/>');
  expect(mono.markup).toContain(CROSS);
  expect([mono.samplePixel(0.5, 0.5)[3], mono.samplePixel(0.1, 0.5), mono.samplePixel(0.9, 0.5)]).toEqual([
    0,
    MONO_COLOR,
    MONO_COLOR,
  ]);
});

test("a raster gradient has no banding", async () => {
  const { logo, mono } = await runLogoKit(
    ["logo", "mono"],
    await toPng(createSvg(200, 200, WHITE_BACKGROUND + GRADIENT)),
  );
  const redValues = Array.from({ length: 80 }, (_, index) => logo.samplePixel(0.1 + index / 100, 0.5)[0]);
  expect(new Set(redValues).size).toBeGreaterThan(70);
  expect(mono.samplePixel(0.5, 0.5)).toEqual(MONO_COLOR);
});

test("white letters beside a badge stay in mono while the badge's white detail is knocked out", async () => {
  const { mono } = await runLogoKit(
    ["mono"],
    createSvg(400, 200, `${BADGE}<path d="M250 10h140v180H250z" fill="#fff"/>`),
  );
  expect([mono.name, mono.samplePixel(0.24, 0.5)[3], mono.samplePixel(0.8, 0.5)]).toEqual([
    "logo-mono.svg",
    0,
    MONO_COLOR,
  ]);
});

test("an SVG with a mask stays a vector in mono", async () => {
  const content =
    '<mask id="m"><circle cx="100" cy="100" r="90" fill="#fff"/></mask><path d="M0 0h200v80H0zM0 120h200v80H0z" fill="#102040" mask="url(#m)"/>';
  const { mono } = await runLogoKit(["mono"], createSvg(200, 200, content));
  expect([mono.name, mono.samplePixel(0.5, 0.2), mono.samplePixel(0.5, 0.5)[3]]).toEqual([
    "logo-mono.svg",
    MONO_COLOR,
    0,
  ]);
});

test("an SVG with a gradient in HTML, as Figma exports an angular one, has a mono version", async () => {
  const html = '<div xmlns="http://www.w3.org/1999/xhtml" style="height:40px;background:conic-gradient(red,blue)"/>';
  const { markup } = (
    await runLogoKit(["mono"], createSvg(40, 40, `<foreignObject width="40" height="40">${html}</foreignObject>`))
  ).mono;
  expect((await fixture.runPipeline(Buffer.from(markup), "convert")).getPixel(10, 10)).toEqual(MONO_COLOR);
});

test("Color to transparent and Trim do not treat a foreground corner pixel as the background", async () => {
  const pngOnWhite = await toPng(createSvg(240, 140, `<rect width="240" height="140" fill="#fff"/>${WORDMARK}`));
  const transparentResult = await fixture.runPipeline(pngOnWhite, "colour-to-transparent");
  expect([transparentResult.getPixel(5, 5), transparentResult.getPixel(230, 130)[3]]).toEqual([NAVY, 0]);
  expect((await fixture.runPipeline(pngOnWhite, "trim")).size).toEqual([200, 100]);
});

test("the trace of a small logo has no nicks in its diagonal edges", async () => {
  const svg = createSvg(656, 452, '<path d="M10 20L328 290L646 20V440H10z" fill="#102040"/>');
  const { logo } = await runLogoKit(["logo"], await toPng(svg));
  // Each nick takes several curves. With them, this outline has over 350.
  expect(logo.markup.split("C").length).toBeLessThan(180);
});
