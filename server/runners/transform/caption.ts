import type { caption } from "../../../src/nodes/transform/composite";
import { fromRgb, getContrastingTextColor, toHex } from "../../images/color";
import { overlayMarkup } from "../../images/composite";
import { type Box, createSquareSize, fitWithin, getAnchoredBox, intersectBox } from "../../images/geometry";
import { getColorAt, pixelsToSharp, readPixels } from "../../images/pixels";
import type { ImageSource } from "../../images/source";
import { createBackgroundRect, toFillAttributes } from "../../images/svg";
import { layOutText } from "../../images/text/layout";
import { chooseTypeface } from "../../images/text/typeface";
import { getStepText } from "../inputs";
import { createTransformRunner } from "./transform";

/** Without `params.size`, the font size starts at this fraction of the image's mean edge length and shrinks to fit. */
const INITIAL_FONT_SIZE_RATIO = 0.065;
const MIN_FONT_SIZE = 6;

export const runCaption = createTransformRunner<typeof caption>(async (source, params, { step, addFlag }) => {
  const text = getStepText(step, "The caption");
  const typeface = await chooseTypeface(step.tools.assets, step.fonts, params);
  const margin = (Math.min(source.width, source.height) * params.margin) / 100;
  const availableSize = { width: source.width - 2 * margin, height: source.height - 2 * margin };
  const horizontalAnchor = /left|right/.exec(params.position)?.[0] as "left" | "right" | undefined;
  const style = {
    ...params,
    align: params.align === "auto" ? (horizontalAnchor ?? "centre") : params.align,
    width: availableSize.width,
  };

  let fontSize = params.size ?? Math.sqrt(source.width * source.height) * INITIAL_FONT_SIZE_RATIO;
  let block = layOutText(text, typeface, { ...style, size: fontSize });
  while (!params.size && fontSize > MIN_FONT_SIZE && (block.height > availableSize.height || block.hasSplitWord)) {
    fontSize *= 0.9;
    block = layOutText(text, typeface, { ...style, size: fontSize });
  }
  if (block.height > availableSize.height) addFlag("The text overflows the image. Shorten it, or make it smaller.");

  const box = getAnchoredBox(block, source, params.position, margin);
  const bandBox = { left: 0, top: box.top - margin, width: source.width, height: box.height + 2 * margin };
  const bandColor = toHex(params.band);
  const textColor = params.colour
    ? toHex(params.colour)
    : getContrastingTextColor(bandColor, await computeMeanColor(source, box));
  return overlayMarkup(
    source,
    `<g transform="translate(0 ${bandBox.top})">${createBackgroundRect(bandBox, bandColor)}</g><path d="${block.toPathData(box)}" ${toFillAttributes(textColor)}/>`,
  );
});

/** Returns the mean color of `source` inside `box`. Transparent pixels count as white. */
async function computeMeanColor(source: ImageSource, box: Box): Promise<string> {
  const sampleSize = fitWithin(source, createSquareSize(64));
  const scale = sampleSize.width / source.width;
  const [left, top] = [Math.floor(box.left * scale), Math.floor(box.top * scale)];
  const scaledBox = { left, top, width: Math.ceil(box.width * scale), height: Math.ceil(box.height * scale) };
  const sampleBox = intersectBox(scaledBox, sampleSize) ?? { left: 0, top: 0, ...sampleSize };
  const backgroundPixels = await readPixels(
    (await source.createPipeline(sampleSize)).flatten({ background: "#ffffff" }).extract(sampleBox),
  );
  return fromRgb(
    getColorAt(
      (await readPixels(pixelsToSharp(backgroundPixels).resize({ ...createSquareSize(1), fit: "fill" }))).data,
      0,
    ),
  );
}
