import type { describeElement } from "./describe-element";
import type { LayoutTools } from "./tools";
import type { Box, Candidate, LayoutNode, PixelCheck, Snapshot } from "./types";

/** Finds the outermost elements that make the page scroll sideways. */
export function findOverflow(snapshot: Snapshot, tools: LayoutTools, describe: typeof describeElement): Candidate[] {
  const MIN_OVERFLOW_PX = 4;
  const { width, isRtl, nodes } = snapshot;
  const { intersect, getBoxWidth, isOutOfFlow } = tools;
  const side = isRtl ? "left" : "right";

  /** An application's main panel scrolls in place of the document, so it counts as the page. */
  function isMainPanel(node: LayoutNode): boolean {
    const { box, style, element } = node;
    return (
      node.scroller === node &&
      getBoxWidth(box) > width / 2 &&
      Math.abs(box[side] - (isRtl ? 0 : width)) < 1 &&
      box.top < innerHeight / 4 &&
      Math.abs(box.bottom - innerHeight) < 1 &&
      /auto|scroll/.test(style.overflowX) &&
      style.scrollSnapType === "none" &&
      element.scrollWidth > element.clientWidth
    );
  }
  const panel = snapshot.scrollDistance < 1 ? nodes.find(isMainPanel) : undefined;
  const scrollDistance = panel ? panel.element.scrollWidth - panel.element.clientWidth : snapshot.scrollDistance;
  if (scrollDistance < 1) return [];

  function getOverflow(box: Box, { clip }: LayoutNode): number {
    const { left, right, top, bottom } = intersect(box, clip);
    return bottom > top && right > left ? Math.min(isRtl ? -left : right - width, scrollDistance) : 0;
  }
  const isOffCanvas = (node: LayoutNode): boolean =>
    (isRtl ? node.box.right <= 1 : node.box.left >= width - 1) && tools.isDisplaced(node);

  const culprits = new Map<LayoutNode, { overflowPx: number; isBlank: boolean }>();
  function addOverflow(node: LayoutNode, overflowPx: number, isBlank: boolean): void {
    if (overflowPx < 0.5 || node.fixedRoot !== panel?.fixedRoot) return;
    const path = tools.listPath(node, panel);
    if (path.some(isOffCanvas)) return;
    const outermost = path.findLast((step) => getOverflow(step.box, step) >= 0.5) ?? node;
    const culprit = culprits.get(outermost) ?? { overflowPx, isBlank };
    culprits.set(outermost, {
      overflowPx: Math.max(culprit.overflowPx, overflowPx),
      isBlank: culprit.isBlank && isBlank,
    });
  }

  /** A pseudo-element has no box to read, but it extends its element's scrollable area. */
  function getPseudoElementOverflow(node: LayoutNode): number {
    const { element, box } = node;
    if (node.position === "static" || node.style.overflowX !== "visible") return 0;
    const extent = isRtl ? { left: box.right - element.scrollWidth } : { right: box.left + element.scrollWidth };
    const overflowPx = getOverflow({ ...box, ...extent }, node);
    const descendants = overflowPx > 1 ? nodes.slice(node.index + 1, node.lastIndex + 1) : [];
    const isPositioned = (pseudo: string): boolean => {
      const { content, position } = getComputedStyle(element, pseudo);
      return content !== "none" && position === "absolute";
    };
    const isExplained = descendants.some((step) => getOverflow(step.box, step) >= overflowPx - 1);
    return overflowPx > 1 && !isExplained && ["::before", "::after"].some(isPositioned) ? overflowPx : 0;
  }

  for (const node of nodes) {
    if ((node.scroller === node ? node.parent?.scroller : node.scroller) !== panel) continue;
    const overflowPx = getOverflow(node.box, node);
    if (overflowPx >= 0.5) addOverflow(node, overflowPx, node.scroller !== node && !tools.isPainted(node));
    else addOverflow(node, getPseudoElementOverflow(node), false);
  }
  for (const { node, boxes } of snapshot.contents)
    if (node.scroller === panel) for (const box of boxes) addOverflow(node, getOverflow(box, node), false);

  /** A positioned element, such as the label of a chart, shares the cause of what it lies on. */
  function getCause(node: LayoutNode): string {
    const isHost = ({ box }: LayoutNode): boolean => tools.getThickness(intersect(box, node.box)) > 0;
    return tools.getSignature((isOutOfFlow(node) && [...culprits.keys()].find(isHost)) || node);
  }

  function getMessage({ element }: LayoutNode, isBlank: boolean): string {
    if (element.matches("html, body")) return "the page is wider than the screen, so it scrolls sideways";
    return isBlank
      ? `the page scrolls sideways into empty space, because ${describe(element)} is too wide`
      : `${describe(element)} sticks out past the side of the screen, so the page scrolls sideways`;
  }

  return [...culprits].map(([node, { overflowPx, isBlank }]) => ({
    kind: "overflow",
    node,
    cause: getCause(node),
    severity: overflowPx / MIN_OVERFLOW_PX,
    isAmbiguous: panel !== undefined,
    isSymptom: isBlank,
    getMessage: (): string => getMessage(node, isBlank),
    getChecks: (): PixelCheck[] => {
      const { top } = panel?.box ?? { top: Math.max(0, node.box.top - 200) };
      const region = { left: 0, right: width, top, bottom: top + innerHeight };
      return [{ expected: "scrolls", target: panel?.element ?? document.documentElement, region }];
    },
  }));
}
