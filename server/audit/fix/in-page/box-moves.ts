import type { LayoutNode, Snapshot } from "../../layout/in-page/types";
import type { Declarations } from "../types";
import type { Move, MoveTools, Problem, StyleChange } from "./moves";

/** Returns the moves that change the size or the position of one box. */
export function createBoxMoves(tools: MoveTools): Move[] {
  const GUTTER_PX = 16;
  const kinds: Move["kinds"] = ["overflow", "clipped", "collision"];
  const { getWidth, getPixels, getSpecified, isMedia, listContents, listSubtree, listPath, contains } = tools;
  const isFixedLength = (node: LayoutNode, property: string): boolean =>
    getSpecified(node, property).endsWith("px") && getPixels(node, property) > 0;
  const getInlineSum = (node: LayoutNode, property: string): number =>
    getPixels(node, `${property}-left`) + getPixels(node, `${property}-right`);

  function isProtruding({ box, parent, clip }: LayoutNode, { width }: Snapshot): boolean {
    const limits = [{ left: 0, right: width }, clip, ...(parent && parent.display !== "inline" ? [parent.box] : [])];
    return limits.some(({ left, right }) => box.left < left - 0.5 || box.right > right + 0.5);
  }

  /** `height: auto` alone would give an image its file's proportions, which can differ from those on the page. */
  function getProportionDeclarations({ element }: LayoutNode): Declarations {
    const { clientWidth: width, clientHeight: height } = element;
    const fileRatio =
      element instanceof HTMLImageElement ? element.naturalWidth / element.naturalHeight : width / height;
    const isSameRatio = Math.abs(fileRatio / (width / height) - 1) < 0.02;
    return { height: "auto", ...(!isSameRatio && { "aspect-ratio": `${width} / ${height}` }) };
  }

  function getFitDeclarations(node: LayoutNode, maxWidth: string): Declarations {
    const hasFrame = getInlineSum(node, "padding") + getPixels(node, "border-left-width") > 0;
    return {
      "max-width": maxWidth,
      ...(getSpecified(node, "min-width") !== "auto" &&
        getSpecified(node, "min-width") !== "0px" && { "min-width": "0" }),
      ...(hasFrame && node.style.boxSizing === "content-box" && { "box-sizing": "border-box" }),
      ...(isMedia(node) &&
        node.style.objectFit === "fill" &&
        getSpecified(node, "height") !== "auto" &&
        getProportionDeclarations(node)),
    };
  }

  /** A centered column loses its margins when it fills the screen, and its text would then touch the edge. */
  function getGutterDeclarations(node: LayoutNode, snapshot: Snapshot): Declarations {
    const isColumn = getWidth(node) >= snapshot.width && getSpecified(node, "margin-left") === "auto";
    const hasTextAtEdge = listContents(node, snapshot).some(
      ({ type, boxes }) => type === "text" && boxes.some(({ left }) => Math.abs(left - node.box.left) < 4),
    );
    return isColumn && hasTextAtEdge ? { "padding-inline": `${GUTTER_PX}px`, "box-sizing": "border-box" } : {};
  }

  const canResize = (node: LayoutNode): boolean =>
    (node.display !== "inline" || isMedia(node) || node.element.matches("iframe, embed, object")) &&
    !node.display.startsWith("table-") &&
    !tools.isRigidGraphic(node);

  /** A table or a flex item is as wide as its widest content, so all fixed widths inside it must yield at once. */
  function fitSubtree(root: LayoutNode, { node: problemNode }: Problem, snapshot: Snapshot): StyleChange[] {
    if (root !== problemNode) return [];
    return listSubtree(root, snapshot).flatMap((node): StyleChange[] => {
      const isFixed = isMedia(node) || isFixedLength(node, "width") || isFixedLength(node, "min-width");
      if (!isFixed || getWidth(node) < snapshot.width / 2 || (node.scroller && node.scroller !== node)) return [];
      if (node.display === "table-cell") return [[node, { width: "auto" }]];
      if (!canResize(node)) return [];
      const declarations = { ...getFitDeclarations(node, "100%"), ...getGutterDeclarations(node, snapshot) };
      if (isMedia(node) || getSpecified(node, "width") === "auto") return [[node, declarations]];
      return [[node, { ...declarations, width: "100%", "max-width": getSpecified(node, "width") }]];
    });
  }

  function growHeight(node: LayoutNode, _: Problem, snapshot: Snapshot): StyleChange[] | false {
    const { element, display, box } = node;
    const isExceeded = element.scrollHeight > element.clientHeight + 1;
    const hasEscapedFloat = listSubtree(node, snapshot).some(
      (child) => child.style.float !== "none" && child.box.bottom > box.bottom + 1,
    );
    const height = getSpecified(node, "height");
    // A button whose line is as high as its box would double in height.
    if (node.hasWords && getPixels(node, "line-height") > element.clientHeight * 0.8) return false;
    const isBar =
      height !== "auto" && display === "flex" && tools.isPainted(node) && getPixels(node, "padding-top") === 0;
    const declarations = {
      ...(isBar && { "padding-block": `${GUTTER_PX / 2}px`, "box-sizing": "border-box" }),
      ...(height !== "auto" && { height: "auto", "min-height": height }),
      ...(getSpecified(node, "max-height") !== "none" && { "max-height": "none" }),
      ...(hasEscapedFloat && display === "block" && { display: "flow-root" }),
    };
    return isExceeded && node.scroller !== node && Object.keys(declarations).length > 0 && [[node, declarations]];
  }

  /** Moves the lower of two colliding branches down, or the page's content from under a fixed bar. */
  function addSpaceAbove(node: LayoutNode, { node: first, relatedNode: second }: Problem): StyleChange[] | false {
    const other = second && contains(node, first) ? second : first;
    if (!node.parent || contains(node, other) || !contains(node.parent, other) || node.display === "inline")
      return false;
    const bottom = (other.fixedRoot ?? other).box.bottom;
    const own = other === first ? second : first;
    if (!own || tools.isOutOfFlow(node) || own.box.top < (other.fixedRoot ?? other).box.top) return false;
    const distance = Math.ceil(other.fixedRoot ? bottom - node.box.top : bottom - own.box.top + GUTTER_PX / 2);
    const property = other.fixedRoot || tools.isPainted(node) ? "margin-top" : "padding-top";
    const lineNodes = node.parent.children.filter(
      ({ box }) => Math.abs(box.top - node.box.top) < 1 && box.bottom > box.top,
    );
    return (
      distance > 0 &&
      distance < 200 &&
      lineNodes
        .filter((item) => item === node || (!contains(item, other) && !tools.isOutOfFlow(item)))
        .map((item) => [item, { [property]: `${Math.round(getPixels(item, property)) + distance}px` }])
    );
  }

  function moveIntoView(node: LayoutNode, _: Problem, snapshot: Snapshot): StyleChange[] | false {
    if (node.position === "static" || !isProtruding(node, snapshot)) return false;
    if (node.position === "relative") return getPixels(node, "left") !== 0 && [[node, { left: "0" }]];
    const isPastLeft = node.box.left < Math.max(0, node.clip.left);
    return [[node, { left: isPastLeft ? "0" : "auto", right: isPastLeft ? "auto" : "0" }]];
  }

  function returnToFlow(node: LayoutNode, _: Problem, snapshot: Snapshot): StyleChange[] | false {
    if (!tools.isDisplaced(node) || listContents(node, snapshot).length === 0) return false;
    const declarations: Declarations = {
      ...(node.position === "fixed" && { position: "sticky", top: "0" }),
      ...(/absolute|relative/.test(node.position) && { position: "relative", inset: "auto" }),
      ...(/^matrix\(1, 0, 0, 1,/.test(node.style.transform) && { transform: "none" }),
    };
    for (const side of ["top", "right", "bottom", "left"])
      if (getPixels(node, `margin-${side}`) < 0) declarations[`margin-${side}`] = "0";
    return [[node, declarations]];
  }

  function cropDecoration(node: LayoutNode, _: Problem, snapshot: Snapshot): StyleChange[] | false {
    if (tools.findCroppedNode(node, snapshot) || isProtruding(node, snapshot) || node.element.localName === "html")
      return false;
    const roots = node.element.localName === "body" ? listPath(node) : [node];
    return roots.map((root) => [
      root,
      { "overflow-x": "clip", ...(root.position === "static" && { position: "relative" }) },
    ]);
  }

  return [
    {
      rank: 10,
      method: "letting it shrink to fit",
      kinds,
      getChanges: (node, _, snapshot) =>
        canResize(node) &&
        isProtruding(node, snapshot) && [
          [node, { ...getFitDeclarations(node, "100%"), ...getGutterDeclarations(node, snapshot) }],
        ],
    },
    {
      rank: 8,
      method: "keeping an image's proportions",
      kinds: ["stretched"],
      getChanges: (node) => isMedia(node) && [[node, { height: "auto" }]],
    },
    {
      rank: 12,
      method: "releasing a fixed width",
      kinds,
      getChanges: (node, _, snapshot) =>
        !isMedia(node) &&
        canResize(node) &&
        getSpecified(node, "width") !== "auto" &&
        (isProtruding(node, snapshot) || node.element.scrollWidth > node.element.clientWidth + 1) && [
          [node, { width: "auto" }],
        ],
    },
    {
      rank: 14,
      method: "letting the box grow with its content",
      kinds: ["clipped", "collision"],
      getChanges: growHeight,
    },
    {
      rank: 16,
      method: "removing a side margin",
      kinds: [...kinds, "squeezed"],
      getChanges: (node, _, snapshot) => {
        const margins = ["left", "right"]
          .filter((side) => getSpecified(node, `margin-${side}`) !== "auto")
          .map((side) => getPixels(node, `margin-${side}`));
        const isCause = margins.some(
          (margin) => margin > 2 * GUTTER_PX || (margin !== 0 && isProtruding(node, snapshot)),
        );
        return (
          isCause && [
            [
              node,
              {
                "margin-inline":
                  isMedia(node) || (margins.some((margin) => margin > 0) && isFixedLength(node, "width"))
                    ? "auto"
                    : "0",
              },
            ],
          ]
        );
      },
    },
    {
      rank: 19,
      method: "letting it shrink to fit",
      kinds,
      // A float is as wide as the field in it, and the field as wide as the float allows, so both must yield at once.
      getChanges: (node, problem, snapshot) => {
        const path = listPath(node).filter((step) => canResize(step) && isProtruding(step, snapshot));
        return node === problem.node && path.length > 1 && path.map((step) => [step, getFitDeclarations(step, "100%")]);
      },
    },
    {
      rank: 24,
      method: "reducing the side padding",
      kinds: [...kinds, "wrapping", "squeezed"],
      getChanges: (node) =>
        getInlineSum(node, "padding") > 3 * GUTTER_PX && [[node, { "padding-inline": `${GUTTER_PX}px` }]],
    },
    { rank: 30, method: "releasing fixed widths", kinds: ["overflow"], getChanges: fitSubtree },
    {
      rank: 42,
      method: "letting it shrink to fit",
      kinds,
      getChanges: (node, _, snapshot) => {
        const reservedPx = Math.round(Math.max(0, node.box.left) / 8) * 8 + GUTTER_PX;
        const isPastScreen = node.box.right > snapshot.width && reservedPx < snapshot.width / 2;
        return canResize(node) && isPastScreen && [[node, getFitDeclarations(node, `calc(100vw - ${reservedPx}px)`)]];
      },
    },
    { rank: 44, method: "moving it into view", kinds: ["overflow", "clipped"], getChanges: moveIntoView },
    { rank: 46, method: "making room above it", kinds: ["collision"], getChanges: addSpaceAbove },
    { rank: 60, method: "giving it its own space", kinds, getChanges: returnToFlow },
    { rank: 80, method: "cropping a decorative shape at the edge", kinds: ["overflow"], getChanges: cropDecoration },
  ];
}
