import { expect, test } from "vitest";
import { MAX_FRAME_COUNT } from "../../../src/nodes/page/animate";
import { MAX_SCREEN_COUNT, planScroll } from "./scroll-plan";

test("a scroll holds at evenly spaced positions, ends at the bottom, and is slowest beside each hold", () => {
  const positions = planScroll({ distance: 1200, screenHeight: 800 }, MAX_SCREEN_COUNT, 900);
  expect(positions.filter(({ delayMs }) => delayMs === 900).map(({ top }) => top)).toEqual([0, 600, 1200]);
  const steps = positions.slice(1, 16).map(({ top }, index) => top - positions[index].top);
  expect(Math.min(...steps)).toBeGreaterThan(0);
  expect(Math.max(steps[0], steps[14]) * 5).toBeLessThan(steps[7]);
});

test("the longest scroll is within the frame limit", () => {
  const positions = planScroll({ distance: 1e6, screenHeight: 800 }, MAX_SCREEN_COUNT, 1000);
  expect(positions.length).toBeLessThanOrEqual(MAX_FRAME_COUNT);
  expect(positions.at(-1).top).toBe(19 * 800);
});

test("a stray margin is not scrolled", () => {
  expect(planScroll({ distance: 8, screenHeight: 800 }, 3, 1000)).toEqual([{ top: 0, delayMs: 1000 }]);
});
