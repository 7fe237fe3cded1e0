import type { Sharp } from "sharp";
import { findLightBackground, isCutOut } from "../background";
import { fromRgb, type Rgb } from "../color";
import { makeColorTransparent } from "../color-key";
import { arePixelsSimilar } from "../compare";
import { createSquareSize, fitWithin, type Size } from "../geometry";
import { type Pixels, pixelsToSharp, readPixels } from "../pixels";
import type { ImageSource } from "../source";
import type { Vector } from "../svg";

const SAMPLE_SIZE = createSquareSize(512);
/** An export can stack the backgrounds of a page, an artboard and a frame. */
const MAX_BACKGROUND_SHAPES = 3;
const ROOT_BACKGROUND_PATTERN = /(?<![\w-])background(?:-color)?\s*:[^;"]*;?/g;
const SHAPE_OR_DEFINITION_PATTERN =
  /<!--.*?-->|<(defs|clipPath|mask|pattern|symbol)(?:\s[^<>]*)?(?<!\/)>.*?<\/\1>|<(rect|path|polygon)\s[^<>]*?(?:\/>|>\s*<\/\2>)/gs;

/**
 * Removes `color`, or else a light background, from behind a logo. Returns `source` if it is a cut-out already, and
 * undefined if it has no such background.
 */
export async function removeLogoBackground(
  source: ImageSource,
  color: Rgb | undefined,
  tolerance: number,
): Promise<Sharp | Vector | ImageSource | undefined> {
  const size = source.vector ? fitWithin(source, SAMPLE_SIZE) : undefined;
  const sample = await readPixels(await source.createPipeline(size));
  if (!color && isCutOut(sample)) return source;
  const background = color ?? findLightBackground(sample);
  if (!background) return undefined;

  for (const candidate of source.vector ? listWithoutBottomShapes(source.vector) : []) {
    const pixels = await readPixels(await source.rasterizeVector(candidate, size as Size));
    if (isCutOut(pixels) && (await matchOnBackground(pixels, sample, background, tolerance))) return candidate;
  }
  const pixels = source.vector ? await readPixels(await source.createPipeline()) : sample;
  return (await makeColorTransparent(pixels, background, tolerance, "except-badges"))
    ? pixelsToSharp(pixels)
    : undefined;
}

/** Yields `vector` without its CSS background, then also without each further shape from the bottom. */
function* listWithoutBottomShapes(vector: Vector): Generator<Vector> {
  const attributes = vector.attributes.replace(ROOT_BACKGROUND_PATTERN, "");
  for (let count = 0; count <= MAX_BACKGROUND_SHAPES; count++) {
    let remainingCount = count;
    const content = vector.content.replace(SHAPE_OR_DEFINITION_PATTERN, (markup, _definition, shape) =>
      shape && remainingCount-- > 0 ? "" : markup,
    );
    yield { ...vector, attributes, content };
  }
}

async function matchOnBackground(first: Pixels, second: Pixels, color: Rgb, tolerance: number): Promise<boolean> {
  const flattenPixels = (pixels: Pixels): Promise<Pixels> =>
    readPixels(pixelsToSharp(pixels).flatten({ background: fromRgb(color) }));
  return arePixelsSimilar(await flattenPixels(first), await flattenPixels(second), { tolerance });
}
