import type { Capture, Screenshot } from "../../../src/core/iteration/capture";
import type { Part } from "../../models/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import { sharp } from "../../storage/assets/sharp";

/** Providers downscale much larger images, which makes their text illegible. */
const TILE_HEIGHT = 1_600;
const MAX_DESKTOP_TILES = 8;
/** The number of segments that one tile shows side by side, since a phone screenshot is narrow. */
const PHONE_COLUMN_COUNT = 3;
const MAX_PHONE_TILES = 3;
const GUTTER_WIDTH = 24;

interface Segment {
  top: number;
  height: number;
}

/**
 * Splits `totalHeight` into equal segments. If more than `maxSegments` are needed, the last segment is the end of the
 * page and `omittedRange` describes the skipped pixels.
 */
function splitIntoSegments(totalHeight: number, maxSegments: number): { segments: Segment[]; omittedRange?: string } {
  const segmentCount = Math.ceil(totalHeight / TILE_HEIGHT);
  const height = segmentCount > maxSegments ? TILE_HEIGHT : Math.ceil(totalHeight / segmentCount);
  const segments = Array.from({ length: Math.min(segmentCount, maxSegments) }, (_, index) => ({
    top: index * height,
    height: Math.min(height, totalHeight - index * height),
  }));
  if (segmentCount <= maxSegments) return { segments };
  const lastSegment = { top: totalHeight - height, height };
  return {
    segments: segments.with(-1, lastSegment),
    omittedRange: `${(maxSegments - 1) * height} to ${lastSegment.top} px`,
  };
}

/** Returns the RGB pixels of `segments` side by side. A single segment is a view of `pixels`, which avoids a copy. */
function joinSegments(
  pixels: Buffer,
  width: number,
  segments: Segment[],
  size: { width: number; height: number },
): Buffer {
  const rowBytes = width * 3;
  const [first] = segments;
  if (first && segments.length === 1)
    return pixels.subarray(first.top * rowBytes, (first.top + first.height) * rowBytes);
  const tile = Buffer.alloc(size.width * size.height * 3, 128);
  segments.forEach(({ top, height }, column) => {
    for (let row = 0; row < height; row++) {
      const targetOffset = (row * size.width + column * (width + GUTTER_WIDTH)) * 3;
      pixels.copy(tile, targetOffset, (top + row) * rowBytes, (top + row + 1) * rowBytes);
    }
  });
  return tile;
}

async function buildTileParts(
  assets: AssetStore,
  viewportName: string,
  screenshot: Screenshot,
  columnCount: number,
  maxTiles: number,
): Promise<Part[]> {
  const { segments, omittedRange } = splitIntoSegments(screenshot.height, columnCount * maxTiles);
  const { width } = screenshot;
  const pixels = await sharp(assets.getVerifiedPath(screenshot.asset)).removeAlpha().raw().toBuffer();
  const groups = Array.from({ length: Math.ceil(segments.length / columnCount) }, (_, index) =>
    segments.slice(index * columnCount, (index + 1) * columnCount),
  );

  const parts = groups.map(async (group): Promise<Part[]> => {
    const raw = {
      width: group.length * (width + GUTTER_WIDTH) - GUTTER_WIDTH,
      height: group[0]?.height ?? 0,
      channels: 3,
    } as const;
    const tile = joinSegments(pixels, width, group, raw);
    const jpegOptions = { quality: 85, chromaSubsampling: "4:4:4", optimiseCoding: false };
    const bytes = await sharp(tile, { raw }).jpeg(jpegOptions).toBuffer();
    const ranges = group.map(({ top, height }) => `${top} to ${top + height}`).join(", ");
    const extent = segments.length === 1 ? "the whole page" : `${ranges} px of ${screenshot.height} px from the top`;
    const columnNote =
      group.length > 1
        ? " The columns follow each other from left to right; the grey bars are not part of the page."
        : "";
    return [
      { text: `${viewportName}, ${width} px wide: ${extent}.${columnNote}` },
      { image: { mime: "image/jpeg", bytes } },
    ];
  });
  const omissionParts = omittedRange
    ? [{ text: `${viewportName}: ${omittedRange} is left out of these pictures. Do not judge that part.` }]
    : [];
  return [...(await Promise.all(parts)).flat(), ...omissionParts];
}

async function buildFrameParts(
  assets: AssetStore,
  screenshot: Screenshot,
  index: number,
  frameCount: number,
): Promise<Part[]> {
  const bytes = await sharp(assets.getVerifiedPath(screenshot.asset)).resize(640).jpeg({ quality: 80 }).toBuffer();
  const text = `The page keeps moving. Its first screen at a later moment, at half size (${index + 1} of ${frameCount}):`;
  return [{ text }, { image: { mime: "image/jpeg", bytes } }];
}

export async function toModelParts(assets: AssetStore, { desktop, phone, frames, notes }: Capture): Promise<Part[]> {
  const imageParts = await Promise.all([
    buildTileParts(assets, "Desktop", desktop, 1, MAX_DESKTOP_TILES),
    buildTileParts(assets, "Phone", phone, PHONE_COLUMN_COUNT, MAX_PHONE_TILES),
    ...frames.map((screenshot, index) => buildFrameParts(assets, screenshot, index, frames.length)),
  ]);
  return [...imageParts.flat(), ...(notes.length > 0 ? [{ text: `About these pictures:\n${notes.join("\n")}` }] : [])];
}
