import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import { toCacheParams } from "../../src/core/workflow/node-migrations";
import { fill } from "../../src/nodes/page/fill";
import { getSteps } from "../engine/support";
import { createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { BLUE, createImageFixture, createSvg, decodePixels, expectColor, RED, TWO_COLOR_SVG, WHITE } from "./support";

const fixture = createImageFixture();
const GREEN = [0, 255, 0, 255];
const VIEWPORT_TAG = '<!doctype html><meta name="viewport" content="width=device-width">';

const createSolidSvg = (color, width = 40, height = 20) =>
  createSvg(width, height, `<rect width="${width}" height="${height}" fill="${color}"/>`);
const createPageNode = async (html) => ["input-page", { asset: (await fixture.studio.upload("a.html", html)).asset }];
const runNode = (source, node) => fixture.runToLastNode(buildWorkflowFile({ source, node }, "source > node"));
const getRelativePixel = ({ getPixel, size: [width, height] }, x, y) =>
  getPixel(Math.floor(x * width), Math.floor(y * height));
const decodeFrame = async (bytes, page) => decodePixels(await sharp(bytes, { page }).png().toBuffer());

describe("Mock-up", () => {
  test("a page is laid out at each device's width, on a transparent background of the chosen shape", async () => {
    const page = await createPageNode(
      `${VIEWPORT_TAG}<style>@media (width: 1440px){html{background:red}} @media (width: 390px){html{background:blue}}</style>`,
    );
    const params = { device: "laptop-phone", background: "transparent", aspect: "1:1", scale: 0.5 };
    const result = await runNode(page, ["mockup", params]);
    expect(result.size[0]).toBe(result.size[1]);
    expectColor(getRelativePixel(result, 0.45, 0.5), RED);
    expectColor(getRelativePixel(result, 0.84, 0.55), BLUE);
    expect(result.getPixel(0, 0)[3]).toBe(0);
    // The phone's status bar ends within a row of pixels, which must not be darker than the page.
    const x = Math.floor(0.79 * result.size[0]);
    const column = Array.from({ length: result.size[1] }, (_, y) => result.getPixel(x, y));
    const isBlue = ([red, , blue]) => red < 5 && blue > 250;
    const display = column.slice(column.findIndex(isBlue), column.findLastIndex(isBlue));
    expect(display.length).toBeGreaterThan(300);
    expect(display.filter(([, , blue]) => blue < 250)).toEqual([]);
  });

  test("a page is rendered at double density, and its pixels are not resampled", async () => {
    const stripes = "repeating-linear-gradient(90deg, #000 0 .5px, #fff .5px 1px)";
    const page = await createPageNode(`${VIEWPORT_TAG}<body style="margin:0;height:100vh;background:${stripes}">`);
    const { getPixel } = await runNode(page, ["mockup", { device: "phone", margin: 0 }]);
    expect([400, 401].map((x) => getPixel(x, 800)[0]).sort((a, b) => a - b)).toEqual([0, 255]);
  });

  test("the mock-ups of a run share one screenshot of a screen", async () => {
    const source = await createPageNode('<body style="background:red">');
    const renderSpy = vi.spyOn(fixture.studio.services.renderer, "runInTab");
    const nodes = { source, a: ["mockup", { scale: 0.5 }], b: ["mockup", { scale: 0.5, device: "laptop" }] };
    const result = await fixture.runToLastNode(buildWorkflowFile(nodes, "source > a", "source > b"));
    expectColor(getRelativePixel(result, 0.5, 0.5), RED);
    expect(renderSpy).toHaveBeenCalledOnce();
  });

  test("a tall image shows its top, on the chosen background", async () => {
    const params = { background: "lime", scale: 0.5, address: '<a href="x">&' };
    const result = await fixture.runPipeline(TWO_COLOR_SVG, ["mockup", params]);
    expectColor(getRelativePixel(result, 0.5, 0.8), RED);
    expect([result.getPixel(0, 0), result.flags]).toEqual([GREEN, []]);
  });

  test("an image that loses its sides is flagged, unless all of it is shown", async () => {
    const runWithFit = (fit) =>
      fixture.runPipeline(createSolidSvg("blue"), ["mockup", { device: "phone", scale: 0.5, fit }]);
    expect((await runWithFit("cover")).flags).toEqual([expect.stringMatching(/^Only 25% of the image's width/)]);
    const result = await runWithFit("contain");
    expect(result.flags).toEqual([]);
    const [red, , blue] = result.getPixel(0, 0);
    expect(blue, "the automatic background has the image's hue").toBeGreaterThan(red + 10);
  });
});

describe("Before and after", () => {
  const createHtml = (color) =>
    `<!doctype html><style>#a{background:${color}!important}</style><div id="a" style="height:90vh">`;
  const runComparison = async (html, params = {}) =>
    fixture.runToLastNode(
      buildWorkflowFile({ source: await createPageNode(html), node: ["before-after", params] }, "source > node.page"),
    );
  const getSideColors = (result) => [0.15, 0.65].map((x) => getRelativePixel(result, x, 0.55));

  test("a page without an earlier version is shown beside its wireframe", async () => {
    const result = await runComparison(createHtml("blue"));
    expect([getSideColors(result), result.flags]).toEqual([[WHITE, BLUE], []]);
  });

  test("an earlier version is shown as it is, and is flagged if it looks the same", async () => {
    const [, { asset }] = await createPageNode(`${createHtml("red")}<!-- earlier -->`);
    const result = await runComparison(createHtml("red"), { earlier: asset });
    expect([getSideColors(result), result.flags]).toEqual([[RED, RED], [expect.stringContaining("same first screen")]]);
  });
});

test.each([
  ["white", "#fbf6ec", 1],
  ["white", "#111111", 0],
  ["white", "transparent", 0],
])("a %s logo that is resized onto %s has %i warnings", async (color, background, flagCount) => {
  const logo = createSvg(60, 20, `<path d="M4 4h12v12H4z" fill="teal"/><path d="M24 4h30v12H24z" fill="${color}"/>`);
  const { flags } = await fixture.runPipeline(logo, ["resize", { width: 90, height: 90, fit: "contain", background }]);
  expect(flags).toHaveLength(flagCount);
});

test.each([
  [["resize", { width: 60 }], []],
  [["resize", { width: 120 }], ["40 × 25 px and is enlarged to 120 × 75 px"]],
  [["mockup", { scale: 0.5 }], ["40 × 25 px and is enlarged to 1440 × 900 px"]],
])("a small photo in %j has the warnings %j", async (node, expectedTexts) => {
  const { flags } = await fixture.runPipeline(await createPng("red", 40, 25), node);
  expect(flags).toEqual(expectedTexts.map((text) => expect.stringContaining(text)));
});

test("a shadow follows the alpha channel, falls downward, and fades out within the image", async () => {
  const twoBars = createSvg(300, 300, '<path d="M0 0h60v300H0zM240 0h60v300h-60z" fill="red"/>');
  const { size, getPixel, getAllPixels } = await fixture.runPipeline(twoBars, ["shadow", { colour: "blue" }]);
  expect(size).toEqual([372, 372]);
  expect(getPixel(66, 186)).toEqual(RED);
  expectColor(getPixel(66, 338).slice(0, 3), [0, 0, 255]);
  expect(getPixel(66, 338)[3]).toBeGreaterThan(3 * getPixel(66, 33)[3]);
  expect(getPixel(186, 338)[3]).toBe(0);
  expect(
    Math.max(
      ...getAllPixels()
        .slice(-372)
        .map((pixel) => pixel[3]),
    ),
  ).toBe(0);
});

describe("Animate", () => {
  test("images become looping frames of the first one's size, with fades between them", async () => {
    const images = await fixture.createInputNode(createSolidSvg("red"), createSolidSvg("blue", 20, 20));
    const { bytes } = await runNode(images, ["animate", { format: "gif", hold: 0.5, transition: "fade" }]);
    const { format, pages, loop, delay } = await sharp(bytes).metadata();
    expect([format, pages, loop, delay[0], delay[1], delay[9]]).toEqual(["gif", 18, 0, 500, 40, 500]);
    expectColor((await decodeFrame(bytes, 3)).getPixel(20, 10), [170, 0, 85, 255], 12);
    const { size, getPixel } = await decodeFrame(bytes, 9);
    expect(size).toEqual([40, 20]);
    expectColor(getPixel(20, 10), BLUE);
    expectColor(getPixel(2, 10), WHITE);
  });

  test("a WebP keeps a transparent background, and no frame shows through the next", async () => {
    const images = await fixture.createInputNode(createSolidSvg("red"), createSolidSvg("blue", 20, 20));
    const { bytes } = await runNode(images, ["animate", { background: "transparent" }]);
    const { getPixel } = await decodeFrame(bytes, 1);
    expectColor(getPixel(20, 10), BLUE, 12);
    expect(getPixel(2, 10)[3]).toBe(0);
  });

  test("a page scrolls to its end under its fixed header, and leaves no streaks", async () => {
    const page = await createPageNode(`<!doctype html><style>html{scroll-behavior:smooth}body{margin:0}</style>
      <div style="position:fixed;width:100%;height:160px;background:lime"></div>
      <div style="height:100vh;background:red"></div><div style="height:100vh;background:blue"></div>`);
    const { bytes, size } = await runNode(page, ["animate", { width: 160 }]);
    const { format, pages, delay } = await sharp(bytes).metadata();
    expect([format, delay.reduce((a, b) => a + b), size[0]]).toEqual(["webp", 2 * 1000 + 14 * 40, 160]);
    const [middle, last] = await Promise.all([decodeFrame(bytes, 7), decodeFrame(bytes, pages - 1)]);
    expectColor(getRelativePixel(middle, 0.5, 0.35), RED, 12);
    expectColor(getRelativePixel(middle, 0.5, 0.9), BLUE, 12);
    expectColor(getRelativePixel(last, 0.5, 0.05), GREEN, 12);
    expectColor(getRelativePixel(last, 0.5, 0.35), BLUE, 12);
  });

  test("a scroll starts with the menu that a visitor first sees", async () => {
    const page =
      await createPageNode(`<!doctype html><style>.on{background:red!important}</style><body style="height:1600px">
      <a href="#end" style="position:fixed;inset:0;background:lime"></a>
      <script>addEventListener("scroll", () => scrollY > 400 && document.links[0].classList.add("on"))</script>`);
    const { bytes } = await runNode(page, ["animate", { width: 32, screens: 2 }]);
    expectColor((await decodeFrame(bytes, 0)).getPixel(16, 10), GREEN, 12);
    expectColor((await decodeFrame(bytes, (await sharp(bytes).metadata()).pages - 1)).getPixel(16, 10), RED, 12);
  });

  test.each([
    [34, { transition: "fade" }, /306 frames, and may have at most 300/],
    [110, { width: 1920 }, /110 frames of 1920 × 960 pixels/],
  ])("%i images with %o are refused", async (imageCount, params, expectedMessage) => {
    const [type, { assets }] = await fixture.createInputNode(createSolidSvg("red"));
    const { error } = await runNode([type, { assets: Array(imageCount).fill(assets[0]) }], ["animate", params]);
    expect(error.message).toMatch(expectedMessage);
  });
});

// Other systems draw a missing glyph as a symbol of its Unicode block.
test.runIf(process.platform === "linux")("Fill flags a row with a letter that no font has", async () => {
  const nodes = {
    layout: await createPageNode('<!doctype html><h1 style="font-family:serif">{{title}}</h1>'),
    rows: ["input-list", { items: [{ title: "Ωμέγα" }, { title: "Rare \u{31350}" }] }],
    fan: "fanout",
    fill: "fill",
  };
  const run = await fixture.studio.run(buildWorkflowFile(nodes, "layout > fill", "rows > fan > fill.input"));
  expect(getSteps(run, "fill").map(({ details }) => details.flags ?? [])).toEqual([
    [],
    [expect.stringContaining("has \u{31350}, so boxes")],
  ]);
});

describe("Fill's shrink setting", () => {
  test("leaves the cache key's parameters as they were while it is off", () => {
    expect(JSON.stringify(toCacheParams(fill, fill.params.parse({ width: 100 })))).toBe('{"font":"","width":100}');
  });

  test.each([
    [
      "HTML, where the title pushes the footer out",
      `<!doctype html><body style="margin:0;width:300px;height:130px;font:20px sans-serif">
        <h1 style="margin:0;font:40px/44px sans-serif">{{title}}</h1><footer>{{author}}</footer>`,
    ],
    [
      "an SVG",
      `<!doctype html><svg width="700" height="130" font-family="sans-serif">
        <text y="50" font-size="40">{{title}}</text><text y="110" font-size="20">{{author}}</text></svg>`,
    ],
  ])("shrinks only the text that is too long in %s, and flags one that cannot fit", async (_name, layout) => {
    const titles = ["Short", "A title that is much too long for its box to hold", "On and on ".repeat(40)];
    const nodes = {
      layout: await createPageNode(layout),
      rows: ["input-list", { items: titles.map((title) => ({ title, author: "Staff" })) }],
      fan: "fanout",
      fill: ["fill", { shrink: true }],
    };
    const steps = getSteps(
      await fixture.studio.run(buildWorkflowFile(nodes, "layout > fill", "rows > fan > fill.input")),
      "fill",
    );
    expect(steps.map(({ details }) => Boolean(details.flags?.length))).toEqual([false, false, true]);
    const pages = await Promise.all(steps.map(({ outputs }) => fixture.studio.get(`/assets/${outputs.output.asset}`)));
    const fontSizes = pages.map((html) =>
      [...String(html).matchAll(/font-size: ([\d.]+)px !/g)].map(([, size]) => Number(size)),
    );
    expect(fontSizes.slice(0, 2)).toEqual([[], [expect.toSatisfy((size) => size > 20 && size < 40)]]);
  });
});
