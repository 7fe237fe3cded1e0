import type { Rgb } from "./color";
import { getColorAt, getColorDistanceAt, type Pixels } from "./pixels";

/** The maximum channel difference (0 to 255) between matching colors. It allows for JPEG noise. */
const COLOR_TOLERANCE = 20;
const MAX_TRANSPARENT_ALPHA = 15;
const MIN_TRANSPARENT_BORDER_FRACTION = 0.02;
const MIN_BACKGROUND_BORDER_FRACTION = 0.4;
const MIN_LIGHT_BORDER_FRACTION = 0.1;
const MIN_LIGHT_CHANNEL = 215;

/** Whether `color` is white or nearly so, like cream or pale gray. */
export function isLight(color: readonly number[]): boolean {
  return color.every((channel) => channel >= MIN_LIGHT_CHANNEL);
}

/** Returns the color of the top left pixel, unless the border is transparent or mostly another color. */
export function findBackground(pixels: Pixels): Rgb | "transparent" {
  const { data } = pixels;
  const borderOffsets = listBorderOffsets(pixels);
  const transparentCount = borderOffsets.filter(
    (offset) => (data[offset + 3] as number) <= MAX_TRANSPARENT_ALPHA,
  ).length;
  if (data[3] === 0 || transparentCount >= MIN_TRANSPARENT_BORDER_FRACTION * borderOffsets.length) return "transparent";

  const cornerColor = getColorAt(data, 0);
  const mostFrequentColor = findMostFrequentColor(pixels, borderOffsets);
  if (!mostFrequentColor || getColorDistanceAt(data, 0, mostFrequentColor) <= COLOR_TOLERANCE) return cornerColor;
  const fraction = measureColorFraction(pixels, borderOffsets, mostFrequentColor);
  return fraction >= MIN_BACKGROUND_BORDER_FRACTION &&
    fraction > measureColorFraction(pixels, borderOffsets, cornerColor)
    ? mostFrequentColor
    : cornerColor;
}

/** Returns the most frequent light border color. The required fraction is low, to allow for tightly cropped logos. */
export function findLightBackground(pixels: Pixels): Rgb | undefined {
  const borderOffsets = listBorderOffsets(pixels);
  const color = findMostFrequentColor(
    pixels,
    borderOffsets.filter((offset) => isLight(getColorAt(pixels.data, offset))),
  );
  return color && measureColorFraction(pixels, borderOffsets, color) >= MIN_LIGHT_BORDER_FRACTION ? color : undefined;
}

/** Whether at least 1% of the image is transparent. */
export function isCutOut({ data }: Pixels): boolean {
  let transparentCount = 0;
  for (let offset = 3; offset < data.length; offset += 4) {
    if ((data[offset] as number) <= MAX_TRANSPARENT_ALPHA) transparentCount++;
  }
  return transparentCount >= data.length / 4 / 100;
}

function listBorderOffsets({ width, height }: Pixels): number[] {
  const indexes: number[] = [];
  for (let x = 0; x < width; x++) indexes.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) indexes.push(y * width, (y + 1) * width - 1);
  return indexes.map((index) => index * 4);
}

function findMostFrequentColor({ data }: Pixels, offsets: number[]): Rgb | undefined {
  const counts = new Map<string, number>();
  let mostFrequentColor: Rgb | undefined;
  let maxCount = 0;
  for (const offset of offsets) {
    const color = getColorAt(data, offset);
    const count = (counts.get(color.join()) ?? 0) + 1;
    counts.set(color.join(), count);
    if (count > maxCount) [mostFrequentColor, maxCount] = [color, count];
  }
  return mostFrequentColor;
}

function measureColorFraction({ data }: Pixels, offsets: number[], color: Rgb): number {
  return offsets.filter((offset) => getColorDistanceAt(data, offset, color) <= COLOR_TOLERANCE).length / offsets.length;
}
