import fc from "fast-check";
import { expect, test } from "vitest";
import { createAreaFromCorners, fitAreaToRatio, moveArea } from "./crop-area";

const createDoubleArbitrary = (min, max) => fc.double({ min, max, noNaN: true });
const createPointArbitrary = (min, max) =>
  fc.record({ x: createDoubleArbitrary(min, max), y: createDoubleArbitrary(min, max) });

test("for any pointer position, the area is not empty, keeps its aspect ratio and stays within the image", () => {
  const ratioArbitrary = fc.option(createDoubleArbitrary(0.2, 5), { nil: undefined });
  fc.assert(
    fc.property(
      createPointArbitrary(0, 1),
      createPointArbitrary(-1, 2),
      createPointArbitrary(-2, 2),
      ratioArbitrary,
      (corner, pointer, delta, ratio) => {
        const area = createAreaFromCorners(corner, pointer, ratio);
        for (const { x, y, width, height } of [area, moveArea(area, delta)]) {
          expect(Math.min(x, y)).toBeGreaterThanOrEqual(0);
          expect(Math.min(width, height)).toBeGreaterThan(0);
          expect(Math.max(x + width, y + height)).toBeLessThanOrEqual(1 + 1e-9);
          if (ratio) expect(width / height).toBeCloseTo(ratio);
        }
      },
    ),
    { seed: 7 },
  );
});

test("fitting an area to an aspect ratio centers the result", () => {
  expect(fitAreaToRatio({ x: 0, y: 0, width: 1, height: 1 }, 0.5)).toEqual({ x: 0.25, y: 0, width: 0.5, height: 1 });
});
