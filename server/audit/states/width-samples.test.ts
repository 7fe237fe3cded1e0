import fc from "fast-check";
import { expect, test } from "vitest";
import { planWidthSamples } from "./width-samples";

const getRanges = (starts) =>
  planWidthSamples(starts).map(({ width, minWidth, maxWidth }) => [minWidth, width, maxWidth]);

test("each breakpoint interval has a sample, and the desktop and the phone come first", () => {
  expect(getRanges([481, 701, 981])).toEqual([
    [981, 1280, 1920],
    [320, 390, 480],
    [701, 820, 980],
    [481, 590, 700],
  ]);
});

test("without breakpoints, a sample stands for the widths that are nearest to it", () => {
  expect(getRanges([])).toEqual([
    [1050, 1280, 1920],
    [320, 390, 604],
    [605, 820, 1049],
  ]);
});

test("at most 12 samples cover every width exactly once, and each lies in its own range", () => {
  const coversAllWidths = (starts) => {
    const ranges = getRanges(starts).sort(([a], [b]) => a - b);
    expect(ranges.length).toBeLessThanOrEqual(12);
    expect([...ranges.map(([minWidth]) => minWidth), 1921]).toEqual([
      320,
      ...ranges.map(([, , maxWidth]) => maxWidth + 1),
    ]);
    expect(ranges.filter(([minWidth, width, maxWidth]) => width < minWidth || width > maxWidth)).toEqual([]);
  };
  fc.assert(fc.property(fc.array(fc.integer({ min: 0, max: 2500 }), { maxLength: 40, size: "max" }), coversAllWidths), {
    seed: 1,
  });
});
