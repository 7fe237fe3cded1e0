import { setImmediate } from "node:timers/promises";
import type { Sharp } from "sharp";
import type { Rgb } from "./color";
import type { Size } from "./geometry";
import { fromPixels } from "./sharp";

/** RGBA pixel data, four bytes per pixel. */
export interface Pixels extends Size {
  data: Uint8ClampedArray;
}

const YIELD_INTERVAL_MS = 8;

export async function readPixels(image: Sharp): Promise<Pixels> {
  const { data, info } = await image.toColourspace("srgb").ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return {
    data: new Uint8ClampedArray(data.buffer, data.byteOffset, data.length),
    width: info.width,
    height: info.height,
  };
}

export function pixelsToSharp(pixels: Pixels): Sharp {
  return fromPixels(pixels.data, pixels);
}

/** Calls `visit` for each row. Yields to the event loop every `YIELD_INTERVAL_MS`, so the server stays responsive. */
export async function forEachRow({ height }: Size, visit: (y: number) => void): Promise<void> {
  let lastYieldTime = performance.now();
  for (let y = 0; y < height; y++) {
    visit(y);
    if (performance.now() - lastYieldTime < YIELD_INTERVAL_MS) continue;
    await setImmediate();
    lastYieldTime = performance.now();
  }
}

/** Calls `visit` with the index of every pixel within `radius` of `x`, `y` on both axes, including that pixel. */
export function forEachNeighbor(
  { width, height }: Size,
  x: number,
  y: number,
  radius: number,
  visit: (index: number) => void,
): void {
  for (let row = Math.max(0, y - radius); row <= Math.min(height - 1, y + radius); row++) {
    for (let column = Math.max(0, x - radius); column <= Math.min(width - 1, x + radius); column++) {
      visit(row * width + column);
    }
  }
}

export function getColorAt(data: Uint8ClampedArray, offset: number): Rgb {
  return [data[offset], data[offset + 1], data[offset + 2]] as Rgb;
}

/** Returns the largest channel difference (0 to 255) between `color` and the pixel at byte `offset`. */
export function getColorDistanceAt(data: Uint8ClampedArray, offset: number, color: Rgb): number {
  return Math.max(
    Math.abs((data[offset] as number) - color[0]),
    Math.abs((data[offset + 1] as number) - color[1]),
    Math.abs((data[offset + 2] as number) - color[2]),
  );
}

/** Whether the pixel at byte `offset` is within `tolerance` of its four neighbors, and therefore not on an edge. */
export function isFlat({ data, width }: Pixels, offset: number, tolerance: number): boolean {
  const color = getColorAt(data, offset);
  // Outside `data` the distance is NaN, which never exceeds `tolerance`.
  const exceedsTolerance = (offsetDelta: number): boolean =>
    getColorDistanceAt(data, offset + offsetDelta, color) > tolerance;
  return !(exceedsTolerance(-4) || exceedsTolerance(4) || exceedsTolerance(-4 * width) || exceedsTolerance(4 * width));
}
