import type { describeElement } from "./describe-element";
import type { LayoutTools } from "./tools";
import type { Box, Candidate, LayoutNode, PixelCheck, Snapshot } from "./types";

/** Three or more adjacent siblings that start side by side and can wrap. */
export interface Row {
  lastItem: Element;
  /** The number of items that are not on the first line. */
  droppedCount: number;
  /** Present if exactly the last item has dropped, and no style asks for that. */
  candidate?: Candidate;
}

export function findRows(snapshot: Snapshot, tools: LayoutTools, describe: typeof describeElement): Row[] {
  /** Taller items are cards or columns, of which two and one are a common layout. */
  const MAX_SMALL_ITEM_HEIGHT = 100;
  /** An item that is wider than this fraction of the line above it balances that line. */
  const MAX_LONE_WIDTH_RATIO = 0.75;
  const TAG_LIST_PATTERN = /\b(tags?|chips?|pills?|badges?|breadcrumbs?|keywords)\b/i;
  const { getBoxWidth, getThickness } = tools;
  const isOnLine = (a: Box, b: Box): boolean =>
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > Math.min(a.bottom - a.top, b.bottom - b.top) / 3;
  const listLineBoxes = ({ element, display, box }: LayoutNode): Box[] =>
    display === "inline" ? [...element.getClientRects()].filter(({ width }) => width > 4) : [box];

  /** Splits the children of `node` at each block, line break and `clear`. */
  function listRuns(node: LayoutNode): LayoutNode[][] {
    const isFlex = node.display.endsWith("flex");
    const runs: LayoutNode[][] = [[]];
    for (const child of node.children) {
      if (tools.isOutOfFlow(child) || (child.box.bottom === child.box.top && child.style.clear === "none" && !isFlex))
        continue;
      const isBlock = !isFlex && !child.display.startsWith("inline") && child.style.float === "none";
      if (isBlock || child.element.localName === "br" || (!isFlex && child.style.clear !== "none")) runs.push([]);
      if (!isBlock && child.isVisible && getThickness(child.box) > 2) runs.at(-1)?.push(child);
    }
    return runs.filter((run) => run.length >= 3);
  }

  /** Sentences, bylines and lists of tags are meant to wrap as words do. */
  function isProse({ element, hasWords }: LayoutNode, items: LayoutNode[]): boolean {
    const TARGETS = "a, li, img, svg, button, input, select, label";
    const isPhrase = ({ element, display }: LayoutNode): boolean =>
      display === "inline" &&
      !element.matches(TARGETS) &&
      !element.querySelector(TARGETS) &&
      /[\p{L}\p{N}]/u.test(element.textContent);
    return (
      hasWords ||
      items.some(isPhrase) ||
      [...element.childNodes].some(
        ({ nodeType, nodeValue }) => nodeType === Node.TEXT_NODE && nodeValue?.includes(","),
      ) ||
      [element, items[0]?.element].some((host) =>
        TAG_LIST_PATTERN.test(`${host?.getAttribute("class")} ${host?.getAttribute("rel")}`),
      )
    );
  }

  function isDeliberate(items: LayoutNode[], last: LayoutNode, box: Box): boolean {
    const { element } = last;
    const lineBoxes = items.filter((item) => item !== last).map((item) => item.box);
    const lineWidth = Math.max(...lineBoxes.map(({ right }) => right)) - Math.min(...lineBoxes.map(({ left }) => left));
    if (getBoxWidth(box) > lineWidth * MAX_LONE_WIDTH_RATIO) return true;
    // Columns whose width is a share of the row are a grid. A picture's width is often a share too.
    const sizes = element.computedStyleMap();
    const isColumn =
      element.localName !== "img" && ["width", "flex-basis"].some((name) => /[1-9][\d.]*%/.test(`${sizes.get(name)}`));
    return isColumn || (box.bottom - box.top > MAX_SMALL_ITEM_HEIGHT && items.length < 4);
  }

  function checkRun(node: LayoutNode, items: LayoutNode[]): Row | undefined {
    const [first, second, last] = [items[0], items[1], items.at(-1)] as [LayoutNode, LayoutNode, LayoutNode];
    if (!isOnLine(first.box, second.box)) return undefined;
    const getLastLine = (item: LayoutNode): Box => listLineBoxes(item).at(-1) ?? item.box;
    const firstLine = [listLineBoxes(first)[0] ?? first.box, listLineBoxes(second)[0] ?? second.box];
    const droppedItems = items.filter((item) => !firstLine.some((box) => isOnLine(getLastLine(item), box)));
    const row = { lastItem: last.element, droppedCount: droppedItems.length };
    if (droppedItems.length !== 1 || droppedItems[0] !== last) return row;
    const region = tools.intersect(getLastLine(last), last.clip);
    if (region.top < first.box.top || getThickness(region) <= 2) return row;
    // An inline item that breaks in the middle only extends a range.
    const isSplit = listLineBoxes(last).some((box) => box.bottom <= region.top + getThickness(region) / 2);
    if (isProse(node, items) || isDeliberate(items, last, getLastLine(last))) return row;
    const candidate: Candidate = {
      kind: "wrapping",
      node: last,
      relatedNode: node,
      cause: tools.getSignature(node),
      severity: isSplit ? 0.5 : 1,
      getMessage: () => `${describe(last.element)} drops out of its row onto a line of its own`,
      getChecks: (): PixelCheck[] => [{ expected: "visible", target: last.element, region }],
    };
    return { ...row, candidate };
  }

  return snapshot.nodes
    .filter(({ children, display }) => children.length >= 3 && !display.endsWith("grid"))
    .flatMap((node) => listRuns(node).flatMap((items) => checkRun(node, items) ?? []));
}
