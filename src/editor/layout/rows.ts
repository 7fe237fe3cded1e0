import type { Point } from "../../core/workflow/document";
import { getBounds, getClearance, type Rect, TITLE_HEIGHT, translateShape } from "./rects";

/** The horizontal gap between two connected nodes. */
export const NODE_GAP = 52;
/** The horizontal band at the top of a row that is reserved for wires which skip nodes. */
const WIRE_LANE = { y: -TITLE_HEIGHT, height: TITLE_HEIGHT + 44 };

/** One node or several arranged nodes. `positions` are relative to the top left corner of the first node. */
export interface LayoutBlock {
  positions: Map<string, Point>;
  /** The areas that the block occupies, including margins and cards. */
  occupiedRects: Rect[];
  width: number;
}

/** A block with its `sources` and `targets` in port order. In a list of blocks, sources precede their targets. */
export interface LinkedBlock extends LayoutBlock {
  sources: LinkedBlock[];
  targets: LinkedBlock[];
}

export function joinBlocks(blocks: readonly LayoutBlock[], getPosition: (block: LayoutBlock) => Point): LayoutBlock {
  return {
    positions: new Map(
      blocks.flatMap((block) =>
        [...block.positions].map(([id, point]) => [id, translateShape(point, getPosition(block))]),
      ),
    ),
    occupiedRects: blocks.flatMap((block) =>
      block.occupiedRects.map((rect) => translateShape(rect, getPosition(block))),
    ),
    width: Math.max(...blocks.map((block) => getPosition(block).x + block.width)),
  };
}

/**
 * Maps each block to its row. A row follows first inputs, and at a fork takes the deepest target to keep that wire
 * straight.
 */
function assignRows(blocks: readonly LinkedBlock[]): Map<LayoutBlock, LinkedBlock[]> {
  const depths = new Map<LinkedBlock, number>();
  const getDepth = (block: LinkedBlock): number => depths.get(block) ?? 0;
  for (const block of blocks) depths.set(block, Math.max(-1, ...block.sources.map(getDepth)) + 1);
  const rows = new Map<LayoutBlock, LinkedBlock[]>();
  for (const block of blocks) {
    const row = rows.get(block) ?? [];
    row.push(block);
    rows.set(block, row);
    const [nextBlock] = block.targets
      .filter(({ sources }) => sources[0] === block)
      .sort((a, b) => getDepth(b) - getDepth(a));
    if (nextBlock) rows.set(nextBlock, row);
  }
  return rows;
}

/** Positions each block to the right of its `sources` and of the cards of earlier blocks in its row. */
function computeXPositions(
  blocks: readonly LinkedBlock[],
  rows: Map<LayoutBlock, LinkedBlock[]>,
): (block: LayoutBlock) => number {
  const xPositions = new Map<LayoutBlock, number>();
  const getX = (block: LayoutBlock): number => xPositions.get(block) ?? 0;
  const occupiedRectsByRow = new Map([...rows.values()].map((row) => [row, [] as Rect[]]));
  for (const block of blocks) {
    const occupiedRects = occupiedRectsByRow.get(rows.get(block) ?? []) ?? [];
    const getRectsAtX = (x: number): Rect[] => block.occupiedRects.map((rect) => translateShape(rect, { x, y: 0 }));
    const minX = Math.max(0, ...block.sources.map((source) => getX(source) + source.width + NODE_GAP));
    xPositions.set(block, minX + getClearance(getRectsAtX(minX), occupiedRects, "x"));
    occupiedRects.push(...getRectsAtX(getX(block)));
  }
  // Shift each row that has no sources to the right, until it is `NODE_GAP` away from its nearest target.
  const sourcelessRows = [...occupiedRectsByRow.keys()].filter(([firstBlock]) => firstBlock?.sources.length === 0);
  for (const row of sourcelessRows.reverse()) {
    const slackDistances = row.flatMap((block) =>
      block.targets
        .filter((target) => rows.get(target) !== row)
        .map((target) => getX(target) - NODE_GAP - block.width - getX(block)),
    );
    if (slackDistances.length > 0)
      for (const block of row) xPositions.set(block, getX(block) + Math.min(...slackDistances));
  }
  return getX;
}

/**
 * Returns one block per connected component, arranged left to right in top-aligned rows, with branches in port order.
 */
export function arrangeRows(blocks: readonly LinkedBlock[]): LayoutBlock[] {
  const rows = assignRows(blocks);
  const getX = computeXPositions(blocks, rows);
  const rowYPositions = new Map<LinkedBlock[] | undefined, number>();

  return [...new Set(rows.values())]
    .sort((a, b) => b.length - a.length)
    .flatMap((firstRow) => {
      const placedBlocks: LinkedBlock[] = [];
      const occupiedRects: Rect[] = [];
      const pendingRows = [{ row: firstRow, minY: 0 }];
      for (let entry = pendingRows.pop(); entry; entry = pendingRows.pop()) {
        const { row, minY } = entry;
        if (rowYPositions.has(row)) continue;
        const startX = Math.min(...row.map(getX));
        const rowBlock = joinBlocks(row, (block) => ({ x: getX(block), y: minY }));
        const rowRects = [
          ...rowBlock.occupiedRects,
          { x: startX, width: rowBlock.width - startX, y: minY + WIRE_LANE.y, height: WIRE_LANE.height },
        ];
        const y = getClearance(rowRects, occupiedRects, "y");
        rowYPositions.set(row, minY + y);
        occupiedRects.push(...rowRects.map((rect) => translateShape(rect, { x: 0, y })));
        placedBlocks.push(...row);
        const neighbors = row.flatMap((block) => [...block.targets, ...block.sources]).reverse();
        pendingRows.push(...neighbors.map((block) => ({ row: rows.get(block) ?? row, minY: minY + y })));
      }
      if (placedBlocks.length === 0) return [];
      const startX = Math.min(...placedBlocks.map(getX));
      return joinBlocks(placedBlocks, (block) => ({
        x: getX(block) - startX,
        y: rowYPositions.get(rows.get(block)) ?? 0,
      }));
    });
}

/** Stacks unconnected `blocks` in columns, so that the result has an aspect ratio of about 1.4. */
export function stackBlocks(blocks: readonly LayoutBlock[]): LayoutBlock {
  const blockBounds = blocks.map((block) => getBounds(block.occupiedRects));
  const totalArea = blockBounds.reduce((sum, { width, height }) => sum + width * height, 0);
  const maxColumnHeight = Math.max(1200, Math.sqrt(totalArea / 1.4));
  const blockPositions = new Map<LayoutBlock, Point>();
  const cursor = { x: blockBounds[0]?.x ?? 0, y: blockBounds[0]?.y ?? 0 };
  const top = cursor.y;
  let rightEdge = cursor.x;
  for (const block of blocks) {
    const bounds = getBounds(block.occupiedRects);
    if (cursor.y > top && cursor.y - top + bounds.height > maxColumnHeight)
      Object.assign(cursor, { x: rightEdge + NODE_GAP / 2, y: top });
    blockPositions.set(block, { x: cursor.x - bounds.x, y: cursor.y - bounds.y });
    cursor.y += bounds.height;
    rightEdge = Math.max(rightEdge, cursor.x + bounds.width);
  }
  return joinBlocks(blocks, (block) => blockPositions.get(block) ?? cursor);
}
