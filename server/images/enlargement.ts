import { type Size, scaleSize } from "./geometry";

/** A raster image looks blurred above this scale. */
const MAX_SHARP_SCALE = 1.5;

/** Returns a flag if a raster image of `size` is drawn at a `scale` that blurs it. */
export function describeEnlargement(size: Size, scale: number, name?: string): string[] {
  if (scale <= MAX_SHARP_SCALE) return [];
  const { width, height } = scaleSize(size, scale);
  return [
    `${name ? `“${name}”` : "The image"} is ${size.width} × ${size.height} px and is enlarged to ${width} × ${height} px, so it may look blurred. Use a larger file.`,
  ];
}
