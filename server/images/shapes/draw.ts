import type { NodeParams } from "../../../src/core/workflow/node-definition";
import type { Style, shapes } from "../../../src/nodes/generator";
import { toHex } from "../color";
import { createBackgroundRect, createVector, type Vector } from "../svg";
import { drawBauhaus, drawRibbons, drawWaves } from "./compositions";
import { drawLinearGradient, drawMeshGradient, drawRadialGradient } from "./gradients";
import { drawMark } from "./marks";
import { PALETTES } from "./palettes";
import { createPolygonStyle, drawChecks, drawCircle, drawDots, drawGrid, drawSolid, drawStripes } from "./primitives";
import { type Scene, SHORT_SIDE_LENGTH } from "./scene";
import { getCyclicItem, SeededRandom } from "./seeded-random";

const STYLE_RENDERERS: Record<Style, (scene: Scene) => string> = {
  bauhaus: drawBauhaus,
  mark: drawMark,
  waves: drawWaves,
  mesh: drawMeshGradient,
  ribbons: drawRibbons,
  gradient: drawLinearGradient,
  radial: drawRadialGradient,
  stripes: drawStripes,
  dots: drawDots,
  checks: drawChecks,
  grid: drawGrid,
  solid: drawSolid,
  circle: drawCircle,
  square: createPolygonStyle(4, 45),
  triangle: createPolygonStyle(3),
  hexagon: createPolygonStyle(6),
  star: createPolygonStyle(10, 0, 0.48),
};

/** `params.seed`, `text` and `copyIndexes` seed the composition, so changing only the colors does not reseed it. */
export function drawShapes(params: NodeParams<typeof shapes>, text: string, copyIndexes: number[]): Vector {
  // `copyIndex` is 0 for the first copy, which therefore equals the node's output outside a Fan-out.
  const copyIndex = copyIndexes.reduce((sum, index, level) => sum + index * 13 ** (copyIndexes.length - 1 - level), 0);
  const variantIndex = new SeededRandom(text).nextInteger(0, 9999) + params.seed + copyIndex;
  const random = new SeededRandom(JSON.stringify([params.seed, text, copyIndex > 0 && copyIndexes]));
  const [paletteBackground, ...paletteColors] =
    params.palette === "auto" ? getCyclicItem(Object.values(PALETTES), variantIndex) : PALETTES[params.palette];
  const colors = params.colours.length > 0 ? params.colours.map(toHex) : paletteColors;
  // The background of a randomly chosen palette may not contrast with `params.colours`, so white is used instead.
  const backgroundColor = toHex(
    params.background ?? (params.colours.length > 0 && params.palette === "auto" ? "#ffffff" : paletteBackground),
  );

  const pixelSize = SHORT_SIDE_LENGTH / Math.min(params.width, params.height);
  const size = { width: params.width * pixelSize, height: params.height * pixelSize };
  const content =
    createBackgroundRect(size, backgroundColor) +
    STYLE_RENDERERS[params.style]({ ...params, ...size, random, colors, backgroundColor, variantIndex, pixelSize });
  // The last digits of `Math.sin` differ between platforms. Rounding keeps the asset's hash the same.
  const roundedContent = content.replace(
    /-?\d+(\.\d{5,}|(\.\d+)?e-\d+)/g,
    (number) => `${Number(Number(number).toFixed(4))}`,
  );
  return { ...createVector(size, roundedContent), width: params.width, height: params.height };
}
