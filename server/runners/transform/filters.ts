import type {
  adjust,
  blur,
  colorToTransparent,
  grayscale,
  invert,
  sharpen,
} from "../../../src/nodes/transform/filters";
import { findBackground } from "../../images/background";
import { toRgb } from "../../images/color";
import { makeColorTransparent } from "../../images/color-key";
import { removeLogoBackground } from "../../images/logo/remove-background";
import { mapImageColors, toGrayscale } from "../../images/map-colors";
import { pixelsToSharp, readPixels } from "../../images/pixels";
import { createTransformRunner } from "./transform";

export const runAdjust = createTransformRunner<typeof adjust>((source, { contrast, ...modulation }) =>
  mapImageColors(source, (image) => {
    image.modulate(modulation);
    return contrast === 1 ? image : image.linear(contrast, 128 * (1 - contrast));
  }),
);

/** A blur with a smaller `sigma` affects no neighboring pixel. */
const MIN_SIGMA = 0.3;

export const runBlur = createTransformRunner<typeof blur>(async (source, { sigma }) =>
  sigma < MIN_SIGMA ? source : (await source.createPipeline()).blur(sigma),
);

export const runSharpen = createTransformRunner<typeof sharpen>(async (source, { amount, sigma }) =>
  // `m2` (edges) is twice `m1` (flat areas), because sharpening a flat area mostly amplifies noise.
  amount === 0 ? source : (await source.createPipeline()).sharpen({ sigma, m1: amount, m2: 2 * amount }),
);

export const runGrayscale = createTransformRunner<typeof grayscale>((source) => mapImageColors(source, toGrayscale));

export const runInvert = createTransformRunner<typeof invert>((source) =>
  mapImageColors(source, (image) => image.negate({ alpha: false })),
);

const COLOR_NOT_FOUND_MESSAGE =
  "Nothing has that colour, so nothing was removed. Choose another, or raise the tolerance.";
const BACKGROUND_NOT_REMOVED_MESSAGE =
  "The background is not white, so it was kept as part of the logo. To remove it, choose its colour.";

export const runColorToTransparent = createTransformRunner<typeof colorToTransparent>(
  async (source, params, { addFlag }) => {
    const chosenColor = params.colour ? toRgb(params.colour) : undefined;
    const tolerance = params.tolerance * 2.55;
    if (params.logo) {
      const result = await removeLogoBackground(source, chosenColor, tolerance);
      if (!result) addFlag(chosenColor ? COLOR_NOT_FOUND_MESSAGE : BACKGROUND_NOT_REMOVED_MESSAGE);
      return result ?? source;
    }

    const pixels = await readPixels(await source.createPipeline());
    const color = chosenColor ?? findBackground(pixels);
    if (color === "transparent") return source;
    if (await makeColorTransparent(pixels, color, tolerance, params.outsideOnly ? "outside" : "all"))
      return pixelsToSharp(pixels);
    addFlag(COLOR_NOT_FOUND_MESSAGE);
    return source;
  },
);
