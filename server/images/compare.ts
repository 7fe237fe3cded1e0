import { forEachNeighbor, forEachRow, type Pixels } from "./pixels";

/** Two renderers antialias an edge differently by up to this fraction of its contrast. */
const EDGE_TOLERANCE = 0.5;

interface Tolerances {
  /** The allowed difference of a channel, from 0 to 255, in addition to antialiasing. */
  tolerance: number;
  edgeTolerance?: number;
  /** The number of pixels that may differ by more. */
  maxCount?: number;
}

/** Compares two equally sized images. */
export async function arePixelsSimilar(
  first: Pixels,
  second: Pixels,
  { tolerance, edgeTolerance = EDGE_TOLERANCE, maxCount = 0 }: Tolerances,
): Promise<boolean> {
  let count = 0;
  await forEachRow(first, (y) => {
    for (let x = 0, index = y * first.width; x < first.width && count <= maxCount; x++, index++) {
      for (let channel = 0; channel < 4; channel++) {
        const difference = Math.abs(getPremultiplied(first, index, channel) - getPremultiplied(second, index, channel));
        if (difference <= tolerance) continue;
        const contrast = Math.min(getLocalContrast(first, x, y, channel), getLocalContrast(second, x, y, channel));
        if (difference <= tolerance + edgeTolerance * contrast) continue;
        count++;
        break;
      }
    }
  });
  return count <= maxCount;
}

function getPremultiplied({ data }: Pixels, index: number, channel: number): number {
  const alpha = data[index * 4 + 3] as number;
  return channel === 3 ? alpha : ((data[index * 4 + channel] as number) * alpha) / 255;
}

function getLocalContrast(pixels: Pixels, x: number, y: number, channel: number): number {
  let [min, max] = [255, 0];
  forEachNeighbor(pixels, x, y, 1, (index) => {
    const value = getPremultiplied(pixels, index, channel);
    min = Math.min(min, value);
    max = Math.max(max, value);
  });
  return max - min;
}
