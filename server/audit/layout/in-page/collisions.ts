import type { describeElement } from "./describe-element";
import type { LayoutTools } from "./tools";
import type { Box, Candidate, Content, LayoutNode, PixelCheck, Snapshot } from "./types";

/** Finds content that overlaps other content, or that an opaque box covers. */
export function findCollisions(snapshot: Snapshot, tools: LayoutTools, describe: typeof describeElement): Candidate[] {
  const MIN_OVERLAP_PX = 4;
  const MAX_LOGO_HEIGHT = 120;
  const BAND_HEIGHT = 100;
  const OVERLAY_SELECTOR = "dialog, [role=dialog], [role=alertdialog], [role=tooltip], [role=menu], [popover]";
  const { intersect, getThickness, listPath, contains, isDisplaced } = tools;
  interface Item {
    type: Content["type"] | "surface";
    node: LayoutNode;
    target: Text | Element;
    box: Box;
  }
  const getArea = ({ left, top, right, bottom }: Box): number => (right - left) * (bottom - top);
  const getFontSize = ({ node }: Item): number => Number.parseFloat(node.style.fontSize);

  /** Approximates the painting order of `item` within the common ancestor, to which `path` leads. */
  function getLayer(item: Item, path: LayoutNode[]): number {
    const zIndex = path.findLast(({ style }) => style.zIndex !== "auto")?.style.zIndex;
    if (zIndex && zIndex !== "0") return Number(zIndex);
    if (path.some(({ position, style }) => position !== "static" || style.transform !== "none")) return 0.5;
    return item.type === "surface" && !path.some(({ display }) => display.startsWith("inline-")) ? 0 : 0.1;
  }

  /** Only a bar at the top hides content for good, because scrolling uncovers what is under any other fixed element. */
  function isTopBar({ box }: LayoutNode): boolean {
    return box.top <= 1 && box.bottom < innerHeight / 3 && box.right - box.left > snapshot.width * 0.8;
  }

  /** Whether the two are in different layers of the interface, of which the upper one can be closed or scrolled past. */
  function isOverlay({ node: a }: Item, { node: b }: Item, steps: LayoutNode[]): boolean {
    if (a.fixedRoot !== b.fixedRoot && [a, b].some(({ fixedRoot }) => fixedRoot && !isTopBar(fixedRoot))) return true;
    return steps.some(({ element }) => element.matches(OVERLAY_SELECTOR));
  }

  /** Decides an overlap that CSS arranges by position, margin or grid area. Returns true if it is surely intended. */
  function isComposition(upper: Item, lower: Item, lowerPath: LayoutNode[], region: Box): boolean {
    const isEnclosed = ({ box }: Item): boolean => getArea(region) > getArea(box) * 0.95;
    if (lower.type === "control") return isEnclosed(upper);
    // A duplicate text is a shadow or an outline. A positioned text that is wholly covered is in a closed panel.
    if (lower.type === "text")
      return upper.type === "text"
        ? upper.target.textContent?.trim() === lower.target.textContent?.trim()
        : upper.type === "surface" && isEnclosed(lower) && lowerPath.some(tools.isOutOfFlow);
    const isBackdrop = ({ style }: LayoutNode): boolean => Number(style.zIndex) < 0 || style.pointerEvents === "none";
    if (lowerPath.some(isBackdrop)) return true;
    // A caption or a badge lies on its picture, and only two pictures of a logo's size can collide.
    if (upper.type === "text")
      return getThickness(intersect(upper.node.box, lower.box)) >= getThickness(upper.node.box) - 1;
    return isEnclosed(upper) || [upper, lower].some(({ box }) => box.bottom - box.top > MAX_LOGO_HEIGHT);
  }

  /** Returns false for an arranged overlap that no design wants, even if the desktop layout has it. */
  function canBeIntended(upper: Item, lower: Item, steps: LayoutNode[]): boolean {
    if (lower.type !== "text") return true;
    if (upper.type !== "text")
      return !(upper.type === "surface" && upper.node.fixedRoot && !listPath(lower.node).some(tools.isOutOfFlow));
    // Text over text is legible if one is a much larger backdrop. The box of a rotated text is larger than its glyphs.
    const sizeRatio = getFontSize(upper) / getFontSize(lower);
    const isRotated = ({ style }: LayoutNode): boolean =>
      style.rotate !== "none" || new DOMMatrix(style.transform).b !== 0;
    return Math.max(sizeRatio, 1 / sizeRatio) > 2.5 || steps.some(isRotated);
  }

  function checkPair(a: Item, b: Item, region: Box): Candidate | undefined {
    const ancestor = listPath(a.node).find((step) => contains(step, b.node));
    const [pathA, pathB] = [listPath(a.node, ancestor), listPath(b.node, ancestor)];
    const [layerA, layerB] = [getLayer(a, pathA), getLayer(b, pathB)];
    const [upper, lower] = layerA > layerB || (layerA === layerB && a.node.index > b.node.index) ? [a, b] : [b, a];
    const steps = [...pathA, ...pathB];
    if (lower.type === "surface" || isOverlay(a, b, steps)) return undefined;
    // The lines of one paragraph touch only if its `line-height` is tight on purpose.
    if (steps.every(({ display }) => display === "inline")) return undefined;
    // Children of a grid can be given the same area.
    const isArranged =
      steps.some(isDisplaced) ||
      (ancestor?.display.endsWith("grid") === true &&
        getThickness(intersect(pathA.at(-1)?.box ?? a.box, pathB.at(-1)?.box ?? b.box)) > 1);
    if (isArranged && isComposition(upper, lower, lower === a ? pathA : pathB, region)) return undefined;
    const isCovered = lower.type === "text" && upper.type !== "text";
    const causes = [pathA.at(-1) ?? a.node, pathB.at(-1) ?? b.node].map(tools.getSignature).sort();
    return {
      kind: "collision",
      node: upper.node,
      relatedNode: lower.node,
      cause: causes.join(" "),
      severity: getThickness(region) / MIN_OVERLAP_PX,
      isAmbiguous: isArranged && canBeIntended(upper, lower, steps),
      getMessage: (): string =>
        `${describe(upper.node.element)} ${isCovered ? "covers" : "overlaps"} ${describe(lower.node.element)}`,
      getChecks: (): PixelCheck[] =>
        upper.type === "text"
          ? [upper, lower].map(({ target }) => ({ expected: "prominent", target, region }))
          : [{ expected: "covered", target: lower.target, cover: upper.node.element, region }],
    };
  }

  const items: Item[] = snapshot.contents.flatMap(({ boxes, ...content }) =>
    boxes.map((box) => ({ ...content, box: intersect(box, content.node.clip) })),
  );
  const contentElements = new Set(snapshot.contents.map(({ target }) => target));
  for (const node of snapshot.nodes) {
    const { element, isVisible, display, style } = node;
    if (
      isVisible &&
      display !== "inline" &&
      !contentElements.has(element) &&
      tools.getAlpha(style.backgroundColor) > 0.8
    )
      items.push({ type: "surface", node, target: element, box: intersect(node.box, node.clip) });
  }

  // Items are indexed by horizontal band, so that each is compared only with its neighbors.
  const bands = new Map<number, Item[]>();
  const candidates: Candidate[] = [];
  for (const item of items) {
    const { box, node } = item;
    if (getThickness(box) <= 2 || box.bottom < 0 || box.right < 0 || box.bottom - box.top > 1e5) continue;
    for (let index = Math.floor(box.top / BAND_HEIGHT); index * BAND_HEIGHT < box.bottom; index++) {
      const band = bands.get(index) ?? [];
      bands.set(index, band);
      for (const other of band) {
        if (other.box.left >= box.right || other.box.right <= box.left || other.node.scroller !== node.scroller)
          continue;
        if (contains(node, other.node) && (item.type === "surface" || other.node === node)) continue;
        const region = intersect(box, other.box);
        if (getThickness(region) < 0.5 || Math.floor(region.top / BAND_HEIGHT) !== index) continue;
        const candidate = checkPair(other, item, region);
        if (candidate) candidates.push(candidate);
      }
      // Surfaces come last, and are not compared with each other.
      if (item.type !== "surface") band.push(item);
    }
  }
  return candidates;
}
