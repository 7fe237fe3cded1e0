import type { Size } from "../geometry";
import { forEachRow } from "../pixels";
import { findRegions } from "../regions";

type Point = [x: number, y: number];

interface Region {
  isBackground: boolean;
  touchesBorder: boolean;
  /** The region that encloses this one, unless this one touches the border. */
  parent?: Region;
  area: number;
  /** `area` plus the areas of all enclosed regions. */
  filledArea: number;
  /** The corners at the ends of each horizontal run, from top to bottom. */
  outline: Point[];
}

/** Solidity is the ratio of a region's area to the area of its convex hull. */
const MIN_BADGE_SOLIDITY = 0.9;
const MAX_DETAIL_SOLIDITY = 0.8;
/** A region whose `area` is a smaller fraction of its `filledArea` is an outline, like the ring of ®. */
const MIN_BADGE_COVERAGE = 0.5;
const MIN_DETAIL_AREA_FRACTION = 0.005;

/**
 * Clears the entries of `backgroundMask` that are detail inside a badge: a convex, mostly solid shape with a concave
 * hole. The counters of letters are convex, so they remain background.
 */
export async function excludeBadgeDetail(backgroundMask: Uint8Array, size: Size): Promise<void> {
  const { width, height, ids, firstPixels } = await findRegions(backgroundMask, size);
  const regions = firstPixels.map(
    (index): Region => ({
      isBackground: backgroundMask[index] !== 0,
      touchesBorder: false,
      area: 0,
      filledArea: 0,
      outline: [],
    }),
  );
  const getRegion = (index: number): Region => regions[ids[index] as number] as Region;
  await forEachRow(size, (y) => {
    for (let start = 0, end = 0; start < width; start = end) {
      while (end < width && ids[y * width + end] === ids[y * width + start]) end++;
      const region = getRegion(y * width + start);
      region.area += end - start;
      region.outline.push([start, y], [end, y], [start, y + 1], [end, y + 1]);
      region.touchesBorder ||= start === 0 || end === width || y === 0 || y === height - 1;
    }
  });
  // A region comes after the one that encloses it, so its filled area is complete before it is added.
  for (const index of firstPixels.toReversed()) {
    const region = getRegion(index);
    region.filledArea += region.area;
    if (region.touchesBorder) continue;
    region.parent = getRegion(index - width);
    region.parent.filledArea += region.filledArea;
  }

  const badges = new Set<Region>();
  for (const { isBackground, parent, area, outline } of regions) {
    if (!isBackground || !parent || badges.has(parent) || area < MIN_DETAIL_AREA_FRACTION * parent.filledArea) continue;
    if (parent.area < MIN_BADGE_COVERAGE * parent.filledArea) continue;
    if (area > MAX_DETAIL_SOLIDITY * measureHullArea(outline)) continue;
    if (parent.filledArea >= MIN_BADGE_SOLIDITY * measureHullArea(parent.outline)) badges.add(parent);
  }
  for (const region of regions) if (region.parent && badges.has(region.parent)) badges.add(region);
  const isInBadge = regions.map((region) => badges.has(region));
  await forEachRow(size, (y) => {
    for (let index = y * width; index < (y + 1) * width; index++) {
      if (isInBadge[ids[index] as number]) backgroundMask[index] = 0;
    }
  });
}

/** Builds the convex hull with Andrew's monotone chain algorithm. */
function measureHullArea(points: Point[]): number {
  const computeCrossProduct = (origin: Point, a: Point, b: Point): number =>
    (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0]);
  const buildChain = (orderedPoints: Point[]): Point[] => {
    const chain: Point[] = [];
    for (const point of orderedPoints) {
      while (chain.length > 1 && computeCrossProduct(chain.at(-2) as Point, chain.at(-1) as Point, point) <= 0)
        chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  const sortedPoints = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const hull = [...buildChain(sortedPoints), ...buildChain(sortedPoints.toReversed())];
  return (
    hull.reduce((sum, point, index) => sum + computeCrossProduct([0, 0], hull.at(index - 1) as Point, point), 0) / 2
  );
}
