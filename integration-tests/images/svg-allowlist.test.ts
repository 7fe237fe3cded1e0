import { expect, test } from "vitest";
import { rasterizeWithLibrsvg } from "../../server/images/rasterize";
import { parseSvg, toMarkup } from "../../server/images/svg";
import { isPlainSvg } from "../../server/images/svg-features";
import { getFieldHints } from "../../src/core/workflow/fields";
import { shapes } from "../../src/nodes/generator";
import { buildWorkflowFile } from "../support/build-workflow";
import { createImageFixture, createSvg, decodePixels } from "./support";

const fixture = createImageFixture();
const SIZE = { width: 400, height: 400 };
const STOPS = '<stop offset="10%" stop-color="red"/><stop offset=".9" style="stop-color:#00f;stop-opacity:.4"/>';
const ZIGZAG = 'd="M10 30 30 8 50 30 70 8 90 30" fill="none" stroke="navy"';

/** Returns the largest mean difference of a channel, premultiplied, in any block of 8 × 8 pixels. */
function measureBlockDifference(first, second) {
  const sums = new Map();
  for (let index = 0; index < first.length; index++) {
    const [pixel, channel] = [index >> 2, index & 3];
    const premultiply = (data) => (channel === 3 ? data[index] : (data[index] * data[pixel * 4 + 3]) / 255);
    const block = (((pixel / SIZE.width) >> 3) * SIZE.width + ((pixel % SIZE.width) >> 3)) * 4 + channel;
    sums.set(block, (sums.get(block) ?? 0) + premultiply(first) - premultiply(second));
  }
  return Math.max(...[...sums.values()].map(Math.abs)) / 64;
}

test.each(
  Object.entries({
    shapes:
      '<rect x="5%" y="5" width="30px" height="30" rx="8" ry="4"/><circle cx="70" cy="20" r="15%"/><ellipse cx="20" cy="60" rx="15" ry="8"/><line x1="40" y1="45" x2="90" y2="60" stroke="red"/><polyline points="5,95 20,75 35,95"/><polygon points="50 95 70 70 9e1 95"/>',
    paths:
      '<path d="M5 5h40v40H5zm10 10h20v20H15z" fill-rule="evenodd"/><path d="M55 40a20 20 0 1 1 40 0q-10 20-20 0t-20 30c9 30 30 9 40 20s-50 9-80 0z"/><rect y="60" width="9.3" height="20" shape-rendering="crispEdges"/>',
    colors: `<g color="teal">${["#f80", "#f808", "#ff880080", "Tomato", "transparent", "rgb(1, 99, 200)", "rgba(1,99,200,.5)", "currentColor"].map((fill, index) => `<rect x="${index * 12}" width="12" height="99" fill="${fill}"/>`).join("")}</g>`,
    opacity:
      '<g opacity=".5"><rect width="60" height="60" fill="red"/><rect x="30" y="30" width="50" height="50" fill-opacity=".5" stroke="blue" stroke-width="9" stroke-opacity=".3"/></g><rect width="99" height="99" display="none"/>',
    strokes: `<path ${ZIGZAG} stroke-width="8" stroke-linecap="round" stroke-linejoin="round"/><path ${ZIGZAG} transform="translate(0 30)" stroke-width="8px" stroke-linecap="square" stroke-miterlimit="1"/><path ${ZIGZAG} transform="translate(0,60)" stroke-width="5%" stroke-linejoin="bevel" stroke-dasharray="9, 4" stroke-dashoffset="3"/>`,
    transforms:
      '<g transform="rotate(20 50 50) scale(.8 .6) skewX(10) skewY(5)"><rect width="50" height="50" transform="matrix(1 .2 0 1 20 20)"/></g>',
    gradients: `<linearGradient id="a" x2="1" y2="100%">${STOPS}</linearGradient><radialGradient id="b" gradientUnits="userSpaceOnUse" cx="0" cy="0" r="1" gradientTransform="translate(50 75) scale(40 20)">${STOPS}</radialGradient><linearGradient id="c" href="#a" y2="0"/><rect width="50" height="50" fill="url(#a)"/><rect y="50" width="99" height="50" fill="url(#b)"/><rect x="60" y="9" width="30" height="30" fill="none" stroke="url(#c)" stroke-width="9"/>`,
    "clip paths":
      '<clipPath id="a"><path d="M5 5h40v40H5zm10 10h20v20H15z" clip-rule="evenodd"/></clipPath><clipPath id="b" clipPathUnits="objectBoundingBox"><circle cx=".5" cy=".5" r=".5"/></clipPath><rect width="99" height="99" clip-path="url(#a)"/><g clip-path="url(#b)"><rect x="50" y="50" width="40" height="30"/></g>',
    "reuse and nesting":
      '<defs><circle id="a" r="9"/></defs><use href="#a" x="20" y="20" fill="red"/><use xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="#a" x="60" y="20"/><svg y="50" width="80" height="40" viewBox="0 0 10 10" preserveAspectRatio="xMinYMax slice"><circle cx="5" cy="5" r="6"/></svg>',
    "class rules":
      '<title>Mark</title><style type="text/css">.st0,.st1{fill:#0af;enable-background:new} .st1{stroke:red;stroke-width:4}</style><rect class="st0" fill="red" data-name="a" width="40" height="40"/><rect class="st1" style="fill: lime" x="50" y="50" width="40" height="40"/>',
  }),
)("librsvg draws allowlisted %s as Chromium does", async (_, content) => {
  const vector = parseSvg(createSvg(100, 100, content));
  expect(isPlainSvg(vector)).toBe(true);
  const { png } = await fixture.studio.services.renderer.rasterizeSvg(
    toMarkup(vector),
    SIZE,
    AbortSignal.timeout(60_000),
  );
  const librsvgImage = await decodePixels(await rasterizeWithLibrsvg(vector, SIZE).png().toBuffer());
  // An edge that is off by one pixel across a block gives 32.
  expect(measureBlockDifference(librsvgImage.data, (await decodePixels(png)).data)).toBeLessThan(16);
});

test.each([
  '<rect width="9" height="9" paint-order="stroke"/>',
  '<rect width="9" height="9" style="transform:rotate(9deg)"/>',
  '<rect width="9" height="9" fill="color(display-p3 1 0 0)"/>',
  '<rect width="2em" height="9"/>',
  "<style>rect:first-child{fill:red}</style>",
  '<clipPath id="a"><circle r="4"/><circle r="5"/></clipPath>',
  "<unheard-of/>",
])("%s requires the browser renderer", (content) => {
  expect(isPlainSvg(parseSvg(createSvg(9, 9, content)))).toBe(false);
});

test("the SVGs that Burnish generates need no browser", async () => {
  const styles = Object.keys(Object.fromEntries(getFieldHints(shapes.params)).style.options);
  const nodes = {
    ...Object.fromEntries(styles.map((style, index) => [`art${index}`, ["shapes", { style, width: 96, height: 64 }]])),
    code: ["qr", { text: "hi" }],
    words: ["typeset", { text: "hi", colour: "#00000080" }],
    traced: ["vectorize", { colours: ["black"], detail: "smooth" }],
    rounded: "round-corners",
    turned: ["rotate", { angle: 30 }],
    padded: ["pad", { background: "red" }],
  };
  const { steps } = await fixture.studio.run(buildWorkflowFile(nodes, "words > traced > rounded > turned > padded"));
  for (const { nodeId, outputs } of steps) {
    expect(isPlainSvg(parseSvg(await fixture.studio.get(`/assets/${outputs.output.asset}`))), nodeId).toBe(true);
  }
});
