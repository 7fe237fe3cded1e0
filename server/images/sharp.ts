import type { Sharp, SharpInput, SharpOptions } from "sharp";
import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import { sharp } from "../storage/assets/sharp";
import type { Size } from "./geometry";

/**
 * `failOn: "error"` accepts the decoder warnings that camera files often cause, but rejects missing or corrupt pixels.
 */
export function decodeImage(input: SharpInput, options: SharpOptions = {}): Sharp {
  return sharp(input, { autoOrient: true, failOn: "error", limitInputPixels: false, ...options });
}

export function fromPixels(data: Uint8Array | Uint8ClampedArray, { width, height }: Size): Sharp {
  return sharp(data, { raw: { width, height, channels: 4 }, limitInputPixels: false });
}

export function createBlankImage(size: Size, background: string): Sharp {
  return sharp({ create: { ...checkSize(size), channels: 4, background }, limitInputPixels: false });
}

export function checkSize({ width, height }: Size, displayName = "The result"): Size {
  if (width * height <= LIMITS.imagePixels) return { width, height };
  throw new AppError(
    "limit",
    `${displayName} is ${width} × ${height} pixels, and an image may have at most 200 megapixels. Make it smaller.`,
  );
}
