import { AppError } from "../../src/core/errors";
import { formatBytes } from "../../src/core/format";
import type { EncodedImage } from "./types";

/** After base64 encoding, this is below the 20 MB request size that every provider accepts. */
const MAX_TOTAL_BYTES = 14 * 1024 * 1024;

function getTotalBytes(images: EncodedImage[]): number {
  return images.reduce((sum, { bytes }) => sum + bytes.length, 0);
}

/**
 * Recompresses `images` if they exceed `MAX_TOTAL_BYTES`. Returns a function that maps each image to the version to
 * send.
 */
export async function compressImagesToLimit(
  images: EncodedImage[],
  acceptsWebp = true,
): Promise<(image: EncodedImage) => EncodedImage> {
  if (getTotalBytes(images) <= MAX_TOTAL_BYTES) return (image) => image;
  const { default: sharp } = await import("sharp");
  const compressedImages = new Map<EncodedImage, EncodedImage>();
  // Compress sequentially, so that the thread pool stays available to other requests.
  for (const image of images.filter(({ bytes }) => bytes.length > MAX_TOTAL_BYTES / images.length)) {
    const source = sharp(image.bytes);
    // Local servers cannot read WebP, so it is used only where JPEG would lose the transparency.
    const format = acceptsWebp && (await source.metadata()).hasAlpha ? "webp" : "jpeg";
    const encoder =
      format === "webp"
        ? source.webp({ quality: 85, effort: 0 })
        : source.flatten({ background: "white" }).jpeg({ quality: 85 });
    compressedImages.set(image, { mime: `image/${format}`, bytes: await encoder.toBuffer() });
  }
  const getCompressedImage = (image: EncodedImage): EncodedImage => compressedImages.get(image) ?? image;
  const totalBytes = getTotalBytes(images.map(getCompressedImage));
  if (totalBytes <= MAX_TOTAL_BYTES) return getCompressedImage;
  throw new AppError(
    "limit",
    `The images total ${formatBytes(totalBytes)}, which exceeds the limit of 14 MB per request. Send fewer images.`,
  );
}
