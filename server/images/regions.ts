import type { Size } from "./geometry";
import { forEachRow } from "./pixels";

/** The connected areas of equal label, numbered in the order of their first pixels. */
export interface Regions extends Size {
  /** The region id of each pixel. */
  ids: Int32Array;
  /** The index of each region's first pixel. */
  firstPixels: number[];
}

/** Disjoint sets of indexes, each represented by its lowest member. */
export class DisjointSets {
  private readonly parents: Int32Array;

  constructor(count: number) {
    this.parents = new Int32Array(count).map((_, index) => index);
  }

  findRoot(index: number): number {
    const { parents } = this;
    let currentIndex = index;
    while (parents[currentIndex] !== currentIndex) {
      parents[currentIndex] = parents[parents[currentIndex] as number] as number;
      currentIndex = parents[currentIndex] as number;
    }
    return currentIndex;
  }

  mergeSets(first: number, second: number): void {
    const [firstRoot, secondRoot] = [this.findRoot(first), this.findRoot(second)];
    this.parents[Math.max(firstRoot, secondRoot)] = Math.min(firstRoot, secondRoot);
  }
}

export async function findRegions(labels: Uint8Array, { width, height }: Size): Promise<Regions> {
  const sets = new DisjointSets(labels.length);
  await forEachRow({ width, height }, (y) => {
    for (let x = 0, index = y * width; x < width; x++, index++) {
      if (x > 0 && labels[index] === labels[index - 1]) sets.mergeSets(index, index - 1);
      if (y > 0 && labels[index] === labels[index - width]) sets.mergeSets(index, index - width);
    }
  });
  const ids = new Int32Array(labels.length);
  const firstPixels: number[] = [];
  await forEachRow({ width, height }, (y) => {
    for (let index = y * width; index < (y + 1) * width; index++) {
      const root = sets.findRoot(index);
      ids[index] = root === index ? firstPixels.push(index) - 1 : (ids[root] as number);
    }
  });
  return { width, height, ids, firstPixels };
}
