import { AppError } from "../../src/core/errors";
import type { NodeParams } from "../../src/core/workflow/node-definition";
import type { convert } from "../../src/nodes/transform/convert";
import { toHex } from "./color";
import { createSquareSize, fitWithin, getAnchoredBox, type Size } from "./geometry";
import { packIcons } from "./ico";
import type { ImageSource } from "./source";

export interface ImageFile {
  bytes: Buffer;
  extension: string;
}

export interface EncodedOutput extends ImageFile, Size {
  /** The source asset, if the two images are indistinguishable at half size. */
  equivalentAsset?: string;
}

type ConvertParams = NodeParams<typeof convert>;
type RasterFormat = Exclude<ConvertParams["format"], "svg">;

/** At this `quality` or higher, encoding loses less detail than creating a thumbnail does. */
const MIN_EQUIVALENT_QUALITY = 85;
const ICON_EDGES = [16, 24, 32, 48, 64, 128, 256];
const MAX_EDGE_BY_FORMAT: Partial<Record<RasterFormat, number>> = { webp: 16_383, avif: 16_384, jpeg: 65_500 };

export async function encodeImage(
  source: ImageSource,
  format: RasterFormat,
  params: ConvertParams,
): Promise<EncodedOutput> {
  if (format === "ico") return { bytes: await encodeIcon(source), extension: "ico", ...createSquareSize(256) };
  const { width, height } = source;
  const maxEdge = MAX_EDGE_BY_FORMAT[format] ?? Number.POSITIVE_INFINITY;
  if (Math.max(width, height) > maxEdge) {
    throw new AppError(
      "limit",
      `The image is ${width} × ${height} pixels, but ${format.toUpperCase()} allows at most ${maxEdge} pixels per side. Resize it, or use PNG.`,
    );
  }

  const { quality } = params;
  const isLossless = quality === 100;
  const image = await source.createPipeline();
  if (format === "png") image.png();
  if (format === "webp") image.webp({ quality, lossless: isLossless });
  if (format === "avif") image.avif({ quality, lossless: isLossless, effort: 2 });
  if (format === "jpeg") {
    // 4:2:0 subsampling blurs colored text and edges, so a high `quality` disables it.
    const chromaSubsampling = quality >= 90 ? "4:4:4" : "4:2:0";
    image.flatten({ background: toHex(params.background) }).jpeg({ quality, chromaSubsampling });
  }
  const isEquivalent =
    format === "png" || (quality >= MIN_EQUIVALENT_QUALITY && !(format === "jpeg" && source.hasAlpha));
  const equivalentAsset = isEquivalent ? source.asset : undefined;
  return {
    bytes: await image.toBuffer(),
    extension: format === "jpeg" ? "jpg" : format,
    width,
    height,
    equivalentAsset,
  };
}

async function encodeIcon(source: ImageSource): Promise<Buffer> {
  const icons = [];
  for (const edge of ICON_EDGES) {
    const { left, top, ...size } = getAnchoredBox(
      fitWithin(source, createSquareSize(edge)),
      createSquareSize(edge),
      "centre",
    );
    const margins = { left, top, right: edge - left - size.width, bottom: edge - top - size.height };
    const image = (await source.createPipeline(size)).extend({ ...margins, background: "#00000000" });
    icons.push({ edge, png: await image.ensureAlpha().png().toBuffer() });
  }
  return packIcons(icons);
}
