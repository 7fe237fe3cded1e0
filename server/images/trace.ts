import { type Config, vectorizeRaw } from "@neplex/vectorizer";
import { toRgb } from "./color";
import { arePixelsSimilar } from "./compare";
import { createSquareSize, fitWithin, type Size, scaleSize } from "./geometry";
import { forEachNeighbor, forEachRow, readPixels } from "./pixels";
import { quantizeImage, TRANSPARENT_INDEX } from "./quantize";
import { fromPixels } from "./sharp";
import type { ImageSource } from "./source";
import { createVector, toFillAttributes, type Vector } from "./svg";

const DETAIL_PRESETS = {
  smooth: { edge: 1024, filterSpeckle: 10, lengthThreshold: 6 },
  balanced: { edge: 1536, filterSpeckle: 6, lengthThreshold: 4 },
  fine: { edge: 2048, filterSpeckle: 3, lengthThreshold: 3.5 },
};

/** Traces a binary mask as splines. `traceImage` assigns the fill colors itself, so that they are exact. */
const TRACER_OPTIONS = {
  colorMode: 1,
  hierarchical: 0,
  mode: 2,
  colorPrecision: 8,
  layerDifference: 0,
  cornerThreshold: 60,
  maxIterations: 10,
  spliceThreshold: 45,
  pathPrecision: 1,
};

/** The blur that smooths an enlarged mask, per pixel of the source. A stronger one would round the corners. */
const SMOOTHING = { sigmaPerPixel: 0.7, maxSigma: 1.6 };

const COMPARISON_EDGE = 400;
/** The first limit detects banding (a small error in many pixels), the second missing parts (a large error in few). */
const FIDELITY_LIMITS = [
  { tolerance: 6, maxFraction: 0.08 },
  { tolerance: 64, maxFraction: 0.002 },
];

/**
 * Returns one group of paths per entry of `colors`, with the largest area at the bottom. Transparent areas stay empty.
 */
export async function traceImage(
  source: ImageSource,
  colors: string[],
  detail: keyof typeof DETAIL_PRESETS,
  signal: AbortSignal,
): Promise<Vector> {
  const size = fitWithin(source, createSquareSize(DETAIL_PRESETS[detail].edge));
  const labels = await quantizeImage(source, size, colors.map(toRgb));
  const pixelCounts = new Uint32Array(256);
  for (const index of labels) pixelCounts[index] = (pixelCounts[index] as number) + 1;
  const colorIndexesByArea = [...colors.keys()]
    .filter((index) => pixelCounts[index])
    .sort((a, b) => (pixelCounts[b] as number) - (pixelCounts[a] as number));

  const groups = [];
  for (const [rank, index] of colorIndexesByArea.entries()) {
    signal.throwIfAborted();
    const fillAttributes = toFillAttributes(colors[index] as string);
    if (rank === 0 && pixelCounts[TRANSPARENT_INDEX] === 0) {
      groups.push(`<rect width="${size.width}" height="${size.height}" ${fillAttributes}/>`);
      continue;
    }
    const mask = await createColorMask(labels, size, index, colorIndexesByArea.slice(rank + 1));
    groups.push(`<g ${fillAttributes}>${await tracePaths(await smoothMask(mask, size, source), size, detail)}</g>`);
  }
  return { ...createVector(size, groups.join("")), width: source.width, height: source.height };
}

/** Returns unpainted paths for the pixels that are 1 in `mask`. */
export async function traceMask(mask: Uint8Array, size: Size): Promise<string> {
  return tracePaths(await createColorMask(mask, size, 1, []), size, "fine");
}

/** Whether `tracedImage` preserves the gradients and small details of `source`. */
export async function isFaithfulTrace(source: ImageSource, tracedImage: Vector): Promise<boolean> {
  // Compare at a reduced `size`, which averages out JPEG noise.
  const size = scaleSize(source, Math.min(1, COMPARISON_EDGE / Math.max(source.width, source.height)));
  const [expected, actual] = [
    await readPixels(await source.createPipeline(size)),
    await readPixels(await source.rasterizeVector(tracedImage, size)),
  ];
  const visibleCount = expected.data.filter((value, offset) => offset % 4 === 3 && value > 0).length;
  for (const { tolerance, maxFraction } of FIDELITY_LIMITS) {
    if (!(await arePixelsSimilar(expected, actual, { tolerance, maxCount: maxFraction * visibleCount }))) return false;
  }
  return true;
}

/** Enlarging `source` to `size` leaves steps of several pixels in a diagonal edge, which the tracer takes for corners. */
async function smoothMask(mask: Buffer, size: Size, source: ImageSource): Promise<Buffer> {
  if (source.vector || source.width >= size.width) return mask;
  const sigma = Math.min(SMOOTHING.maxSigma, (SMOOTHING.sigmaPerPixel * size.width) / source.width);
  return fromPixels(mask, size).blur({ sigma, minAmplitude: 0.02, precision: "float" }).raw().toBuffer();
}

async function tracePaths(blackOnWhite: Buffer, size: Size, detail: keyof typeof DETAIL_PRESETS): Promise<string> {
  const { filterSpeckle, lengthThreshold } = DETAIL_PRESETS[detail];
  const tracedImage = await vectorizeRaw(blackOnWhite, size, {
    ...TRACER_OPTIONS,
    filterSpeckle,
    lengthThreshold,
  } as Config);
  return (tracedImage.match(/<path [^>]*>/g) ?? []).join("").replace(/ fill="[^"]*"/g, "");
}

/**
 * Returns a black-on-white mask of `colorIndex`, dilated under `upperColorIndexes` so that no gap shows between them.
 */
async function createColorMask(
  labels: Uint8Array,
  size: Size,
  colorIndex: number,
  upperColorIndexes: number[],
): Promise<Buffer> {
  const mask = Buffer.alloc(labels.length * 4, 255);
  const isUpperColor = new Uint8Array(256);
  for (const index of upperColorIndexes) isUpperColor[index] = 1;
  const { width } = size;
  await forEachRow(size, (y) => {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (labels[index] !== colorIndex) continue;
      mask.writeUInt32BE(255, index * 4);
      const isInterior =
        labels[index - 1] === colorIndex &&
        labels[index + 1] === colorIndex &&
        labels[index - width] === colorIndex &&
        labels[index + width] === colorIndex;
      if (isInterior) continue;
      forEachNeighbor(size, x, y, 2, (neighborIndex) => {
        if (isUpperColor[labels[neighborIndex] as number]) mask.writeUInt32BE(255, neighborIndex * 4);
      });
    }
  });
  return mask;
}
