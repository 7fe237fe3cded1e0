import type { shadow } from "../../../src/nodes/transform/shadow";
import type { Runner } from "../../engine/runner";
import { toHex } from "../../images/color";
import { readPixels } from "../../images/pixels";
import { compositeWithShadow, getAverageSide, SHADOW_EXTENT } from "../../images/shadow";
import { createBlankImage } from "../../images/sharp";
import { createTransformRunner } from "./transform";

export const runShadow: Runner<typeof shadow> = createTransformRunner(async (source, params) => {
  const elevation = (getAverageSide(source) * params.size) / 100;
  const margin = Math.ceil(elevation * SHADOW_EXTENT);
  const canvas = { width: source.width + 2 * margin, height: source.height + 2 * margin };
  const backdrop = createBlankImage(canvas, toHex(params.background));
  const style = { elevation, opacity: params.opacity / 100, color: toHex(params.colour) };
  return compositeWithShadow(await readPixels(await source.createPipeline()), backdrop, canvas, style);
});
