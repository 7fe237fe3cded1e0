import { formatHex, oklab } from "culori";
import { AppError } from "../../src/core/errors";
import { fromRgb } from "./color";
import { createSquareSize, fitWithin } from "./geometry";
import { getColorAt, isFlat, type Pixels, readPixels } from "./pixels";
import type { ImageSource } from "./source";

type Lab = [number, number, number];

/** A group of nearly equal colors. `hex` is the most frequent one, and `weight` is the pixel count of all. */
interface ColorBin {
  hex: string;
  lab: Lab;
  weight: number;
}

const SAMPLE_SIZE = createSquareSize(320);
/** The Oklab distance below which two colors count as one palette color. */
const MIN_COLOR_DISTANCE = 0.045;
const MIN_CLUSTER_FRACTION = 0.002;

/**
 * Returns up to `count` colors by k-means clustering, the most frequent first. A flat color is returned exactly; in a
 * photo, each color is the centroid of its cluster.
 */
export async function findDominantColors(
  source: ImageSource,
  count: number,
): Promise<{ hex: string; share: number }[]> {
  const size = fitWithin(source, SAMPLE_SIZE);
  const image = source.vector
    ? await source.createPipeline(size)
    : (await source.createPipeline()).resize({ ...size, fit: "fill", kernel: "nearest", withoutEnlargement: true });
  const bins = toBins(sampleColors(await readPixels(image)));
  if (bins.length === 0) throw new AppError("invalid", "The image is fully transparent, so it has no colours.");

  let clusters = assignClusters(bins, selectInitialCentroids(bins, count));
  for (let iteration = 0; iteration < 8; iteration++) clusters = assignClusters(bins, clusters.map(computeCentroid));
  const mainClusters = clusters.filter((cluster) => sumWeights(cluster) >= MIN_CLUSTER_FRACTION * sumWeights(bins));
  return mainClusters
    .map((cluster) => {
      const [largestBin] = cluster as [ColorBin];
      const [l, a, b] = computeCentroid(cluster);
      const hex = largestBin.weight > sumWeights(cluster) / 3 ? largestBin.hex : formatHex({ mode: "oklab", l, a, b });
      return { hex, share: sumWeights(cluster) / sumWeights(mainClusters.flat()) };
    })
    .sort((a, b) => b.share - a.share);
}

/** Returns visible pixels as 0xrrggbb. If most of them are in flat areas, antialiased edge pixels are excluded. */
function sampleColors(pixels: Pixels): number[] {
  const { data } = pixels;
  const visibleColors: number[] = [];
  const flatColors: number[] = [];
  for (let offset = 0; offset < data.length; offset += 4) {
    if ((data[offset + 3] as number) < 128) continue;
    const color = getColorAt(data, offset);
    const packedColor = (color[0] << 16) | (color[1] << 8) | color[2];
    visibleColors.push(packedColor);
    if (isFlat(pixels, offset, 8)) flatColors.push(packedColor);
  }
  return flatColors.length > visibleColors.length * 0.6 ? flatColors : visibleColors;
}

/** Groups `colors` by the top five bits of each channel, sorted by descending `weight`. */
function toBins(colors: number[]): ColorBin[] {
  const counts = new Map<number, number>();
  for (const color of colors) counts.set(color, (counts.get(color) ?? 0) + 1);
  const bins = new Map<number, ColorBin>();
  for (const [color, weight] of [...counts].sort((a, b) => b[1] - a[1])) {
    const bin = bins.get(color & 0xf8f8f8) ?? toBin(fromRgb([color >> 16, (color >> 8) & 255, color & 255]));
    bin.weight += weight;
    bins.set(color & 0xf8f8f8, bin);
  }
  return [...bins.values()].sort((a, b) => b.weight - a.weight);
}

function toBin(hex: string): ColorBin {
  const { l = 0, a = 0, b = 0 } = oklab(hex) ?? {};
  return { hex, lab: [l, a, b], weight: 0 };
}

/** Prefers bins that are frequent and far from earlier centroids, so that a small accent color gets a cluster. */
function selectInitialCentroids(bins: ColorBin[], count: number): Lab[] {
  const centroids: Lab[] = [];
  const minDistances = bins.map(() => 1);
  while (centroids.length < count) {
    const scores = bins.map(({ weight }, index) => {
      const minDistance = minDistances[index] as number;
      return minDistance < MIN_COLOR_DISTANCE ? 0 : minDistance * Math.sqrt(weight);
    });
    const maxScore = Math.max(...scores);
    if (maxScore === 0) break;
    const { lab } = bins[scores.indexOf(maxScore)] as ColorBin;
    centroids.push(lab);
    for (const [index, bin] of bins.entries())
      minDistances[index] = Math.min(minDistances[index] as number, computeDistance(bin.lab, lab));
  }
  return centroids;
}

function assignClusters(bins: ColorBin[], centroids: Lab[]): ColorBin[][] {
  const clusters = centroids.map((): ColorBin[] => []);
  for (const bin of bins) {
    const distances = centroids.map((centroid) => computeDistance(bin.lab, centroid));
    clusters[distances.indexOf(Math.min(...distances))]?.push(bin);
  }
  return clusters.filter((cluster) => cluster.length > 0);
}

function computeDistance(a: Lab, b: Lab): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

function sumWeights(bins: ColorBin[]): number {
  return bins.reduce((sum, { weight }) => sum + weight, 0);
}

function computeCentroid(cluster: ColorBin[]): Lab {
  const computeMean = (axis: 0 | 1 | 2): number =>
    cluster.reduce((sum, { lab, weight }) => sum + lab[axis] * weight, 0) / sumWeights(cluster);
  return [computeMean(0), computeMean(1), computeMean(2)];
}
