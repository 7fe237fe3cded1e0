import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import { MAX_FRAME_COUNT } from "../../src/nodes/page/animate";
import { sharp } from "../storage/assets/sharp";
import { joinWebpFrames } from "./animated-webp";
import type { EncodedOutput } from "./encode";
import type { Size } from "./geometry";

export interface Frame {
  png: Buffer;
  delayMs: number;
}

/** The delay of each frame of a movement, which gives 25 frames per second. */
export const MOTION_DELAY_MS = 40;
/** A frame of a movement is seen too briefly for its compression to show. */
const MOTION_QUALITY = 75;
const STILL_QUALITY = 92;
const MAX_WEBP_EDGE = 16_383;

/** Throws if `frameCount` frames of `size` exceed a limit. Call it before the frames are made. */
export function checkAnimationSize({ width, height }: Size, frameCount: number): void {
  if (frameCount > MAX_FRAME_COUNT) {
    throw new AppError(
      "limit",
      `The animation would have ${frameCount} frames, and may have at most ${MAX_FRAME_COUNT}. Use fewer images, or cut between them.`,
    );
  }
  if (width * height * frameCount > LIMITS.imagePixels || height > MAX_WEBP_EDGE) {
    throw new AppError(
      "limit",
      `The animation would have ${frameCount} frames of ${width} × ${height} pixels. It may have 200 megapixels in all, and be 16,383 pixels high. Use a smaller Width or fewer frames.`,
    );
  }
}

function encodeGif(frames: Frame[]): Promise<Buffer> {
  const pngs = frames.map(({ png }) => png);
  const image = pngs.length > 1 ? sharp(pngs, { join: { animated: true } }) : sharp(pngs[0]);
  const delay = frames.map(({ delayMs }) => delayMs);
  // By default a frame may reuse an earlier palette, which visibly shifts colors that the earlier frame lacks.
  return image.gif({ loop: 0, delay, interPaletteMaxError: 0, effort: 4, dither: 0.6 }).toBuffer();
}

async function encodeWebp(frames: Frame[], size: Size, signal: AbortSignal): Promise<Buffer> {
  const webpFrames = [];
  for (const { png, delayMs } of frames) {
    signal.throwIfAborted();
    const quality = delayMs === MOTION_DELAY_MS ? MOTION_QUALITY : STILL_QUALITY;
    webpFrames.push({ webp: await sharp(png).webp({ quality, effort: 2 }).toBuffer(), delayMs });
  }
  return joinWebpFrames(webpFrames, size);
}

/** Encodes `frames`, which all have `size`, as an animation that loops forever. */
export async function encodeAnimation(
  frames: Frame[],
  size: Size,
  format: "gif" | "webp",
  signal: AbortSignal,
): Promise<EncodedOutput> {
  const bytes = await (format === "gif" ? encodeGif(frames) : encodeWebp(frames, size, signal));
  return { bytes, extension: format, ...size };
}
