import { createHash } from "node:crypto";

/** A pseudorandom number generator that gives the same sequence for the same `seed` on every platform. */
export class SeededRandom {
  private counter = 0;

  constructor(private readonly seed: string) {}

  nextFloat(min: number, max: number): number {
    const fraction =
      createHash("sha256")
        .update(`${this.counter++} ${this.seed}`)
        .digest()
        .readUInt32BE() /
      2 ** 32;
    return min + fraction * (max - min);
  }

  /** Both `min` and `max` are inclusive. */
  nextInteger(min: number, max: number): number {
    return Math.floor(this.nextFloat(min, max + 1));
  }

  nextBoolean(probability: number): boolean {
    return this.nextFloat(0, 1) < probability;
  }

  pickItem<Item>(items: readonly Item[]): Item {
    return getCyclicItem(items, this.nextInteger(0, items.length - 1));
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const rankedItems = items.map((item) => ({ item, rank: this.nextFloat(0, 1) }));
    return rankedItems.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}

/** Returns the item at `index` modulo the length of `items`. */
export function getCyclicItem<Item>(items: readonly Item[], index: number): Item {
  return items[index % items.length] as Item;
}
