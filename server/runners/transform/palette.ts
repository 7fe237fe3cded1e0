import type { palette } from "../../../src/nodes/transform/filters";
import type { Runner } from "../../engine/runner";
import { getContrastingTextColor } from "../../images/color";
import { findDominantColors } from "../../images/dominant-colors";
import { storeImage } from "../../images/store-image";
import { createBackgroundRect, createVector, toFillAttributes } from "../../images/svg";
import { layOutSingleLine } from "../../images/text/layout";
import { chooseTypeface } from "../../images/text/typeface";
import { getInputValue } from "../inputs";

const SWATCH_SIZE = { width: 240, height: 480 };

export const runPalette: Runner<typeof palette> = async (step) => {
  const { params, tools, signal } = step;
  const { asset } = getInputValue(step, "image", "image");
  const dominantColors = await tools.images.runOperation(
    async (openImage) => findDominantColors(await openImage(asset), params.count),
    signal,
  );

  const typeface = await chooseTypeface(tools.assets, [], {});
  const swatchElements = dominantColors.map(({ hex }, index) => {
    const label = layOutSingleLine(hex.toUpperCase(), typeface, 28, SWATCH_SIZE.width).toPathData({
      left: 28,
      top: SWATCH_SIZE.height - 60,
    });
    // Each rectangle extends under the following ones, so that no seam appears when the image is scaled.
    const backgroundRect = createBackgroundRect(
      { ...SWATCH_SIZE, width: SWATCH_SIZE.width * (dominantColors.length - index) },
      hex,
    );
    return `<g transform="translate(${index * SWATCH_SIZE.width})">${backgroundRect}<path d="${label}" ${toFillAttributes(getContrastingTextColor(hex))}/></g>`;
  });
  const swatches = await storeImage(
    tools.assets,
    createVector({ ...SWATCH_SIZE, width: SWATCH_SIZE.width * dominantColors.length }, swatchElements.join("")),
  );
  const data = {
    colours: dominantColors.map(({ hex }) => hex),
    shares: dominantColors.map(({ share }) => Number(share.toFixed(3))),
  };
  return { outputs: { output: { type: "data", data }, swatches } };
};
