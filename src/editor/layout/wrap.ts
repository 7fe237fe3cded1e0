import { getBounds, type Rect, translateShape } from "./rects";
import { arrangeRows, joinBlocks, type LayoutBlock, type LinkedBlock, stackBlocks } from "./rows";

/** The size of the canvas on a typical laptop, between the side rail and the inspector. */
const REFERENCE_CANVAS_SIZE = { width: 1150, height: 820 };
/** An extra line adds a backward wire, so it must increase the fitted zoom by at least this factor. */
const MIN_ZOOM_GAIN = 1.3;
/** The vertical gap between two lines, which backward wires pass through. */
const LINE_GAP = 36;
const MAX_LINE_COUNT = 3;

function getFitZoom({ occupiedRects }: LayoutBlock): number {
  const { width, height } = getBounds(occupiedRects);
  return Math.min(1, REFERENCE_CANVAS_SIZE.width / width, REFERENCE_CANVAS_SIZE.height / height);
}

/** Groups `blocks` from left to right into slices whose horizontal extents in `layout` do not overlap. */
function splitIntoSlices(layout: LayoutBlock, blocks: readonly LinkedBlock[]): LinkedBlock[][] {
  const spans = blocks.flatMap((block): { block: LinkedBlock; rect: Rect }[] => {
    const [id, localPosition] = [...block.positions][0] ?? [];
    const layoutPosition = layout.positions.get(id ?? "");
    if (!layoutPosition || !localPosition) return [];
    const offset = { x: layoutPosition.x - localPosition.x, y: 0 };
    return [{ block, rect: translateShape(getBounds(block.occupiedRects), offset) }];
  });
  const slices: LinkedBlock[][] = [];
  let rightEdge = Number.NEGATIVE_INFINITY;
  for (const { block, rect } of spans.sort((a, b) => a.rect.x - b.rect.x)) {
    if (rect.x >= rightEdge) slices.push([]);
    slices.at(-1)?.push(block);
    rightEdge = Math.max(rightEdge, rect.x + rect.width);
  }
  return slices;
}

function arrangeInLines(slices: LinkedBlock[][], lineCount: number, blocks: readonly LinkedBlock[]): LayoutBlock {
  const widths = slices.map((slice) => getBounds(slice.flatMap(({ occupiedRects }) => occupiedRects)).width);
  const lineWidth = widths.reduce((sum, width) => sum + width) / lineCount;
  const lineIndexes = new Map<LinkedBlock, number>();
  let cumulativeWidth = 0;
  slices.forEach((slice, index) => {
    const width = widths[index] ?? 0;
    for (const block of slice) lineIndexes.set(block, Math.floor((cumulativeWidth + width / 2) / lineWidth));
    cumulativeWidth += width;
  });

  const lineYPositions = new Map<LayoutBlock, number>();
  let bottom: number | undefined;
  for (const lineIndex of new Set(lineIndexes.values())) {
    const copies = new Map(
      blocks.filter((block) => lineIndexes.get(block) === lineIndex).map((block) => [block, { ...block }]),
    );
    const getCopiesInLine = (linkedBlocks: LinkedBlock[]): LinkedBlock[] =>
      linkedBlocks.flatMap((block) => copies.get(block) ?? []);
    for (const copy of copies.values())
      Object.assign(copy, { sources: getCopiesInLine(copy.sources), targets: getCopiesInLine(copy.targets) });
    const lineBlock = stackBlocks(arrangeRows([...copies.values()]));
    const { y, height } = getBounds(lineBlock.occupiedRects);
    const top = bottom === undefined ? 0 : bottom + LINE_GAP - y;
    lineYPositions.set(lineBlock, top);
    bottom = top + y + height;
  }
  return joinBlocks([...lineYPositions.keys()], (line) => ({ x: 0, y: lineYPositions.get(line) ?? 0 }));
}

/** Wraps a wide `layout` into at most `MAX_LINE_COUNT` lines, so that it fits the screen at a readable zoom. */
export function wrapBlock(layout: LayoutBlock, blocks: readonly LinkedBlock[]): LayoutBlock {
  if (getFitZoom(layout) * MIN_ZOOM_GAIN > 1) return layout;
  const slices = splitIntoSlices(layout, blocks);
  let bestLayout = layout;
  for (let lineCount = 2; lineCount <= Math.min(MAX_LINE_COUNT, slices.length / 2); lineCount++) {
    const wrappedLayout = arrangeInLines(slices, lineCount, blocks);
    if (getFitZoom(wrappedLayout) >= getFitZoom(bestLayout) * MIN_ZOOM_GAIN) bestLayout = wrappedLayout;
  }
  return bestLayout;
}
