import { clampChroma, formatHex, oklch, type Rgb, rgb, wcagContrast, wcagLuminance } from "culori";
import type { Finding } from "../../../src/core/iteration/capture";
import type { TextPaint } from "./in-page/text-paint";
import type { Declarations } from "./types";

/** A text whose contrast is too low: the colors that were measured in pixels, and its computed styles. */
export interface FailingText extends NonNullable<Finding["contrast"]> {
  paint: Omit<TextPaint, "inkKey" | "backdropKey">;
  isSolid: boolean;
}

/** Contrast checkers round down, and anti-aliased pixels differ slightly from the computed color. */
const RATIO_MARGIN = 0.05;
/** A label that changes from light to dark or back goes this far, because a middle gray looks muddy on a color. */
const INVERTED_RATIO = 9;
/** Where white has this ratio, as on a mid blue, black passes WCAG but is harder to read. */
const MIN_LEGIBLE_WHITE_RATIO = 3.5;
/** New colors for one old color are merged if their lightness differs by at most this, to keep the palette small. */
const MAX_MERGED_LIGHTNESS_DELTA = 0.1;

const getLightness = (color: string): number => oklch(color)?.l ?? 0;

/** Returns the color nearest to `color` in `direction` of lightness that has `ratio` against `background`. */
function findPassingColor(color: string, background: string, ratio: number, direction: 1 | -1): string | undefined {
  const initialColor = oklch(color) ?? { mode: "oklch", l: 0, c: 0 };
  for (let lightness = initialColor.l; lightness > -0.01 && lightness < 1.01; lightness += direction * 0.002) {
    const candidate = formatHex(clampChroma({ ...initialColor, l: lightness }, "oklch"));
    const isOnRightSide = (wcagLuminance(candidate) - wcagLuminance(background)) * direction > 0;
    if (isOnRightSide && wcagContrast(candidate, background) >= ratio) return candidate;
  }
  return undefined;
}

/** Returns a color with the hue of `foreground` that passes on `background`. A dark text stays dark if it can. */
export function findReadableColor(foreground: string, background: string, requiredRatio: number): string {
  const direction = wcagLuminance(foreground) > wcagLuminance(background) ? 1 : -1;
  const extremeColor = wcagContrast("#000", background) > wcagContrast("#fff", background) ? "#000000" : "#ffffff";
  const invertedRatio = Math.max(
    requiredRatio + RATIO_MARGIN,
    Math.min(INVERTED_RATIO, wcagContrast(extremeColor, background) * 0.85),
  );
  return (
    findPassingColor(foreground, background, requiredRatio + RATIO_MARGIN, direction) ??
    findPassingColor(foreground, background, invertedRatio, direction === 1 ? -1 : 1) ??
    extremeColor
  );
}

/** Returns the `color` that is painted as `paintedColor` at the text's opacity, or undefined if there is none. */
function compensateOpacity(paintedColor: string, { foreground, paint }: FailingText): string | undefined {
  if (paint.opacity > 0.999) return paintedColor;
  const [target, current] = [rgb(paintedColor), rgb(foreground)];
  const [r = 0, g = 0, b = 0] = (["r", "g", "b"] as const).map(
    (channel, index) =>
      (paint.ink[index] ?? 0) / 255 + ((target?.[channel] ?? 0) - (current?.[channel] ?? 0)) / paint.opacity,
  );
  return [r, g, b].every((value) => value >= -0.004 && value <= 1.004)
    ? formatHex({ mode: "rgb", r, g, b })
    : undefined;
}

/** Returns a `color` for each of `texts`, or undefined if its opacity leaves none. Equal colors stay equal if they can. */
export function chooseTextColors(texts: readonly FailingText[]): (string | undefined)[] {
  const cache = new Map<string, string>();
  const choices = texts.map((text) => {
    const { foreground, background, isSolid, paint } = text;
    // Other parts of a photo come behind the text at other widths.
    const ratio = text.requiredRatio * (isSolid ? 1 : 1.15);
    const key = `${foreground}${background}${ratio}`;
    cache.set(key, cache.get(key) ?? findReadableColor(foreground, background, ratio));
    const readableColor = cache.get(key) as string;
    const staysLight =
      isInverted(readableColor, text) &&
      wcagLuminance(foreground) > wcagLuminance(background) &&
      wcagContrast("#fff", background) >= MIN_LEGIBLE_WHITE_RATIO;
    const color = compensateOpacity(staysLight ? "#ffffff" : readableColor, text);
    const lightness = getLightness(color ?? foreground);
    return { color, ink: paint.ink.map(Math.round).join(), lightness, shift: lightness - getLightness(foreground) };
  });
  const strongestFirst = choices.toSorted((a, b) => Math.abs(b.shift) - Math.abs(a.shift));
  const leaders = strongestFirst.filter(({ color }) => color);
  return choices.map(
    ({ color, ink, lightness, shift }) =>
      color &&
      leaders.find(
        (other) =>
          other.ink === ink &&
          other.shift * shift >= 0 &&
          Math.abs(other.lightness - lightness) <= MAX_MERGED_LIGHTNESS_DELTA,
      )?.color,
  );
}

/** Returns the one of `colors` that is furthest from `foreground`, or undefined unless all are on one side of it. */
export function chooseSharedColor(colors: readonly (string | undefined)[], foreground: string): string | undefined {
  const shifts = colors.map((color) => getLightness(color ?? foreground) - getLightness(foreground));
  if (shifts.every((shift) => shift > 0)) return colors[shifts.indexOf(Math.max(...shifts))];
  return shifts.every((shift) => shift < 0) ? colors[shifts.indexOf(Math.min(...shifts))] : undefined;
}

/** Whether `color` would turn a light text dark, or a dark text light. */
export function isInverted(color: string, { foreground, background }: FailingText): boolean {
  return wcagLuminance(color) > wcagLuminance(background) !== wcagLuminance(foreground) > wcagLuminance(background);
}

/** Returns the lowest opacity at which the text's own color passes, or 1. */
export function chooseOpacity({ paint, requiredRatio }: FailingText): string {
  const blendColor = (opacity: number): Rgb => {
    const [r = 0, g = 0, b = 0] = paint.backdrop.map(
      (value, index) => (value + ((paint.ink[index] ?? 0) - value) * opacity) / 255,
    );
    return { mode: "rgb", r, g, b };
  };
  const opacities = [0.6, 0.7, 0.8, 0.9].filter((opacity) => opacity > paint.opacity);
  return String(
    opacities.find(
      (opacity) => !paint.layerKey && wcagContrast(blendColor(opacity), blendColor(0)) >= requiredRatio + RATIO_MARGIN,
    ) ?? 1,
  );
}

/** Returns a soft outline in the tone opposite to the text's. */
export function createHalo({ foreground }: FailingText): Declarations {
  const color = wcagContrast(foreground, "#000") > wcagContrast(foreground, "#fff") ? "#000" : "#fff";
  return { "text-shadow": [1, 2, 4, 8].map((radius) => `0 0 ${radius}px ${color}`).join(", ") };
}
