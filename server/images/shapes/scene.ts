import { formatHex8, interpolate } from "culori";
import { toHex } from "../color";
import type { Size } from "../geometry";
import { toFillAttributes } from "../svg";
import { getCyclicItem, type SeededRandom } from "./seeded-random";

/** The input of a style renderer. The shorter side is always `SHORT_SIDE_LENGTH` units long. */
export interface Scene extends Size {
  random: SeededRandom;
  /** Foreground colors, ordered so that adjacent ones interpolate well. */
  colors: string[];
  backgroundColor: string;
  /** Increases by one for each copy, so that a style can select a different motif for each. */
  variantIndex: number;
  /** The size of one output pixel, in scene units. */
  pixelSize: number;
  repeats?: number;
  angle?: number;
}

export const SHORT_SIDE_LENGTH = 1000;
/** Limits the element count for extreme aspect ratios, which would otherwise be too large to render. */
const MAX_CELLS_PER_SIDE = 120;

export function repeatMarkup(count: number, createMarkup: (index: number) => string): string {
  return Array.from({ length: Math.ceil(count) }, (_, index) => createMarkup(index)).join("");
}

export function createFilledPath(pathData: string, color: string): string {
  return `<path d="${pathData}" ${toFillAttributes(color)}/>`;
}

export function createStrokedPath(pathData: string, color: string, width: number, lineCap = "round"): string {
  return `<path d="${pathData}" fill="none" stroke="${color}" stroke-width="${width}" stroke-linecap="${lineCap}"/>`;
}

export function createGroup(transform: string, content: string): string {
  return `<g transform="${transform}">${content}</g>`;
}

export function getCirclePathData(x: number, y: number, radius: number): string {
  return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
}

export function getRectPathData(x: number, y: number, width: number, height: number): string {
  return `M${x} ${y}h${width}v${height}h${-width}z`;
}

/** `degrees` is measured clockwise from the top. */
export function polarToCartesian(degrees: number, radius: number): [x: number, y: number] {
  const radians = (degrees * Math.PI) / 180;
  return [Math.sin(radians) * radius, -Math.cos(radians) * radius];
}

/** Returns the color at `position` (0 to 1) in `colors`. Oklab interpolation keeps the midpoints saturated. */
export function interpolateColors(colors: string[], position: number): string {
  return colors.length === 1 ? getCyclicItem(colors, 0) : toHex(formatHex8(interpolate(colors, "oklab")(position)));
}

/**
 * Covers the scene with a centered grid of square cells. `createMarkup` draws each in a 100 × 100 box. A positive
 * `step` snaps the cell edges to its multiples.
 */
export function drawTiles(
  { width, height }: Size,
  repeats: number,
  createMarkup: (column: number, row: number, gridSize: { columns: number; rows: number }) => string,
  step = 0,
): string {
  const cellSize = Math.max(SHORT_SIDE_LENGTH / repeats, Math.max(width, height) / MAX_CELLS_PER_SIDE);
  const [columns, rows] = [Math.ceil(width / cellSize - 0.01), Math.ceil(height / cellSize - 0.01)];
  const snapToStep = (coordinate: number): number =>
    step > 0 && step < cellSize ? Math.round(coordinate / step) * step : coordinate;
  const getCellLeft = (column: number): number => snapToStep(width / 2 + (column - columns / 2) * cellSize);
  const getCellTop = (row: number): number => snapToStep(height / 2 + (row - rows / 2) * cellSize);
  return repeatMarkup(rows, (row) =>
    repeatMarkup(columns, (column) => {
      const scale = `${(getCellLeft(column + 1) - getCellLeft(column)) / 100} ${(getCellTop(row + 1) - getCellTop(row)) / 100}`;
      const cell = createMarkup(column, row, { columns, rows });
      return cell && createGroup(`translate(${getCellLeft(column)} ${getCellTop(row)}) scale(${scale})`, cell);
    }),
  );
}
