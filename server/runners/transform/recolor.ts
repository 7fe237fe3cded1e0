import type { Sharp } from "sharp";
import type { recolor } from "../../../src/nodes/transform/filters";
import { type Rgb, toRgb } from "../../images/color";
import { createMonoLogo } from "../../images/logo/mono";
import { mapImageColors, toGrayscale } from "../../images/map-colors";
import { forEachRow, getColorDistanceAt, pixelsToSharp, readPixels } from "../../images/pixels";
import { createTransformRunner } from "./transform";

export const runRecolor = createTransformRunner<typeof recolor>(async (source, params, { addFlag }) => {
  if (params.mode === "duotone") {
    const shadowColor = toRgb(params.dark);
    const slopes = toRgb(params.light).map(
      (highlightValue, channel) => (highlightValue - (shadowColor[channel] as number)) / 255,
    );
    return mapImageColors(source, (image) => toGrayscale(image).linear(slopes, shadowColor));
  }
  const color = toRgb(params.colour);
  if (params.mode === "mono") return createMonoLogo(source, color);
  if (params.mode === "replace") {
    return mapImageColors(source, (image) => replaceColor(image, toRgb(params.from), color, params.tolerance * 2.55));
  }
  if ((await (await source.createPipeline()).stats()).isOpaque) {
    addFlag("The image has no transparency, so all of it took the colour. Put Colour to transparent before this.");
  }
  return mapImageColors(source, (image) => image.linear([0, 0, 0], color));
});

/**
 * Shifts colors near `sourceColor` by a constant, which preserves shading. The shift fades to 0 at twice `tolerance`.
 */
async function replaceColor(image: Sharp, sourceColor: Rgb, targetColor: Rgb, tolerance: number): Promise<Sharp> {
  const pixels = await readPixels(image);
  const { data, width } = pixels;
  const channelDeltas = targetColor.map((value, channel) => value - (sourceColor[channel] as number));
  await forEachRow(pixels, (y) => {
    for (let offset = y * width * 4; offset < (y + 1) * width * 4; offset += 4) {
      const weight = Math.min(1, 2 - getColorDistanceAt(data, offset, sourceColor) / (tolerance + 0.5));
      for (let channel = 0; weight > 0 && channel < 3; channel++) {
        data[offset + channel] = (data[offset + channel] as number) + weight * (channelDeltas[channel] as number);
      }
    }
  });
  return pixelsToSharp(pixels);
}
