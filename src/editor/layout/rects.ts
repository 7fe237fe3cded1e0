import type { Size } from "../../core/workflow/body-size";
import type { Point } from "../../core/workflow/document";

export type Rect = Point & Size;

export const ORIGIN: Point = { x: 0, y: 0 };
/** The height of a node's title, which is drawn above its box. */
export const TITLE_HEIGHT = 30;
/** The padding between the outline of a region or group and its nodes. */
export const FRAME_PADDING = 20;

export function translateShape<Shape extends Point>(shape: Shape, offset: Point): Shape {
  return { ...shape, x: shape.x + offset.x, y: shape.y + offset.y };
}

export function getOffset(from: Point, to: Point): Point {
  return { x: Math.round(to.x - from.x), y: Math.round(to.y - from.y) };
}

export function getCenter({ x, y, width, height }: Rect): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

export function expandRect({ x, y, width, height }: Rect, padding: number, topPadding = padding): Rect {
  return { x: x - padding, y: y - topPadding, width: width + 2 * padding, height: height + padding + topPadding };
}

export function doRectsOverlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function getBounds(rects: readonly Rect[]): Rect {
  const x = Math.min(...rects.map((rect) => rect.x));
  const y = Math.min(...rects.map((rect) => rect.y));
  const width = Math.max(...rects.map((rect) => rect.x + rect.width)) - x;
  return { x, y, width, height: Math.max(...rects.map((rect) => rect.y + rect.height)) - y };
}

/** Returns the smallest non-negative distance along `axis` at which `movingRects` overlap none of `obstacles`. */
export function getClearance(movingRects: readonly Rect[], obstacles: readonly Rect[], axis: "x" | "y"): number {
  const [length, crossAxis, crossLength] =
    axis === "x" ? (["width", "y", "height"] as const) : (["height", "x", "width"] as const);
  const blockedRanges = movingRects.flatMap((rect) =>
    obstacles
      .filter(
        (obstacle) =>
          rect[crossAxis] < obstacle[crossAxis] + obstacle[crossLength] &&
          obstacle[crossAxis] < rect[crossAxis] + rect[crossLength],
      )
      .map((obstacle) => ({
        from: obstacle[axis] - rect[axis] - rect[length],
        to: obstacle[axis] + obstacle[length] - rect[axis],
      })),
  );
  let distance = 0;
  for (const { from, to } of blockedRanges.sort((a, b) => a.from - b.from)) {
    if (from < distance) distance = Math.max(distance, to);
  }
  return distance;
}
