import { setImmediate } from "node:timers/promises";
import { sharp } from "../../storage/assets/sharp";

/** Half of the desktop width, which needs a quarter of the memory and still shows a changed word. */
const COMPARISON_WIDTH = 640;
const CHANNEL_COUNT = 3;
/** Two pixels are equal if no channel differs by more than this, out of 255. */
const TOLERANCE = 8;
const BYTES_PER_TASK = CHANNEL_COUNT * 500_000;
const SAMPLE_STEP_BYTES = CHANNEL_COUNT * 101;

function readPixels(png: Buffer): Promise<Buffer> {
  return sharp(png).resize({ width: COMPARISON_WIDTH }).removeAlpha().raw().toBuffer();
}

function isSameColor(first: Buffer, firstOffset: number, second: Buffer, secondOffset: number): boolean {
  for (let channel = 0; channel < CHANNEL_COUNT; channel++) {
    if (Math.abs((first[firstOffset + channel] ?? 0) - (second[secondOffset + channel] ?? 0)) > TOLERANCE) return false;
  }
  return true;
}

/** Returns the offset of a pixel that has the most frequent color. */
function findBackgroundOffset(pixels: Buffer): number {
  const countsByColor = new Map<number, number>();
  let [backgroundOffset, maxCount] = [0, 0];
  for (let offset = 0; offset < pixels.length; offset += SAMPLE_STEP_BYTES) {
    const color = pixels.readUIntBE(offset, CHANNEL_COUNT);
    const count = (countsByColor.get(color) ?? 0) + 1;
    countsByColor.set(color, count);
    if (count > maxCount) [backgroundOffset, maxCount] = [offset, count];
  }
  return backgroundOffset;
}

/**
 * Returns the share of equal pixels in two screenshots, from 0 to 1. A pixel that is background in both does not count,
 * because a blank copy of a sparse page would otherwise score over 0.95. Rows that only one screenshot has are unequal.
 */
export async function measureMatch(livePng: Buffer, copyPng: Buffer): Promise<number> {
  if (livePng.equals(copyPng)) return 1;
  const [livePixels, copyPixels] = await Promise.all([readPixels(livePng), readPixels(copyPng)]);
  const backgroundOffset = findBackgroundOffset(livePixels);
  let unequalCount = Math.abs(livePixels.length - copyPixels.length) / CHANNEL_COUNT;
  let equalCount = 0;
  for (let offset = 0; offset < Math.min(livePixels.length, copyPixels.length); offset += CHANNEL_COUNT) {
    if (offset % BYTES_PER_TASK === 0) await setImmediate();
    if (!isSameColor(livePixels, offset, copyPixels, offset)) unequalCount++;
    else if (!isSameColor(livePixels, offset, livePixels, backgroundOffset)) equalCount++;
  }
  return unequalCount === 0 ? 1 : equalCount / (equalCount + unequalCount);
}
