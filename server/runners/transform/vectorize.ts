import type { vectorize } from "../../../src/nodes/transform/convert";
import { toHex } from "../../images/color";
import { findDominantColors } from "../../images/dominant-colors";
import { isFaithfulTrace, traceImage } from "../../images/trace";
import { createTransformRunner } from "./transform";

const EMBEDDED_RASTER_PATTERN = /<image\s[^<>]*?data:(?!image\/svg)/;

export const runVectorize = createTransformRunner<typeof vectorize>(
  async (source, { colours: colors, count, detail, flatOnly }, { step, addFlag }) => {
    if (colors.length > 0) return traceImage(source, colors.map(toHex), detail, step.signal);
    if (source.vector && !EMBEDDED_RASTER_PATTERN.test(source.vector.content)) return source;
    const dominantColors = (await findDominantColors(source, count)).map(({ hex }) => hex);
    const tracedVector = await traceImage(source, dominantColors, detail, step.signal);
    if (!flatOnly || (await isFaithfulTrace(source, tracedVector))) return tracedVector;
    addFlag("Tracing would lose this image's gradients or fine detail, so it was left as it is.");
    return source;
  },
);
