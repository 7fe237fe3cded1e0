import fc from "fast-check";
import { expect, test } from "vitest";
import { findRangeAt, layOutLabels } from "./strip-layout";

const measureText = (text) => text.length * 7;
const createRange = (start, end, title = "Text is cut off") => ({ item: `${start}-${end}`, title, start, end });

test("labels stay inside the strip, never overlap, and cover every range once", () => {
  const rangeArbitrary = fc.tuple(fc.nat(100), fc.nat(100), fc.constantFrom("Overlap", "Page scrolls sideways"));
  fc.assert(
    fc.property(
      fc.array(rangeArbitrary, { maxLength: 30 }),
      fc.integer({ min: 60, max: 1600 }),
      (tuples, stripWidth) => {
        const ranges = tuples.map(([a, b, title]) =>
          createRange((Math.min(a, b) * stripWidth) / 100, (Math.max(a, b) * stripWidth) / 100, title),
        );
        const labels = layOutLabels(ranges, stripWidth, measureText);
        const edges = [0, ...labels.flatMap(({ left, width }) => [left, left + width]), stripWidth];
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
        expect(labels.flatMap((label) => label.ranges)).toHaveLength(ranges.length);
      },
    ),
    { seed: 15, numRuns: 150 },
  );
});

test.each([
  [
    "distant ranges keep their titles",
    [createRange(0, 20), createRange(300, 320, "Overlap")],
    ["Text is cut off", "Overlap"],
  ],
  ["adjacent ranges share a count", [createRange(0, 20), createRange(30, 40, "Overlap")], ["2 problems"]],
  ["adjacent ranges of one kind keep their title", [createRange(0, 20), createRange(30, 40)], ["Text is cut off ×2"]],
])("%s", (_, ranges, expectedTexts) => {
  expect(layOutLabels(ranges, 600, measureText).map(({ text }) => text)).toEqual(expectedTexts);
});

test("a click selects the narrowest range under it", () => {
  const ranges = [createRange(0, 200), createRange(100, 101)];
  expect([50, 103, 300].map((position) => findRangeAt(ranges, position, 3)?.item)).toEqual([
    "0-200",
    "100-101",
    undefined,
  ]);
});
