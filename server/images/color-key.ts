import type { Rgb } from "./color";
import { excludeBadgeDetail } from "./logo/badge-detail";
import { forEachNeighbor, forEachRow, getColorDistanceAt, type Pixels } from "./pixels";

const STATE_MATCHING = 1;
const STATE_REMOVED = 2;
/** The width of the antialiased edge between foreground and background, in pixels. */
const EDGE_RADIUS = 2;

/** Where the color is removed: everywhere, where it is connected to the border, or everywhere but inside badges. */
type RemovalScope = "all" | "outside" | "except-badges";

/** Makes pixels within `tolerance` of `color` transparent, mutating `pixels`. Returns false if none matched. */
export async function makeColorTransparent(
  pixels: Pixels,
  color: Rgb,
  tolerance: number,
  scope: RemovalScope,
): Promise<boolean> {
  const { data, width, height } = pixels;
  const distances = new Uint8Array(width * height);
  const states = new Uint8Array(width * height);
  await forEachRow(pixels, (y) => {
    for (let index = y * width; index < (y + 1) * width; index++) {
      const distance = data[index * 4 + 3] === 0 ? 0 : getColorDistanceAt(data, index * 4, color);
      distances[index] = distance;
      if (distance <= tolerance) states[index] = scope === "outside" ? STATE_MATCHING : STATE_REMOVED;
    }
  });
  if (scope === "outside") floodFromBorder(states, width);
  if (scope === "except-badges") await excludeBadgeDetail(states, pixels);
  if (!states.includes(STATE_REMOVED)) return false;

  /**
   * Treats the pixel as a blend of `color` and its most distant neighbor, and converts the `color` component to alpha.
   */
  function unblendEdgePixel(index: number, x: number, y: number): void {
    let maxDistance = 0;
    forEachNeighbor(pixels, x, y, EDGE_RADIUS, (neighborIndex) => {
      maxDistance = Math.max(maxDistance, distances[neighborIndex] as number);
    });
    const coverage = (distances[index] as number) / maxDistance;
    if (!(coverage < 1)) return;
    for (const [channel, backgroundValue] of color.entries()) {
      data[index * 4 + channel] =
        backgroundValue + ((data[index * 4 + channel] as number) - backgroundValue) / coverage;
    }
    data[index * 4 + 3] = (data[index * 4 + 3] as number) * coverage;
  }

  const neighborOffsets = [1, EDGE_RADIUS].flatMap((offset) => [offset, -offset, offset * width, -offset * width]);
  await forEachRow(pixels, (y) => {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (states[index] === STATE_REMOVED) data[index * 4 + 3] = 0;
      else if (neighborOffsets.some((offset) => states[index + offset] === STATE_REMOVED))
        unblendEdgePixel(index, x, y);
    }
  });
  return true;
}

/** Scanline flood fill from the border. Filling a span at a time keeps `seeds` short on a large background. */
function floodFromBorder(states: Uint8Array, width: number): void {
  const seeds: number[] = [];
  for (let x = 0; x < width; x++) seeds.push(x, states.length - 1 - x);
  for (let start = 0; start < states.length; start += width) seeds.push(start, start + width - 1);

  for (let seed = seeds.pop(); seed !== undefined; seed = seeds.pop()) {
    if (states[seed] !== STATE_MATCHING) continue;
    const rowStart = seed - (seed % width);
    let spanStart = seed;
    while (spanStart > rowStart && states[spanStart - 1] === STATE_MATCHING) spanStart--;
    for (let index = spanStart; index < rowStart + width && states[index] === STATE_MATCHING; index++) {
      states[index] = STATE_REMOVED;
      const [aboveIndex, belowIndex] = [index - width, index + width];
      if (states[aboveIndex] === STATE_MATCHING && (index === spanStart || states[aboveIndex - 1] !== STATE_MATCHING))
        seeds.push(aboveIndex);
      if (states[belowIndex] === STATE_MATCHING && (index === spanStart || states[belowIndex - 1] !== STATE_MATCHING))
        seeds.push(belowIndex);
    }
  }
}
