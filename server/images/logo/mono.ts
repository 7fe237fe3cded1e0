import type { Sharp } from "sharp";
import { sharp } from "../../storage/assets/sharp";
import { fromRgb, type Rgb } from "../color";
import type { Size } from "../geometry";
import { mapVectorColors } from "../map-colors";
import {
  forEachNeighbor,
  forEachRow,
  getColorAt,
  getColorDistanceAt,
  type Pixels,
  pixelsToSharp,
  readPixels,
} from "../pixels";
import type { ImageSource } from "../source";
import {
  createBackgroundRect,
  createVector,
  toFillAttributes,
  toImageMarkup,
  toNestedMarkup,
  toPositionedMarkup,
  type Vector,
} from "../svg";
import { traceMask } from "../trace";
import { findInnerDetail, type InnerDetail } from "./inner-detail";

/** The error limits for a mask that is built from the logo's vector shapes. */
const MAX_LOST_FOREGROUND_PIXELS = 24;
const MAX_FILLED_DETAIL_FRACTION = 0.1;

/** Fills `source` with `color` and makes its inner detail transparent. A vector stays a vector and keeps its paths. */
export async function createMonoLogo(source: ImageSource, color: Rgb): Promise<Sharp | Vector> {
  const detail = await findInnerDetail(source);
  const fillWithColor = (image: Sharp): Sharp => image.linear([0, 0, 0], color);
  const { vector } = source;
  if (!vector) return fillWithColor(detail ? await knockOutPixels(source, detail) : await source.createPipeline());

  const id = `mono-${source.asset.slice(0, 8)}`;
  const fill = createBackgroundRect(source, fromRgb(color));
  const shapeMask = detail && (await createMaskFromShapes(source, vector, detail));
  if (shapeMask) return createVector(source, applyMask(id, source, "luminance", toNestedMarkup(shapeMask), fill));

  const silhouette =
    (await mapVectorColors(vector, fillWithColor)) ??
    createVector(source, applyMask(`${id}-shape`, source, "alpha", toMaskMarkup(vector), fill));
  if (!detail) return silhouette;
  const holes = createVector(
    detail.pixels,
    `<g ${toFillAttributes("#000000")}>${await traceMask(detail.mask, detail.pixels)}</g>`,
  );
  const mask =
    createBackgroundRect(source, "#ffffff") +
    toPositionedMarkup(holes, { left: 0, top: 0, width: source.width, height: source.height });
  return createVector(source, applyMask(id, source, "luminance", mask, toNestedMarkup(silhouette)));
}

/** Browsers do not draw a `<foreignObject>` that is directly in a mask. */
function toMaskMarkup(vector: Vector): string {
  return vector.content.includes("<foreignObject") ? toImageMarkup(vector) : toNestedMarkup(vector);
}

function applyMask(
  id: string,
  { width, height }: Size,
  type: "alpha" | "luminance",
  mask: string,
  content: string,
): string {
  const area = `maskUnits="userSpaceOnUse" x="0" y="0" width="${width}" height="${height}"`;
  return `<mask id="${id}" style="mask-type:${type}" ${area}>${mask}</mask><g mask="url(#${id})">${content}</g>`;
}

async function knockOutPixels(source: ImageSource, { mask, pixels: { width, height } }: InnerDetail): Promise<Sharp> {
  const pixels = await readPixels(await source.createPipeline());
  const coverage = await sharp(
    mask.map((value) => value * 255),
    { raw: { width, height, channels: 1 } },
  )
    .resize({ width: pixels.width, height: pixels.height, fit: "fill", kernel: "linear" })
    .toColourspace("b-w")
    .raw()
    .toBuffer();
  await forEachRow(pixels, (y) => {
    for (let index = y * pixels.width; index < (y + 1) * pixels.width; index++) {
      pixels.data[index * 4 + 3] = (pixels.data[index * 4 + 3] as number) * (1 - (coverage[index] as number) / 255);
    }
  });
  return pixelsToSharp(pixels);
}

/** Returns `vector` with the colors of its detail black and all others white. Undefined if a color has both roles. */
async function createMaskFromShapes(
  source: ImageSource,
  vector: Vector,
  detail: InnerDetail,
): Promise<Vector | undefined> {
  const votes = await countVotesByColor(detail);
  const candidate = await mapVectorColors(vector, async (image) => {
    const colors = await readPixels(image);
    for (let offset = 0; offset < colors.data.length; offset += 4) {
      // A gradient's stop colors may not appear in the pixels, so the nearest visible colors are weighted by distance.
      const score = votes.reduce(
        (sum, { color, balance }) => sum + balance / (4 + getColorDistanceAt(colors.data, offset, color)) ** 4,
        0,
      );
      colors.data.fill(score > 0 ? 0 : 255, offset, offset + 3);
    }
    return pixelsToSharp(colors);
  });
  if (!candidate) return undefined;
  return (await matchesDetail(await readPixels(await source.rasterizeVector(candidate, detail.pixels)), detail))
    ? candidate
    : undefined;
}

/** For each visible color, `balance` is its number of pixels in the detail minus its number elsewhere. */
async function countVotesByColor({ pixels, mask }: InnerDetail): Promise<{ color: Rgb; balance: number }[]> {
  const votes = new Map<number, { color: Rgb; balance: number }>();
  await forEachRow(pixels, (y) => {
    for (let index = y * pixels.width; index < (y + 1) * pixels.width; index++) {
      if ((pixels.data[index * 4 + 3] as number) < 128) continue;
      const color = getColorAt(pixels.data, index * 4);
      const bin = ((color[0] << 16) | (color[1] << 8) | color[2]) & 0xf8f8f8;
      const vote = votes.get(bin) ?? { color, balance: 0 };
      vote.balance += mask[index] ? 1 : -1;
      votes.set(bin, vote);
    }
  });
  return [...votes.values()];
}

async function matchesDetail(candidate: Pixels, { mask }: InnerDetail): Promise<boolean> {
  const { data, width } = candidate;
  let [detailCount, filledCount, lostCount] = [0, 0, 0];
  await forEachRow(candidate, (y) => {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if ((data[index * 4 + 3] as number) < 128) continue;
      const luminance = data[index * 4] as number;
      if (mask[index]) {
        detailCount++;
        if (luminance > 160) filledCount++;
      } else if (luminance < 96) {
        let isNearDetail = false;
        forEachNeighbor(candidate, x, y, 2, (neighborIndex) => {
          isNearDetail ||= mask[neighborIndex] === 1;
        });
        if (!isNearDetail) lostCount++;
      }
    }
  });
  return lostCount <= MAX_LOST_FOREGROUND_PIXELS && filledCount <= MAX_FILLED_DETAIL_FRACTION * detailCount;
}
