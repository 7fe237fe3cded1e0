import type { typeset } from "../../../src/nodes/generator";
import type { Runner } from "../../engine/runner";
import { toHex } from "../../images/color";
import { storeImage } from "../../images/store-image";
import { createBackgroundRect, createVector, toFillAttributes } from "../../images/svg";
import { layOutText } from "../../images/text/layout";
import { chooseTypeface } from "../../images/text/typeface";
import { getStepText } from "../inputs";

export const runTypeset: Runner<typeof typeset> = async (step) => {
  const { params, fonts, tools } = step;
  const block = layOutText(
    getStepText(step, "The lettering"),
    await chooseTypeface(tools.assets, fonts, params),
    params,
  );
  // Swashes, accents and a small `lineHeight` make glyphs extend past `block`. The margin prevents clipping.
  const margin = Math.ceil(Math.max(params.size / 4, block.glyphOverflow));
  const canvas = { width: Math.ceil(block.width) + 2 * margin, height: Math.ceil(block.height) + 2 * margin };
  const textMarkup = `<path d="${block.toPathData({ left: margin, top: margin })}" ${toFillAttributes(toHex(params.colour))}/>`;
  const output = await storeImage(
    tools.assets,
    createVector(canvas, createBackgroundRect(canvas, toHex(params.background)) + textMarkup),
  );
  return { outputs: { output } };
};
