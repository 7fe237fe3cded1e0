import { getColorAt, readPixels } from "../images/pixels";
import { decodeImage } from "../images/sharp";
import type { EncodedImage } from "../models/types";

const BACKGROUNDS = { white: "#ffffff", "near-black": "#1a1a1a" };
export type Background = keyof typeof BACKGROUNDS;

const SAMPLE_SIZE = 64;
/** An image whose mean alpha exceeds this counts as opaque. */
const MAX_TRANSPARENT_COVERAGE = 0.995;
/** Content whose mean luma, from 0 to 255, exceeds this needs a dark background. */
const MAX_LUMA_ON_WHITE = 190;

/** Returns the background that contrasts with the image's content, or undefined if the image is opaque. */
export async function chooseBackground(bytes: Buffer): Promise<Background | undefined> {
  if (!(await decodeImage(bytes).metadata()).hasAlpha) return undefined;
  const { data } = await readPixels(decodeImage(bytes).resize(SAMPLE_SIZE, SAMPLE_SIZE, { fit: "fill" }));
  let alphaSum = 0;
  let lumaSum = 0;
  for (let offset = 0; offset < data.length; offset += 4) {
    const alpha = (data[offset + 3] ?? 0) / 255;
    const [red, green, blue] = getColorAt(data, offset);
    alphaSum += alpha;
    lumaSum += alpha * (0.3 * red + 0.59 * green + 0.11 * blue);
  }
  if (alphaSum > SAMPLE_SIZE * SAMPLE_SIZE * MAX_TRANSPARENT_COVERAGE) return undefined;
  return lumaSum > alphaSum * MAX_LUMA_ON_WHITE ? "near-black" : "white";
}

/** Removes transparency before a model receives the image. A provider may flatten on black, which hides a black logo. */
export async function flattenOnBackground(
  image: EncodedImage,
): Promise<{ image: EncodedImage; background?: Background }> {
  const background = await chooseBackground(image.bytes);
  if (!background) return { image };
  const bytes = await decodeImage(image.bytes).flatten({ background: BACKGROUNDS[background] }).png().toBuffer();
  return { image: { mime: "image/png", bytes }, background };
}
