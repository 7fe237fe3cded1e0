import { open } from "node:fs/promises";
import type { AssetStore } from "../storage/assets/asset-store";
import type { ImageSource } from "./source";

const SVG_ANIMATION_PATTERN = /<(?:animate\w*|set)[\s>]|@keyframes/;
const PNG_SIGNATURE_BYTES = 8;
/** The size of a chunk's length, type and checksum fields. */
const PNG_CHUNK_OVERHEAD_BYTES = 12;

/** Returns a warning if `source` is animated, for a step whose output has only the first frame. */
export async function describeDroppedFrames(assets: AssetStore, source: ImageSource): Promise<string[]> {
  const { vector, extension, asset, metadata } = source;
  if (vector)
    return SVG_ANIMATION_PATTERN.test(vector.content) ? ["Only the first frame of the SVG's animation was used."] : [];
  const frameCount = extension === "png" ? await countPngFrames(assets.getVerifiedPath(asset)) : (metadata?.pages ?? 1);
  return frameCount > 1 ? [`Only the first of the image's ${frameCount} frames was used.`] : [];
}

/** libvips does not report an APNG's `acTL` chunk, which precedes the first `IDAT`. */
async function countPngFrames(path: string): Promise<number> {
  const file = await open(path);
  try {
    const chunk = Buffer.alloc(12);
    for (let offset = PNG_SIGNATURE_BYTES; ; offset += chunk.readUInt32BE(0) + PNG_CHUNK_OVERHEAD_BYTES) {
      const { bytesRead } = await file.read(chunk, 0, chunk.length, offset);
      const type = chunk.toString("latin1", 4, 8);
      if (bytesRead < chunk.length || type === "IDAT") return 1;
      if (type === "acTL") return chunk.readUInt32BE(8);
    }
  } finally {
    await file.close();
  }
}
