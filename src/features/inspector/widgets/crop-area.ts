/** A rectangle in fractions of the image's width and height, from 0 to 1. */
export interface CropArea {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface RelativePoint {
  x: number;
  y: number;
}

const MIN_SIZE = 0.01;

function clampValue(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

export function moveArea(area: CropArea, delta: RelativePoint): CropArea {
  return {
    ...area,
    x: clampValue(area.x + delta.x, 0, 1 - area.width),
    y: clampValue(area.y + delta.y, 0, 1 - area.height),
  };
}

/**
 * Returns the area from the fixed `corner` to `pointer`, clamped to the image. `ratio` is width / height in relative
 * units.
 */
export function createAreaFromCorners(corner: RelativePoint, pointer: RelativePoint, ratio?: number): CropArea {
  const extendsLeft = corner.x > 1 - MIN_SIZE || (pointer.x < corner.x && corner.x >= MIN_SIZE);
  const extendsUp = corner.y > 1 - MIN_SIZE || (pointer.y < corner.y && corner.y >= MIN_SIZE);
  const maxSize = { x: extendsLeft ? corner.x : 1 - corner.x, y: extendsUp ? corner.y : 1 - corner.y };
  let width = clampValue(extendsLeft ? corner.x - pointer.x : pointer.x - corner.x, MIN_SIZE, maxSize.x);
  let height = clampValue(extendsUp ? corner.y - pointer.y : pointer.y - corner.y, MIN_SIZE, maxSize.y);
  if (ratio) {
    width = Math.min(Math.max(width, height * ratio), maxSize.x, maxSize.y * ratio);
    height = Math.min(width / ratio, maxSize.y);
  }
  return { x: extendsLeft ? corner.x - width : corner.x, y: extendsUp ? corner.y - height : corner.y, width, height };
}

/**
 * Returns the largest centered rectangle in `area` with the aspect `ratio`, which is the region that the crop outputs.
 */
export function fitAreaToRatio(area: CropArea, ratio?: number): CropArea {
  if (!ratio) return area;
  const width = Math.min(area.width, area.height * ratio);
  const height = Math.min(area.height, width / ratio);
  return { x: area.x + (area.width - width) / 2, y: area.y + (area.height - height) / 2, width, height };
}
