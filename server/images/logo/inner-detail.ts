import { isLight } from "../background";
import { type Rgb, toRgb } from "../color";
import { findDominantColors } from "../dominant-colors";
import { createSquareSize, fitWithin } from "../geometry";
import { forEachNeighbor, forEachRow, getColorAt, getColorDistanceAt, type Pixels, readPixels } from "../pixels";
import { quantizeImage, TRANSPARENT_INDEX } from "../quantize";
import { DisjointSets, findRegions, type Regions } from "../regions";
import type { ImageSource } from "../source";

/** `pixels` is the logo at the analysis size. `mask` is 1 for each pixel that is transparent in a one-color version. */
export interface InnerDetail {
  pixels: Pixels;
  mask: Uint8Array;
}

/** An area of one color or one gradient. */
interface Segment {
  area: number;
  lightArea: number;
  /** The length of the segment's boundary with transparent pixels or the image border. */
  exposedLength: number;
  /** The length of the boundary with each adjacent segment. */
  neighbors: Map<Segment, number>;
  role?: "foreground" | "knockout";
}

interface Boundary {
  first: number;
  second: number;
  length: number;
  contrastSum: number;
}

const ANALYSIS_SIZE = createSquareSize(1024);
const PALETTE_SIZE = 12;
const WHITE: Rgb = [255, 255, 255];
/** Two regions whose boundary has a lower mean contrast (0 to 255) belong to one gradient. */
const MIN_EDGE_CONTRAST = 24;
const MIN_DETAIL_AREA = 16;
const MIN_EXPOSED_PERIMETER_FRACTION = 0.25;
const MIN_ENCLOSED_PERIMETER_FRACTION = 0.4;
const OUTSIDE_REGION_ID = -1;

/**
 * Finds the details that would be invisible if `source` were filled with one color. Returns undefined if there are
 * none.
 */
export async function findInnerDetail(source: ImageSource): Promise<InnerDetail | undefined> {
  const size = fitWithin(source, ANALYSIS_SIZE);
  const pixels = await readPixels(await source.createPipeline(size));
  const palette = (await findDominantColors(source, PALETTE_SIZE)).map(({ hex }) => toRgb(hex));
  // Fine white detail can cover too few pixels to be a dominant color.
  if (!palette.some(isLight)) palette.push(WHITE);
  const labels = await quantizeImage(source, size, palette);
  const regions = await findRegions(labels, size);
  // Upscaling a raster image widens its antialiased edges.
  const edgeRadius = Math.ceil(2 * Math.max(1, source.vector ? 1 : size.width / source.width));
  const segments = await groupIntoSegments(
    regions,
    labels,
    palette,
    await measureBoundaries(regions, labels, pixels, edgeRadius),
  );
  assignRoles([...new Set(segments)].filter(({ area }) => area > 0));

  const isDetail = segments.map(({ role, area }) => role === "knockout" && area >= MIN_DETAIL_AREA);
  if (!isDetail.includes(true)) return undefined;
  const mask = new Uint8Array(labels.length);
  await forEachRow(size, (y) => {
    for (let x = 0, index = y * size.width; x < size.width; x++, index++) {
      if (!isDetail[regions.ids[index] as number]) continue;
      // Also covers the faint pixels where a detail meets transparency.
      forEachNeighbor(size, x, y, 2, (neighborIndex) => {
        if (neighborIndex === index || labels[neighborIndex] === TRANSPARENT_INDEX) mask[neighborIndex] = 1;
      });
    }
  });
  return { pixels, mask };
}

async function measureBoundaries(
  { ids, width, height }: Regions,
  labels: Uint8Array,
  { data }: Pixels,
  radius: number,
): Promise<Boundary[]> {
  const boundaries = new Map<string, Boundary>();
  const getRegionId = (x: number, y: number): number =>
    x < 0 || y < 0 || x >= width || y >= height || labels[y * width + x] === TRANSPARENT_INDEX
      ? OUTSIDE_REGION_ID
      : (ids[y * width + x] as number);

  /** Measures between the pixel at `x`, `y` and the one before it in the direction `dx`, `dy`. */
  function addBoundary(x: number, y: number, dx: number, dy: number): void {
    const previousRegionId = getRegionId(x - dx, y - dy);
    const currentRegionId = getRegionId(x, y);
    if (previousRegionId === currentRegionId) return;
    const [first, second] = [Math.min(previousRegionId, currentRegionId), Math.max(previousRegionId, currentRegionId)];
    const boundary = boundaries.get(`${first} ${second}`) ?? { first, second, length: 0, contrastSum: 0 };
    boundaries.set(`${first} ${second}`, boundary);
    let contrast = 0;
    for (let step = 0; step < radius; step++) {
      const [x1, y1, x2, y2] = [x - dx * (step + 1), y - dy * (step + 1), x + dx * step, y + dy * step];
      if (getRegionId(x1, y1) === OUTSIDE_REGION_ID || getRegionId(x2, y2) === OUTSIDE_REGION_ID) break;
      contrast = Math.max(
        contrast,
        getColorDistanceAt(data, (y1 * width + x1) * 4, getColorAt(data, (y2 * width + x2) * 4)),
      );
    }
    boundary.length++;
    boundary.contrastSum += contrast;
  }

  await forEachRow({ width, height: height + 1 }, (y) => {
    for (let x = 0; x <= width; x++) {
      addBoundary(x, y, 1, 0);
      addBoundary(x, y, 0, 1);
    }
  });
  return [...boundaries.values()];
}

