import type { Rgb } from "./color";
import type { Size } from "./geometry";
import { forEachNeighbor, forEachRow, isFlat, type Pixels, readPixels } from "./pixels";
import type { ImageSource } from "./source";

export const TRANSPARENT_INDEX = 255;
/** A set of colors is a bit mask, with one bit per color index. */
const ALL_COLORS_MASK = ~0;
const EDGE_TOLERANCE = 16;
const EDGE_RADIUS = 3;

/**
 * Returns an index into `colors` for each pixel of `source` at `size`. An antialiased pixel gets the color of one side
 * of its edge, even if a third color is nearer.
 */
export async function quantizeImage(source: ImageSource, size: Size, colors: Rgb[]): Promise<Uint8Array> {
  const pixels = await readPixels(await source.createPipeline(size));
  // Upscaling blurs edges, so they are detected at the original size.
  const originalPixels =
    source.vector || source.width >= size.width ? pixels : await readPixels(await source.createPipeline());
  const candidateMasks = await computeCandidateMasks(originalPixels, colors);
  const scale = originalPixels.width / size.width;

  const labels = new Uint8Array(size.width * size.height);
  await forEachRow(size, (y) => {
    const rowStart = Math.floor((y * originalPixels.height) / size.height) * originalPixels.width;
    for (let x = 0, index = y * size.width; x < size.width; x++, index++) {
      labels[index] = findNearestColorIndex(
        pixels,
        index * 4,
        colors,
        candidateMasks[rowStart + Math.floor(x * scale)] as number,
      );
    }
  });
  return labels;
}

/** Returns a bit mask of the allowed `colors` for each pixel. */
async function computeCandidateMasks(pixels: Pixels, colors: Rgb[]): Promise<Int32Array> {
  const { width, height } = pixels;
  const flatMasks = new Int32Array(width * height);
  await forEachRow(pixels, (y) => {
    for (let index = y * width; index < (y + 1) * width; index++) {
      const label = isFlat(pixels, index * 4, EDGE_TOLERANCE)
        ? findNearestColorIndex(pixels, index * 4, colors, ALL_COLORS_MASK)
        : TRANSPARENT_INDEX;
      if (label !== TRANSPARENT_INDEX) flatMasks[index] = 1 << label;
    }
  });

  const candidateMasks = new Int32Array(width * height).fill(ALL_COLORS_MASK);
  await forEachRow(pixels, (y) => {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (flatMasks[index]) continue;
      let neighborMask = 0;
      forEachNeighbor(pixels, x, y, EDGE_RADIUS, (neighborIndex) => {
        neighborMask |= flatMasks[neighborIndex] as number;
      });
      // With fewer than two flat colors nearby, the pixel may be on a thin line, so all colors remain allowed.
      if (neighborMask & (neighborMask - 1)) candidateMasks[index] = neighborMask;
    }
  });
  return candidateMasks;
}

function findNearestColorIndex({ data }: Pixels, offset: number, colors: Rgb[], candidateMask: number): number {
  if ((data[offset + 3] as number) < 128) return TRANSPARENT_INDEX;
  let nearestIndex = 0;
  let minDistance = Number.POSITIVE_INFINITY;
  for (let index = 0; index < colors.length; index++) {
    const color = colors[index] as Rgb;
    const red = (data[offset] as number) - color[0];
    const green = (data[offset + 1] as number) - color[1];
    const blue = (data[offset + 2] as number) - color[2];
    // The weights approximate perceived color difference.
    const distance = 2 * red * red + 4 * green * green + 3 * blue * blue;
    if (distance >= minDistance || !(candidateMask & (1 << index))) continue;
    nearestIndex = index;
    minDistance = distance;
  }
  return nearestIndex;
}
