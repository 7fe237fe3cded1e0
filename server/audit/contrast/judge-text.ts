import { clampRgb, rgb } from "culori";
import type { PageText } from "./in-page/list-texts";
import type { ReadPixel } from "./page-pixels";

/** A text is as legible as the character at this quantile, so that one stray spot in a photo does not fail it. */
const CHARACTER_QUANTILE = 0.1;
/** A shadow or halo is strongest next to the glyph, so a character with one is judged by nearly its best pixel. */
const SHADOW_PIXEL_QUANTILE = 0.9;
const MAX_CHARACTERS = 80;
const SAMPLES_PER_AXIS = 5;
/** A pixel is covered if less than this fraction of the expected response to the probes reaches the screen. */
const MIN_TRANSMITTANCE = 0.75;
const MIN_UNCOVERED_FRACTION = 0.3;
/** The channel difference that dithering and rounding can cause. */
const COLOR_TOLERANCE = 3;

/** The page with the text's lines filled black, and white. Any text color is painted between the two. */
export interface Probes {
  readBlack: ReadPixel;
  readWhite: ReadPixel;
}

/** Colors are 0xRRGGBB, as painted. */
export interface Judgement {
  foreground: number;
  background: number;
  ratio: number;
  /** True if the background has one color under the whole text. */
  isSolid: boolean;
}

type PixelContrast = Omit<Judgement, "isSolid">;

const CHANNEL_SHIFTS = [16, 8, 0];
const getChannel = (color: number, shift: number): number => (color >> shift) & 255;
// A table, because culori's conversion is too slow for the pixels of a whole page.
const LINEAR_CHANNELS = Float64Array.from({ length: 256 }, (_, value) =>
  value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4,
);

function getLuminance(color: number): number {
  const getLinear = (shift: number): number => LINEAR_CHANNELS[getChannel(color, shift)] as number;
  return 0.2126 * getLinear(16) + 0.7152 * getLinear(8) + 0.0722 * getLinear(0);
}

function getContrastRatio(a: number, b: number): number {
  const ratio = (getLuminance(a) + 0.05) / (getLuminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** Returns the largest difference of a channel. */
export function getColorDistance(a: number, b: number): number {
  return Math.max(...CHANNEL_SHIFTS.map((shift) => Math.abs(getChannel(a, shift) - getChannel(b, shift))));
}

export function formatColor(color: number): string {
  return `#${color.toString(16).padStart(6, "0")}`;
}

function getQuantile(contrasts: PixelContrast[], quantile: number): PixelContrast | undefined {
  return contrasts.sort((a, b) => a.ratio - b.ratio)[Math.floor((contrasts.length - 1) * quantile)];
}

/** Divides the text's strips into cells of about one character. */
function listCharacterCells({
  strips,
  fontSize,
}: PageText): { x: number; top: number; width: number; height: number }[] {
  const cells = strips.flatMap(({ left, right, top, bottom }) => {
    const count = Math.max(1, Math.round((right - left) / Math.max(4, fontSize * 0.6)));
    const width = (right - left) / count;
    return Array.from({ length: count }, (_, index) => ({ x: left + index * width, width, top, height: bottom - top }));
  });
  return cells.filter((_, index) => index % Math.ceil(cells.length / MAX_CHARACTERS) === 0);
}

/** Returns the coordinate of the sample `index` along one axis of a cell. */
function getSampleCoordinate(start: number, length: number, index: number): number {
  return Math.floor(start + ((index + 0.5) * length) / SAMPLES_PER_AXIS);
}

/**
 * Returns the contrast of `text` with the pixels behind it, or undefined if it is covered. Without `probes`, the text is
 * assumed to be uncovered and painted in its computed color.
 */
export function judgeText(text: PageText, readBackground: ReadPixel, probes?: Probes): Judgement | undefined {
  const colors = text.colors.flatMap((color) => rgb(color) ?? []).map((color) => clampRgb(color));

  function computeContrast(background: number, black: number, white: number): PixelContrast | undefined {
    // A blend mode or a filter can weaken the response as much as an overlay does.
    const minResponse = text.hasEffects ? COLOR_TOLERANCE * 4 : 255 * text.opacity * MIN_TRANSMITTANCE;
    if (getColorDistance(black, white) < minResponse) return undefined;
    const contrasts = colors.map(({ r, g, b, alpha = 1 }) => {
      const coverage = alpha * text.colorOpacity;
      const foreground = [r, g, b].reduce((color, value, index) => {
        const shift = CHANNEL_SHIFTS[index] as number;
        const painted = getChannel(black, shift) * (1 - value) + getChannel(white, shift) * value;
        return color | (Math.round(painted * coverage + getChannel(background, shift) * (1 - coverage)) << shift);
      }, 0);
      return { foreground, background, ratio: getContrastRatio(foreground, background) };
    });
    // It is unknown which stop of a gradient lies under this pixel, so the best one counts.
    return getQuantile(contrasts, 1);
  }

  let previous: { background: number; black: number; white: number; contrast?: PixelContrast } | undefined;
  function measurePixel(x: number, y: number): PixelContrast | undefined {
    const background = readBackground(x, y);
    const black = probes ? probes.readBlack(x, y) : 0;
    const white = probes ? probes.readWhite(x, y) : 0xffffff;
    if (previous?.background !== background || previous.black !== black || previous.white !== white)
      previous = { background, black, white, contrast: computeContrast(background, black, white) };
    return previous.contrast;
  }

  const cells = listCharacterCells(text);
  const characters = cells.flatMap(({ x, top, width, height }) => {
    const pixels: PixelContrast[] = [];
    for (let row = 0; row < SAMPLES_PER_AXIS; row++) {
      for (let column = 0; column < SAMPLES_PER_AXIS; column++) {
        const pixel = measurePixel(getSampleCoordinate(x, width, column), getSampleCoordinate(top, height, row));
        if (pixel) pixels.push(pixel);
      }
    }
    if (pixels.length < SAMPLES_PER_AXIS ** 2 / 2) return [];
    return getQuantile(pixels, text.hasShadow ? SHADOW_PIXEL_QUANTILE : 0.5) ?? [];
  });
  const contrast = getQuantile(characters, CHARACTER_QUANTILE);
  if (!contrast || characters.length < cells.length * MIN_UNCOVERED_FRACTION) return undefined;
  const isSolid = characters.every(
    ({ background }) => getColorDistance(background, contrast.background) <= COLOR_TOLERANCE,
  );
  return { ...contrast, isSolid };
}
