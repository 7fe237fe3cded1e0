import { rm } from "node:fs/promises";
import { extname } from "node:path";
import type { Metadata, Sharp } from "sharp";
import { AppError } from "../../src/core/errors";
import type { Renderer } from "../render/types";
import type { AssetStore } from "../storage/assets/asset-store";
import type { Size } from "./geometry";
import { extractLargestIcon } from "./ico";
import { type RasterHeader, readRasterHeader } from "./raster";
import { rasterizeVector } from "./rasterize";
import { checkSize, decodeImage } from "./sharp";
import { parseSvg, type Vector } from "./svg";

/** A stored image of any format, with its EXIF orientation applied and its colors in sRGB. */
export interface ImageSource extends Size {
  asset: string;
  extension: string;
  hasAlpha: boolean;
  /** Present if the image is an SVG. */
  vector?: Vector;
  /** The file's metadata. Undefined for an SVG or an intermediate image. */
  metadata?: Metadata;
  /** Returns a new sharp pipeline for the image, stretched to `size`. A vector is rasterized directly at `size`. */
  createPipeline(size?: Size): Promise<Sharp>;
  /** Rasterizes a `vector` that was derived from this image, stretched to `size`. */
  rasterizeVector(vector: Vector, size: Size): Promise<Sharp>;
}

const SUPPORTED_EXTENSION_PATTERN = /^(png|jpe?g|webp|avif|gif|tiff|heic|ico|svg|v)$/;

export async function openImageSource(assets: AssetStore, renderer: Renderer, asset: string): Promise<ImageSource> {
  const extension = extname(asset).slice(1);
  if (!SUPPORTED_EXTENSION_PATTERN.test(extension))
    throw new AppError("invalid", `A .${extension} file is not an image.`);
  const sharedFields = {
    asset,
    extension,
    rasterizeVector: (vector: Vector, size: Size): Promise<Sharp> => rasterizeVector(renderer, vector, size),
  };
  if (extension === "svg") {
    const vector = parseSvg(await assets.read(asset));
    const { width, height } = vector;
    return {
      ...sharedFields,
      width,
      height,
      vector,
      hasAlpha: true,
      createPipeline: (size) => rasterizeVector(renderer, vector, size),
    };
  }

  const input = await getDecoderInput(assets, asset, extension);
  const metadata = extension === "v" ? undefined : await decodeImage(input).metadata();
  const { width, height, hasAlpha } = metadata
    ? { ...metadata, ...metadata.autoOrient }
    : await readRasterHeaderOrDelete(input as string);
  async function createRasterPipeline(size?: Size): Promise<Sharp> {
    // By default, sharp keeps a grayscale image gray when color is added, and processes 16-bit images in Display P3.
    const image = /rgb16|grey16|b-w/.test(metadata?.space ?? "")
      ? decodeImage(input).pipelineColourspace("srgb")
      : decodeImage(input);
    return size ? image.resize({ ...checkSize(size), fit: "fill" }) : image;
  }
  return { ...sharedFields, width, height, hasAlpha, metadata, createPipeline: createRasterPipeline };
}

async function getDecoderInput(assets: AssetStore, asset: string, extension: string): Promise<string | Buffer> {
  if (extension === "ico") return extractLargestIcon(await assets.read(asset));
  if (extension !== "heic") return assets.getVerifiedPath(asset);
  return assets.deriveFile(asset, "png", async () => (await import("./heic")).heicToPng(await assets.read(asset)));
}

/**
 * Intermediates are written without fsync, so a power failure can truncate one. Deleting it makes its step run again.
 */
async function readRasterHeaderOrDelete(path: string): Promise<RasterHeader> {
  const header = readRasterHeader(path);
  if (header) return header;
  await rm(path, { force: true });
  throw new AppError("storage", "An intermediate image was damaged on disk. Run again to recreate it.");
}
