import type { Point } from "../../core/workflow/document";
import { getBounds, type Rect, translateShape } from "../../editor/layout/rects";

/** An alignment guide line, as a rectangle whose `width` or `height` is 0. */
export type Guide = Rect;

interface Alignment {
  offset: number;
  coordinate: number;
  target: Rect;
}

/** Returns the coordinates of the start, center and end of `rect` on `axis`. */
function getSnapCoordinates(rect: Rect, axis: "x" | "y"): number[] {
  const length = axis === "x" ? rect.width : rect.height;
  return [rect[axis], rect[axis] + length / 2, rect[axis] + length];
}

function findNearestAlignment(
  rect: Rect,
  targets: readonly Rect[],
  axis: "x" | "y",
  threshold: number,
): Alignment | undefined {
  const rectCoordinates = getSnapCoordinates(rect, axis);
  let bestAlignment: Alignment | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const target of targets) {
    getSnapCoordinates(target, axis).forEach((coordinate, index) => {
      const offset = coordinate - (rectCoordinates[index] ?? 0);
      // The distance to `target` breaks ties between targets with the same `offset`.
      const score = Math.abs(offset) + (Math.abs(target.x - rect.x) + Math.abs(target.y - rect.y)) / 1e6;
      if (Math.abs(offset) > threshold || score >= bestScore) return;
      bestAlignment = { offset, coordinate, target };
      bestScore = score;
    });
  }
  return bestAlignment;
}

/**
 * Returns the offset, at most `threshold` per axis, that aligns an edge or the center of `rect` with the same edge or
 * center of one of `targets`, and a guide for each alignment.
 */
export function snapRect(rect: Rect, targets: readonly Rect[], threshold: number): { offset: Point; guides: Guide[] } {
  const xAlignment = findNearestAlignment(rect, targets, "x", threshold);
  const yAlignment = findNearestAlignment(rect, targets, "y", threshold);
  const offset = { x: xAlignment?.offset ?? 0, y: yAlignment?.offset ?? 0 };
  const snappedRect = translateShape(rect, offset);
  const guides: Guide[] = [];
  if (xAlignment) guides.push({ ...getBounds([snappedRect, xAlignment.target]), x: xAlignment.coordinate, width: 0 });
  if (yAlignment) guides.push({ ...getBounds([snappedRect, yAlignment.target]), y: yAlignment.coordinate, height: 0 });
  return { offset, guides };
}
