import { formatHex, oklch } from "culori";
import type { Sharp } from "sharp";
import { fromRgb } from "../color";
import { fitWithin, type Size, scaleSize } from "../geometry";
import { getColorAt, type Pixels, pixelsToSharp, readPixels } from "../pixels";
import type { ImageSource } from "../source";
import { type DeviceName, PHONE_DISPLAY, type ScreenContent, VIEWPORTS } from "./devices";

const SAMPLE_SIZE: Size = { width: 64, height: 256 };
const MIN_BROWSER_HEIGHT = 360;
/** An image whose aspect ratio is within this fraction of the phone display's is treated as a phone's screenshot. */
const PHONE_RATIO_TOLERANCE = 0.03;
const HUE_BIN_COUNT = 12;
/** Colors below this OKLCH chroma count as gray. */
const MIN_CHROMA = 0.03;
const NEUTRAL_TINT = { c: 0.008, h: 260 };

export interface SampledContent extends ScreenContent {
  sample: Pixels;
}

/** Returns the median color of the first row. */
function getTopColor({ data, width }: Pixels): string {
  const colors = Array.from({ length: width }, (_, x) => getColorAt(data, x * 4));
  colors.sort((a, b) => a[0] + a[1] + a[2] - b[0] - b[1] - b[2]);
  return fromRgb(colors[width / 2] ?? []);
}

/** `image` is opaque, and is displayed at `width` × `height` CSS pixels. */
export async function createScreenContent(image: Sharp, { width, height }: Size): Promise<SampledContent> {
  const pixels = await readPixels(image);
  const sample = await readPixels(pixelsToSharp(pixels).resize({ ...SAMPLE_SIZE, fit: "fill", kernel: "nearest" }));
  return { pixels, width, height, topColor: getTopColor(sample), sample };
}

/** Returns the area that `image` gets on `device`. A browser window shortens to fit a wide image. */
export function getImageViewport(image: Size, device: DeviceName): Size {
  const viewport = VIEWPORTS[device];
  const height = Math.round((viewport.width * image.height) / image.width);
  if (device === "browser")
    return { ...viewport, height: Math.max(MIN_BROWSER_HEIGHT, Math.min(viewport.height, height)) };
  const isPhoneScreenshot = device === "phone" && Math.abs(height / PHONE_DISPLAY.height - 1) < PHONE_RATIO_TOLERANCE;
  return isPhoneScreenshot ? PHONE_DISPLAY : viewport;
}

/** Returns an opaque image of `size`. `cover` keeps the top of a tall image, and `contain` pads with the image's edge color. */
export async function fitImageToScreen(source: ImageSource, size: Size, fit: "cover" | "contain"): Promise<Sharp> {
  const coverScale = Math.max(size.width / source.width, size.height / source.height);
  const vectorSize = fit === "cover" ? scaleSize(source, coverScale) : fitWithin(source, size);
  const sample = await readPixels((await source.createPipeline(SAMPLE_SIZE)).flatten({ background: "#ffffff" }));
  return (await source.createPipeline(source.vector && vectorSize))
    .flatten({ background: "#ffffff" })
    .resize({ ...size, fit, position: fit === "cover" ? "top" : "centre", background: getTopColor(sample) });
}

/** Returns the two ends of a pale gradient in the most prominent hue of `sample`. */
export function getTintGradient({ data }: Pixels): [string, string] {
  const bins = Array.from({ length: HUE_BIN_COUNT }, () => ({ weight: 0, weightedHue: 0 }));
  for (let offset = 0; offset < data.length; offset += 4 * 7) {
    const [r, g, b] = getColorAt(data, offset);
    const { c, h = 0 } = oklch({ mode: "rgb", r: r / 255, g: g / 255, b: b / 255 });
    const bin = bins[Math.floor((h / 360) * HUE_BIN_COUNT)];
    if (!bin || c < MIN_CHROMA) continue;
    bin.weight += c;
    bin.weightedHue += c * h;
  }
  const { weight, weightedHue } = bins.reduce((best, bin) => (bin.weight > best.weight ? bin : best));
  const { c, h } = weight > 0 ? { c: 0.045, h: weightedHue / weight } : NEUTRAL_TINT;
  return [formatHex({ mode: "oklch", l: 0.94, c: c / 2, h }), formatHex({ mode: "oklch", l: 0.84, c, h })];
}
