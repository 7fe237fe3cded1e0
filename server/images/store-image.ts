import type { Sharp } from "sharp";
import type { ImageValue } from "../../src/core/values";
import type { AssetStore } from "../storage/assets/asset-store";
import type { EncodedOutput } from "./encode";
import { stripRasterMetadata } from "./raster";
import { checkSize } from "./sharp";
import type { ImageSource } from "./source";
import { toMarkup, type Vector } from "./svg";

/** The result of an image operation: a sharp pipeline, a vector, an encoded file or the unchanged source. */
export type ImageOutput = Sharp | Vector | EncodedOutput | ImageSource;

export async function storeImage(assets: AssetStore, output: ImageOutput): Promise<ImageValue> {
  if ("toFile" in output) return storeRaster(assets, output);
  const size = checkSize(output);
  if ("asset" in output) return { type: "image", asset: output.asset, ...size };
  const { bytes, extension } = "bytes" in output ? output : { bytes: Buffer.from(toMarkup(output)), extension: "svg" };
  return { type: "image", asset: await assets.put(bytes, extension), ...size };
}

/** Writes the libvips `.v` format, which is lossless, needs no encoding and bypasses the JavaScript heap. */
async function storeRaster(assets: AssetStore, image: Sharp): Promise<ImageValue> {
  let size = { width: 0, height: 0 };
  const asset = await assets.putDisposable("v", async (path) => {
    await image.toColourspace("srgb").toFile(path);
    // Read the size from the file: after `extract` and `extend`, sharp reports the extracted size.
    size = stripRasterMetadata(path);
  });
  return { type: "image", asset, ...size };
}