/** Returns the segment of each region. Regions with a low-contrast boundary are merged into one segment. */
async function groupIntoSegments(
  regions: Regions,
  labels: Uint8Array,
  palette: Rgb[],
  boundaries: Boundary[],
): Promise<Segment[]> {
  const { ids, firstPixels, width } = regions;
  const sets = new DisjointSets(firstPixels.length);
  for (const { first, second, length, contrastSum } of boundaries) {
    if (first !== OUTSIDE_REGION_ID && contrastSum < MIN_EDGE_CONTRAST * length) sets.mergeSets(first, second);
  }
  const segments: Segment[] = [];
  for (const id of firstPixels.keys()) {
    segments.push(segments[sets.findRoot(id)] ?? { area: 0, lightArea: 0, exposedLength: 0, neighbors: new Map() });
  }
  const isLightLabel = palette.map(isLight);
  await forEachRow(regions, (y) => {
    for (let index = y * width; index < (y + 1) * width; index++) {
      if (labels[index] === TRANSPARENT_INDEX) continue;
      const segment = segments[ids[index] as number] as Segment;
      segment.area++;
      if (isLightLabel[labels[index] as number]) segment.lightArea++;
    }
  });
  for (const { first, second, length } of boundaries) {
    const [segment, otherSegment] = [segments[second] as Segment, segments[first]];
    if (!otherSegment) segment.exposedLength += length;
    else if (otherSegment !== segment) {
      segment.neighbors.set(otherSegment, (segment.neighbors.get(otherSegment) ?? 0) + length);
      otherSegment.neighbors.set(segment, (otherSegment.neighbors.get(segment) ?? 0) + length);
    }
  }
  return segments;
}

/**
 * Sets `role`: light segments enclosed by darker ones are knockouts, and segments on the outline are foreground. Every
 * other segment gets the opposite role of its surroundings.
 */
function assignRoles(segments: Segment[]): void {
  const isLightSegment = ({ area, lightArea }: Segment): boolean => lightArea > area / 2;
  const measureContact = (segment: Segment, predicate: (neighbor: Segment) => boolean): number =>
    [...segment.neighbors].reduce((sum, [neighbor, length]) => sum + (predicate(neighbor) ? length : 0), 0);
  const measurePerimeter = (segment: Segment): number => segment.exposedLength + measureContact(segment, () => true);

  for (const segment of segments.filter(isLightSegment)) {
    const enclosedLength = measureContact(segment, (neighbor) => !isLightSegment(neighbor));
    if (enclosedLength >= MIN_ENCLOSED_PERIMETER_FRACTION * measurePerimeter(segment)) segment.role = "knockout";
  }
  for (const segment of segments.filter(({ role }) => !role)) {
    const exposedLength = segment.exposedLength + measureContact(segment, ({ role }) => role === "knockout");
    if (exposedLength >= MIN_EXPOSED_PERIMETER_FRACTION * measurePerimeter(segment)) segment.role = "foreground";
  }
  // Assign the remaining roles breadth-first, from the outside inward.
  for (let layer = segments.filter(({ role }) => role); layer.length > 0; ) {
    layer = [...new Set(layer.flatMap(({ neighbors }) => [...neighbors.keys()].filter(({ role }) => !role)))];
    const isOnForeground = layer.map(
      (segment) =>
        measureContact(segment, ({ role }) => role === "foreground") >
        measureContact(segment, ({ role }) => role === "knockout"),
    );
    for (const [index, segment] of layer.entries()) segment.role = isOnForeground[index] ? "knockout" : "foreground";
  }
}
