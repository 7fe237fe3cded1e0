import { blend, formatHex, formatHex8, parse, type Rgb, rgb, wcagContrast } from "culori";
import type { SelectedElement } from "../../core/editing/frame-messages";

const WHITE: Rgb = { mode: "rgb", r: 1, g: 1, b: 1 };

/** Returns any CSS color as `#rrggbb`, or as `#rrggbbaa` if it is translucent. Returns undefined for other text. */
export function toHexColor(text: string): string | undefined {
  const color = parse(text.trim());
  return color && ((color.alpha ?? 1) < 1 ? formatHex8(color) : formatHex(color));
}

export interface Contrast {
  /** Rounded down to one decimal, so that a failing ratio never reads as the required one. */
  ratio: number;
  requiredRatio: number;
}

/**
 * Returns the WCAG contrast of the text of `element`. If an image is behind it, this is the contrast that nine tenths
 * of `backdropSamples` reach, or undefined without samples.
 */
export function getTextContrast(
  { styles, backdrop, opacity }: SelectedElement,
  backdropSamples: string[] = [],
): Contrast | undefined {
  const textColor = rgb(styles.color);
  if (!textColor) return undefined;
  const textLayer = { ...textColor, alpha: (textColor.alpha ?? 1) * opacity };
  const backgrounds = backdrop
    ? [blend([WHITE, ...backdrop.flatMap((color) => rgb(color) ?? []).reverse()])]
    : backdropSamples;
  const ratios = backgrounds.map((background) => wcagContrast(blend([background, textLayer]), background));
  const ratio = ratios.sort((a, b) => a - b)[Math.floor(ratios.length / 10)];
  if (ratio === undefined) return undefined;
  const fontSize = Number.parseFloat(styles["font-size"] ?? "");
  const isLarge = fontSize >= 24 || (fontSize >= 18.66 && Number(styles["font-weight"]) >= 700);
  return { ratio: Math.floor(ratio * 10) / 10, requiredRatio: isLarge ? 3 : 4.5 };
}
