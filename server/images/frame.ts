import type { Sharp } from "sharp";
import type { Box, Size } from "./geometry";
import { checkSize } from "./sharp";
import type { ImageSource } from "./source";
import { createBackgroundRect, createVector, toPositionedMarkup, type Vector } from "./svg";

const TRANSPARENT = "#00000000";

/** Returns an image of size `canvas` with `source` stretched to `box` over `background`. Overflow is cropped. */
export async function reframeImage(
  source: ImageSource,
  canvas: Size,
  box: Box,
  background = TRANSPARENT,
): Promise<Sharp | Vector> {
  checkSize(canvas);
  if (source.vector)
    return createVector(canvas, createBackgroundRect(canvas, background) + toPositionedMarkup(source.vector, box));

  const margins = {
    left: Math.max(0, box.left),
    top: Math.max(0, box.top),
    right: Math.max(0, canvas.width - box.left - box.width),
    bottom: Math.max(0, canvas.height - box.top - box.height),
  };
  const image = (await source.createPipeline(box)).extract({
    left: margins.left - box.left,
    top: margins.top - box.top,
    width: canvas.width - margins.left - margins.right,
    height: canvas.height - margins.top - margins.bottom,
  });
  if (background.length === 7) image.flatten({ background });
  const isTranslucent = background.length > 7 && !background.endsWith("00");
  if (Object.values(margins).some(Boolean))
    image.extend({ ...margins, background: isTranslucent ? TRANSPARENT : background });
  if (!isTranslucent) return image;
  return image.composite([{ input: { create: { ...canvas, channels: 4, background } }, blend: "dest-over" }]);
}

export function cropImage(source: ImageSource, cropBox: Box): Promise<Sharp | Vector> {
  return reframeImage(source, cropBox, {
    left: -cropBox.left,
    top: -cropBox.top,
    width: source.width,
    height: source.height,
  });
}
