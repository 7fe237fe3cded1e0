import type { Anchor } from "../../src/nodes/image-fields";

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  left: number;
  top: number;
}

export function scaleSize({ width, height }: Size, scale: number): Size {
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Returns the largest size with the aspect ratio of `size` that fits in `container`. */
export function fitWithin(size: Size, container: Size): Size {
  return scaleSize(size, Math.min(container.width / size.width, container.height / size.height));
}

export function createSquareSize(edge: number): Size {
  return { width: edge, height: edge };
}

/** Positions a box of the given size at `anchor` in `container`, inset by `margin`. */
export function getAnchoredBox({ width, height }: Size, container: Size, anchor: Anchor, margin = 0): Box {
  const getOffset = (freeSpace: number, startKeyword: string, endKeyword: string): number => {
    if (anchor.includes(startKeyword)) return margin;
    return anchor.includes(endKeyword) ? freeSpace - margin : Math.floor(freeSpace / 2);
  };
  return {
    width,
    height,
    left: getOffset(container.width - width, "left", "right"),
    top: getOffset(container.height - height, "top", "bottom"),
  };
}

/** Returns the part of `box` that is inside `container`, or undefined if they do not overlap. */
export function intersectBox(box: Box, container: Size): Box | undefined {
  const [left, top] = [Math.max(0, box.left), Math.max(0, box.top)];
  const width = Math.min(container.width, box.left + box.width) - left;
  const height = Math.min(container.height, box.top + box.height) - top;
  return width > 0 && height > 0 ? { left, top, width, height } : undefined;
}
