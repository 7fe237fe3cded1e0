import { AppError } from "../../src/core/errors";
import { formatBytes } from "../../src/core/format";
import { LIMITS } from "../../src/core/limits";
import type { ImageValue } from "../../src/core/values";
import type { AssetStore } from "../storage/assets/asset-store";
import { createSquareSize, fitWithin, type Size } from "./geometry";
import { rasterizeWithLibrsvg } from "./rasterize";
import { checkSize, decodeImage } from "./sharp";
import { isSvg, parseSvg } from "./svg";
import { assertDrawable } from "./svg-features";

/** The format is detected from the first bytes, because the file extension may be wrong. */
const SIGNATURES: [extension: string, header: RegExp][] = [
  ["png", /^\x89PNG/],
  ["jpg", /^\xff\xd8\xff/],
  ["gif", /^GIF8/],
  ["webp", /^RIFF.{4}WEBP/s],
  ["tiff", /^(II[*+]\0|MM\0[*+])/],
  ["avif", /^.{4}ftyp(.{4})*avi[fs]/s],
  ["heic", /^.{4}ftyp(hei[cx]|hev[cx]|mif1|msf1)/s],
];
const SUPPORTED_FORMATS = "PNG, JPEG, WebP, AVIF, HEIC, GIF, TIFF or SVG";
const VALIDATION_SIZE = createSquareSize(64);

export async function importImage(
  assets: AssetStore,
  bytes: Buffer,
  name?: string,
  { allowUndrawable = false } = {},
): Promise<ImageValue> {
  const displayName = name ? `“${name}”` : "The file";
  if (bytes.length === 0) throw new AppError("invalid", `${displayName} is empty. Save or download it again.`);
  if (bytes.length > LIMITS.imageBytes) {
    throw new AppError("limit", `${displayName} is ${formatBytes(bytes.length)}, and an image may be at most 100 MB.`);
  }
  const header = bytes.toString("latin1", 0, 40);
  const extension = SIGNATURES.find(([, signature]) => signature.test(header))?.[0] ?? (isSvg(bytes) && "svg");
  if (!extension) {
    const reason = bytes.subarray(0, 512).includes(0)
      ? "is in a format that Burnish cannot read"
      : "holds text, not an image";
    throw new AppError("invalid", `${displayName} ${reason}. Use ${SUPPORTED_FORMATS}.`);
  }

  const { width, height, decodedPng } = await validateImage(bytes, extension, displayName).catch((error: Error) => {
    if (error instanceof AppError) throw error;
    const cause = error.message.split("\n")[0]?.replace(/^Input buffer (has corrupt header: ?)?/, "");
    throw new AppError("invalid", `${displayName} is cut short or damaged (${cause}). Export or download it again.`);
  });
  if (extension === "svg" && !allowUndrawable) assertDrawable(parseSvg(bytes), displayName);
  const asset = await assets.put(bytes, extension);
  if (decodedPng) await assets.deriveFile(asset, "png", async () => decodedPng);
  return { type: "image", asset, width, height, ...(name && { name }) };
}

/** Checks the dimensions in the header first, then decodes all pixels to detect a truncated or corrupt file. */
async function validateImage(
  bytes: Buffer,
  extension: string,
  displayName: string,
): Promise<Size & { decodedPng?: Buffer }> {
  if (extension === "svg") return validateSvg(bytes, displayName);
  const size = checkSize((await decodeImage(bytes).metadata()).autoOrient, displayName);
  if (extension === "heic") return { ...size, decodedPng: await (await import("./heic")).heicToPng(bytes) };
  await decodeImage(bytes)
    .resize({ ...VALIDATION_SIZE, fit: "fill" })
    .raw()
    .toBuffer();
  return size;
}

async function validateSvg(bytes: Buffer, displayName: string): Promise<Size> {
  const vector = parseSvg(bytes);
  const size = checkSize(vector, displayName);
  // This only verifies that the markup is well-formed, which needs no browser.
  await rasterizeWithLibrsvg(vector, fitWithin(size, VALIDATION_SIZE)).raw().toBuffer();
  return size;
}
