import fc from "fast-check";
import { expect, test } from "vitest";
import { doRectsOverlap } from "../../../editor/layout/rects";
import { getCurvePath, routeEdge } from "./route";

/** Samples the polyline through the coordinates in `path`. The rounded corners lie inside that polyline. */
function samplePathPoints(path) {
  const vertices = [...path.matchAll(/(-?[\d.]+),(-?[\d.]+)/g)].map(([, x, y]) => ({ x: +x, y: +y }));
  return vertices.slice(1).flatMap((to, index) =>
    Array.from({ length: 50 }, (_, step) => ({
      x: vertices[index].x + ((to.x - vertices[index].x) * step) / 50,
      y: vertices[index].y + ((to.y - vertices[index].y) * step) / 50,
      width: 0,
      height: 0,
    })),
  );
}

test("a wire that intersects no node is a Bézier curve", () => {
  const [from, to] = [
    { x: 0, y: 0 },
    { x: 600, y: 40 },
  ];
  expect(routeEdge(from, to, [{ x: 200, y: 200, width: 200, height: 200 }], false)).toBe(getCurvePath(from, to));
});

test("forward and backward wires are routed around the nodes of their row", () => {
  const heights = fc.array(fc.integer({ min: 70, max: 400 }), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(heights, fc.boolean(), fc.boolean(), (innerHeights, isBackward, isDashed) => {
      const row = [240, ...innerHeights, 240].map((height, index) => ({ x: index * 292, y: 0, width: 240, height }));
      const [source, target] = isBackward ? [row.at(-1), row[0]] : [row[0], row.at(-1)];
      const path = routeEdge({ x: source.x + 245, y: 26 }, { x: target.x - 5, y: 46 }, row, isDashed);
      expect(samplePathPoints(path).filter((point) => row.some((node) => doRectsOverlap(node, point)))).toEqual([]);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a backward wire to a lower row is routed around a node in an intermediate row", () => {
  const nodes = [
    { x: 900, y: 0, width: 240, height: 240 },
    { x: 1100, y: 370, width: 240, height: 240 },
    { x: 0, y: 720, width: 240, height: 240 },
  ];
  const points = samplePathPoints(routeEdge({ x: 1140, y: 25 }, { x: 0, y: 745 }, nodes, false));
  expect(points.filter((point) => doRectsOverlap(nodes[1], point))).toEqual([]);
});
