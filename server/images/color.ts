import { blend, formatHex, formatHex8, parse, toGamut, wcagContrast } from "culori";
import { AppError } from "../../src/core/errors";

/** Red, green and blue, each from 0 to 255. */
export type Rgb = [number, number, number];

const toSrgb = toGamut("rgb", "oklch");

/** Converts a CSS `color` to #rrggbb, or #rrggbbaa if it is not opaque. Returns undefined if `color` is invalid. */
export function parseHexColor(color: string): string | undefined {
  const parsedColor = parse(color.toLowerCase());
  return parsedColor && ((parsedColor.alpha ?? 1) < 1 ? formatHex8 : formatHex)(toSrgb(parsedColor));
}

export function toHex(color: string): string {
  const hex = parseHexColor(color);
  if (!hex) throw new AppError("invalid", `“${color}” is not a colour. Write it like #ff5a1f.`);
  return hex;
}

export function toRgb(color: string): Rgb {
  return [...Buffer.from(toHex(color).slice(1, 7), "hex")] as Rgb;
}

export function fromRgb(channels: readonly number[]): string {
  return `#${Buffer.from(Uint8ClampedArray.from(channels)).toString("hex")}`;
}

/** Returns near-black or white, whichever is more legible on `color` composited over `backdropColor`. */
export function getContrastingTextColor(color: string, backdropColor = "#ffffff"): string {
  // The threshold favors white, which is more legible on midtones than the WCAG ratio predicts.
  return wcagContrast(blend([backdropColor, color]), "#ffffff") >= 3.5 ? "#ffffff" : "#111111";
}
