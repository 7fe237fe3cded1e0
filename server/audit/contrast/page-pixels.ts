import type { Tab } from "../../render/browser/tab";
import { sharp } from "../../storage/assets/sharp";
import type { Edges } from "./in-page/paint-context";

/** Below this vertical distance in px, one screenshot of two areas is faster than two screenshots. */
const MAX_GAP = 1_000;
/** Limits the memory that Chromium needs for one screenshot. */
const MAX_REGION_HEIGHT = 8_000;

/** Returns the pixel at a position in the page as 0xRRGGBB. */
export type ReadPixel = (x: number, y: number) => number;

function mergeEdges(a: Edges, b: Edges): Edges {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/** Returns few regions such that each of `areas` lies inside one. */
function planRegions(areas: Edges[]): Edges[] {
  const regions: Edges[] = [];
  for (const area of areas.toSorted((a, b) => a.top - b.top)) {
    const last = regions.at(-1);
    if (last && area.top - last.bottom < MAX_GAP && area.bottom - last.top <= MAX_REGION_HEIGHT)
      regions[regions.length - 1] = mergeEdges(last, area);
    else regions.push(area);
  }
  return regions;
}

/** Takes screenshots that cover `areas`. The result must be read only inside them. */
export async function capturePixels(tab: Tab, areas: Edges[]): Promise<ReadPixel> {
  const viewport = await tab.callFunction(() => ({ width: innerWidth, height: innerHeight }));
  const images: (Edges & { data: Buffer; info: { width: number; channels: number } })[] = [];
  for (const region of planRegions(areas)) {
    const { left, top, right, bottom } = region;
    const isBeyondViewport = bottom > viewport.height || right > viewport.width;
    const png = await tab.takeScreenshot(
      { x: left, y: top, width: right - left, height: bottom - top },
      isBeyondViewport,
    );
    images.push({ ...region, ...(await sharp(png).raw().toBuffer({ resolveWithObject: true })) });
  }
  return (x, y) => {
    const image = images.find(({ left, top, right, bottom }) => y >= top && y < bottom && x >= left && x < right);
    if (!image) throw new RangeError(`The pixel (${x}, ${y}) is outside the captured areas.`);
    const { data, info, left, top } = image;
    return data.readUIntBE(((y - top) * info.width + x - left) * info.channels, 3);
  };
}
