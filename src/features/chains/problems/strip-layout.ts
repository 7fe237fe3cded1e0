import { formatCount } from "../../../core/format";

/** A problem's range on the strip, in pixels from the strip's left edge. */
export interface StripRange<Item> {
  item: Item;
  title: string;
  start: number;
  end: number;
}

export interface StripLabel<Item> {
  text: string;
  left: number;
  width: number;
  ranges: StripRange<Item>[];
}

const LABEL_GAP = 10;

function getLabelText(ranges: StripRange<unknown>[]): string {
  const title = ranges[0]?.title ?? "";
  if (ranges.some((range) => range.title !== title)) return formatCount(ranges.length, "problem");
  return ranges.length > 1 ? `${title} ×${ranges.length}` : title;
}

/**
 * Positions labels so that each is inside `stripWidth`, overlaps no other, and starts no later than its first range
 * ends. A label that cannot is merged with the previous one.
 */
export function layOutLabels<Item>(
  ranges: StripRange<Item>[],
  stripWidth: number,
  measureText: (text: string) => number,
): StripLabel<Item>[] {
  const labels: StripLabel<Item>[] = [];
  function addLabel(labelRanges: StripRange<Item>[]): void {
    const { start, end } = labelRanges[0] as StripRange<Item>;
    const text = getLabelText(labelRanges);
    const width = Math.min(stripWidth, measureText(text));
    const previous = labels.at(-1);
    const minLeft = previous ? previous.left + previous.width + LABEL_GAP : 0;
    const left = Math.min(Math.max(start, minLeft), stripWidth - width);
    if (previous && (left < minLeft || left > end)) {
      labels.pop();
      addLabel([...previous.ranges, ...labelRanges]);
    } else labels.push({ text, left, width, ranges: labelRanges });
  }
  for (const range of ranges.toSorted((a, b) => a.start - b.start || a.end - b.end)) addLabel([range]);
  return labels;
}

/** Returns the narrowest range within `tolerance` of `position`, so that a range inside another can be clicked. */
export function findRangeAt<Item>(
  ranges: StripRange<Item>[],
  position: number,
  tolerance: number,
): StripRange<Item> | undefined {
  return ranges
    .filter(({ start, end }) => position >= start - tolerance && position <= end + tolerance)
    .sort((a, b) => a.end - a.start - (b.end - b.start))[0];
}
