import type { Box, LayoutNode } from "./types";

/** The functions that the detectors share. They are passed in, because each detector is serialized alone. */
export interface LayoutTools {
  /** The horizontal sides come first. */
  sides: (keyof Box)[];
  intersect(a: Box, b: Box): Box;
  getBoxWidth(box: Box): number;
  /** Returns the distance by which `box` passes `side` of `limit`, which is negative if it does not. */
  getExcess(box: Box, limit: Box, side: keyof Box): number;
  /** Returns the shorter side of `box`, which is negative for an empty intersection. */
  getThickness(box: Box): number;
  contains(ancestor: LayoutNode, node: LayoutNode): boolean;
  /** Returns `node` and its ancestors, up to but excluding `ancestor`. */
  listPath(node: LayoutNode, ancestor?: LayoutNode): LayoutNode[];
  getAlpha(color: string): number;
  isOutOfFlow(node: LayoutNode): boolean;
  /** Whether CSS moves `node` away from its position in the flow, which shows an intent to overlap. */
  isDisplaced(node: LayoutNode): boolean;
  /** Whether `text-indent` moves the text of `node` out of view, so that a picture replaces it. */
  isIndentedAway(node: LayoutNode): boolean;
  /** Whether `node` has edges that a visitor can see. */
  isPainted(node: LayoutNode): boolean;
  /** Returns a key that is equal for repeated instances of one component. */
  getSignature(node: LayoutNode): string;
}

export function createLayoutTools(): LayoutTools {
  function listPath(node: LayoutNode, ancestor?: LayoutNode): LayoutNode[] {
    const path: LayoutNode[] = [];
    for (let step: LayoutNode | undefined = node; step && step !== ancestor; step = step.parent) path.push(step);
    return path;
  }
  const getAlpha = (color: string): number => Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(color)?.[1] ?? 1);
  const isOutOfFlow = ({ position }: LayoutNode): boolean => position === "absolute" || position === "fixed";

  function isDisplaced(node: LayoutNode): boolean {
    const { style } = node;
    const isNegative = (margin: string): boolean => Number.parseFloat(margin) < -2;
    return (
      isOutOfFlow(node) ||
      !/^(none|matrix\(1, 0, 0, 1, 0, 0\))$/.test(style.transform) ||
      [style.translate, style.rotate, style.scale].some((value) => value !== "none") ||
      (node.position === "relative" &&
        [style.top, style.left].some((inset) => Math.abs(Number.parseFloat(inset)) > 4)) ||
      [style.marginTop, style.marginBottom].some(isNegative) ||
      // Equal negative margins on both sides are the gutters of a grid system.
      (style.marginLeft !== style.marginRight && [style.marginLeft, style.marginRight].some(isNegative))
    );
  }

  function isPainted(node: LayoutNode): boolean {
    const { style } = node;
    if (!node.isVisible) return false;
    if (getAlpha(style.backgroundColor) > 0.05) {
      const backdrop = listPath(node).find((step) => step !== node && getAlpha(step.style.backgroundColor) > 0.05);
      if (style.backgroundColor !== (backdrop?.style.backgroundColor ?? "rgb(255, 255, 255)")) return true;
    }
    const hasBorders = ["left", "right", "bottom"].every(
      (side) =>
        style.getPropertyValue(`border-${side}-width`) !== "0px" &&
        getAlpha(style.getPropertyValue(`border-${side}-color`)) > 0.05,
    );
    return (
      hasBorders || style.boxShadow !== "none" || (style.backgroundImage !== "none" && style.backgroundClip !== "text")
    );
  }

  // The first signature is kept, because scripts change classes at breakpoints.
  const signatures = new WeakMap<Element, string>();
  function getSignature({ element, parent }: LayoutNode): string {
    let signature = signatures.get(element);
    if (signature === undefined) {
      const name = element.classList[0] ?? element.getAttribute("id") ?? "";
      signature = `${parent ? getSignature(parent) : ""}>${element.localName}.${name.replace(/\d+/g, "")}`;
      signatures.set(element, signature);
    }
    return signature;
  }

  return {
    sides: ["right", "left", "bottom", "top"],
    getBoxWidth: ({ left, right }: Box): number => right - left,
    getExcess: (box: Box, limit: Box, side: keyof Box): number =>
      side === "left" || side === "top" ? limit[side] - box[side] : box[side] - limit[side],
    isIndentedAway: ({ style }: LayoutNode): boolean => Math.abs(Number.parseFloat(style.textIndent)) >= 100,
    intersect: (a: Box, b: Box): Box => ({
      left: Math.max(a.left, b.left),
      top: Math.max(a.top, b.top),
      right: Math.min(a.right, b.right),
      bottom: Math.min(a.bottom, b.bottom),
    }),
    getThickness: ({ left, top, right, bottom }: Box): number => Math.min(right - left, bottom - top),
    contains: (ancestor: LayoutNode, { index }: LayoutNode): boolean =>
      index >= ancestor.index && index <= ancestor.lastIndex,
    listPath,
    getAlpha,
    isOutOfFlow,
    isDisplaced,
    isPainted,
    getSignature,
  };
}
