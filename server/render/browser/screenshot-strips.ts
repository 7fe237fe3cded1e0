import { sharp } from "../../storage/assets/sharp";

/** Chromium crops the surface of a filter, a mask or a group opacity to 16,384 px, and leaves the rest blank. */
export const MAX_SURFACE_PX = 16_384;
/** Leaves a margin for a filter that paints outside its element. */
const STRIP_PX = 15_000;

export interface ScreenshotArea {
  x?: number;
  y?: number;
  width: number;
  height: number;
  scale?: number;
}

/** Captures `area` in horizontal strips and joins them. `pixelRatio` is the number of image pixels per CSS pixel. */
export async function captureInStrips(
  area: ScreenshotArea,
  pixelRatio: number,
  capturePng: (strip: ScreenshotArea) => Promise<Buffer>,
): Promise<ReturnType<typeof sharp>> {
  const stripHeight = Math.floor(STRIP_PX / pixelRatio);
  const pngs: Buffer[] = [];
  for (let offset = 0; offset < area.height; offset += stripHeight) {
    const height = Math.min(stripHeight, area.height - offset);
    pngs.push(await capturePng({ ...area, y: (area.y ?? 0) + offset, height }));
  }
  const sizes = await Promise.all(pngs.map((png) => sharp(png).metadata()));
  const width = Math.max(...sizes.map((size) => size.width));
  const height = sizes.reduce((total, size) => total + size.height, 0);
  // `join` pads the last strip to the height of the others.
  return sharp(pngs, { join: { across: 1 } }).extract({ left: 0, top: 0, width, height });
}
