import type { Sharp } from "sharp";
import { getContrastingTextColor } from "../color";
import type { Size } from "../geometry";
import { compositeWithShadow } from "../shadow";
import { layOutSingleLine } from "../text/layout";
import type { Typeface } from "../text/typeface";
import { type DeviceStyle, drawDevice } from "./devices";
import { drawDevices } from "./draw-devices";
import { drawBackdrop, SHADOW_STYLE } from "./scene";
import { getTintGradient, type SampledContent } from "./screen-content";

/** Two windows of this size fill a 16:9 canvas. */
export const COMPARISON_VIEWPORT: Size = { width: 1440, height: 1200 };
const CANVAS: Size = { width: 3200, height: 1800 };
const GAP = 80;
const LABEL = { fontSize: 60, height: 140 };
const ELEVATION = 40;

export interface ComparisonSide {
  content: SampledContent;
  label: string;
}

interface ComparisonStyle extends DeviceStyle {
  labelTypeface: Typeface;
  /** Without it, the background is a tint of the second side. */
  background?: string;
}

/** Draws two browser windows side by side, each below its label. */
export async function drawComparison(sides: [ComparisonSide, ComparisonSide], style: ComparisonStyle): Promise<Sharp> {
  const { background, labelTypeface } = style;
  const colors: [string, string] = background ? [background, background] : getTintGradient(sides[1].content.sample);
  const windows = sides.map(({ content }) => drawDevice("browser", content, style));
  const { width } = COMPARISON_VIEWPORT;
  const size = { width: 2 * width + GAP, height: (windows[0]?.height ?? 0) + LABEL.height };
  const devices = windows.map((drawing, index) => ({
    drawing,
    left: index * (width + GAP),
    top: LABEL.height,
    scale: 1,
  }));
  // The labels are part of the backdrop, so that they cast no shadow.
  const labelMarkup = sides.map(({ label }, index) => {
    const line = layOutSingleLine(label, labelTypeface, LABEL.fontSize, width);
    const left = (CANVAS.width - size.width + width - line.width) / 2 + index * (width + GAP);
    const pathData = line.toPathData({ left, top: (CANVAS.height - size.height) / 2 });
    return `<path d="${pathData}" fill="${getContrastingTextColor(colors[0])}" opacity=".85"/>`;
  });
  const pixels = await drawDevices(devices, size);
  const backdrop = drawBackdrop(CANVAS, colors, labelMarkup.join(""));
  return compositeWithShadow(pixels, backdrop, CANVAS, { ...SHADOW_STYLE, elevation: ELEVATION });
}
