import type { Sharp } from "sharp";
import { AppError } from "../../src/core/errors";
import type { Renderer } from "../render/types";
import { arePixelsSimilar } from "./compare";
import type { Size } from "./geometry";
import { readPixels } from "./pixels";
import { checkSize, decodeImage } from "./sharp";
import { createVector, toMarkup, toPositionedMarkup, type Vector } from "./svg";
import { assertDrawable, isPlainSvg } from "./svg-features";
import { embedBuiltInFont } from "./svg-fonts";

/** The channel difference (0 to 255) that is allowed for rounding in gradients and blends. */
const ROUNDING_TOLERANCE = 4;
/** Font hinting moves the edge of a glyph by up to a pixel, which is all of its contrast. */
const GLYPH_EDGE_TOLERANCE = 1;
const MAX_CANVAS_EDGE = 65_535;

/** Draws `vector` stretched to `size`, as a browser does. Throws if its text would be in a substitute font. */
export async function rasterizeVector(renderer: Renderer, vector: Vector, size: Size = vector): Promise<Sharp> {
  if (isPlainSvg(vector)) return rasterizeWithLibrsvg(vector, size);
  const { png, missingFonts } = await rasterizeWithBrowser(renderer, vector, size);
  if (missingFonts[0]) {
    throw new AppError(
      "invalid",
      `The SVG has text in the font “${missingFonts[0]}”, which is neither in the workflow nor on this computer. Drop the font's file on the canvas, or export the SVG with its text as outlines.`,
    );
  }

  // Model calls are cached by image bytes, so an SVG that librsvg renders correctly must keep librsvg's output.
  const librsvgPixels = await readPixels(rasterizeWithLibrsvg(vector, size)).catch(() => undefined);
  const edgeTolerance = /<text[\s>]/.test(vector.content) ? GLYPH_EDGE_TOLERANCE : undefined;
  const isCorrect =
    librsvgPixels &&
    (await arePixelsSimilar(librsvgPixels, await readPixels(decodeImage(png)), {
      tolerance: ROUNDING_TOLERANCE,
      edgeTolerance,
    }));
  return isCorrect ? rasterizeWithLibrsvg(vector, size) : decodeImage(png);
}

/** Draws `vector` as a browser on this computer previews the file, with any substitute fonts. */
export async function rasterizePreview(renderer: Renderer, vector: Vector): Promise<Sharp> {
  if (isPlainSvg(vector)) return rasterizeWithLibrsvg(vector, vector);
  return decodeImage((await rasterizeWithBrowser(renderer, vector, vector)).png);
}

/** Decodes from memory, where the SVG has no base URL and so can refer to no file. */
export function rasterizeWithLibrsvg(vector: Vector, size: Size): Sharp {
  const scaledVector = createVector(checkSize(size), toPositionedMarkup(vector, { ...size, left: 0, top: 0 }));
  // An embedded photo can exceed the XML parser's 10 MB limit. That limit guards against entity expansion, and
  // `parseSvg` has already removed all entity declarations.
  return decodeImage(Buffer.from(toMarkup(scaledVector)), { unlimited: true }).timeout({ seconds: 30 });
}

async function rasterizeWithBrowser(
  renderer: Renderer,
  vector: Vector,
  size: Size,
): ReturnType<Renderer["rasterizeSvg"]> {
  assertDrawable(vector);
  const { width, height } = checkSize(size);
  if (Math.max(width, height) > MAX_CANVAS_EDGE) {
    throw new AppError(
      "limit",
      `The SVG is ${width} × ${height} pixels, and can be drawn at most 65,535 pixels long. Resize it.`,
    );
  }
  // A started image operation is never aborted. The renderer applies its own timeout.
  const { signal } = new AbortController();
  return renderer.rasterizeSvg(toMarkup(await embedBuiltInFont(vector)), { width, height }, signal);
}
