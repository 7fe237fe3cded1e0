import type { LayoutTools } from "./tools";
import type { Box, Content, LayoutNode, Snapshot } from "./types";

/** Reads the boxes of everything that is rendered. It omits what is transparent, visually hidden or always moving. */
export function takeSnapshot(tools: LayoutTools, containerBreakpoints: number[]): Snapshot {
  const MEDIA = new Set(["img", "svg", "video", "canvas", "iframe", "embed", "object"]);
  const CONTROLS = new Set(["input", "select", "textarea"]);
  /** The height of glyphs as a fraction of the font size. A line's own box is taller, and may overlap its neighbors. */
  const GLYPH_HEIGHT_RATIO = 0.72;
  const UNLIMITED = 1e9;
  const MAX_ICON_SIZE = 64;
  const { intersect, getThickness, getAlpha, getBoxWidth } = tools;
  const { documentElement: root, body } = document;
  const { clientWidth: width, scrollWidth } = document.scrollingElement ?? root;
  const rootStyle = getComputedStyle(root);
  // The body's `overflow` applies to the viewport, unless the root element has its own.
  const viewportElement = rootStyle.overflow === "visible" && body ? body : root;
  const canScroll = !/hidden|clip/.test(getComputedStyle(viewportElement).overflowX);
  const isRtl = getComputedStyle(body ?? root).direction === "rtl";
  const screenClip = { left: 0, right: width, top: -UNLIMITED, bottom: UNLIMITED };
  const pageClip = { ...screenClip, ...(canScroll && (isRtl ? { left: -UNLIMITED } : { right: UNLIMITED })) };
  const movingElements = new Set(
    document
      .getAnimations()
      .map(({ effect }) => effect as KeyframeEffect)
      .filter((effect) => !effect.pseudoElement && effect.getComputedTiming().endTime === Number.POSITIVE_INFINITY)
      .filter((effect) =>
        effect.getKeyframes().some((frame) => /transform|translate|left|top|opacity/i.test(Object.keys(frame).join())),
      )
      .map(({ target }) => target),
  );
  const nodes: LayoutNode[] = [];
  const contents: Content[] = [];
  const range = new Range();
  let structureHash = 0;

  function findContainingBlock(parent: LayoutNode | undefined, position: string): LayoutNode | undefined {
    if (position !== "absolute" && position !== "fixed") return parent;
    let block = parent;
    while (block && !(position === "absolute" && block.position !== "static") && block.style.transform === "none")
      block = block.parent;
    return block;
  }

  /** Returns false if the node is collapsed, so that nothing in it can be seen. */
  function applyOverflow(node: LayoutNode): boolean {
    const { element, style, box, display } = node;
    if (element === root || element === viewportElement || display === "inline" || display === "contents") return true;
    if (style.overflow === "visible") return true;
    if (/auto|scroll/.test(style.overflow)) node.scroller = node;
    // A scroll container that is itself out of view hides its content.
    const isReachable = getThickness(intersect(box, node.clip)) > 1;
    [node.clip, node.clippers] = [{ ...node.clip }, { ...node.clippers }];
    for (const side of tools.sides) {
      const overflow = side === "left" || side === "right" ? style.overflowX : style.overflowY;
      if (isReachable && /auto|scroll/.test(overflow))
        node.clip[side] = side === "left" || side === "top" ? -UNLIMITED : UNLIMITED;
      else if (overflow !== "visible" && tools.getExcess(box, node.clip, side) <= 0)
        [node.clip[side], node.clippers[side]] = [box[side], node];
    }
    return (
      (style.overflowX === "visible" || getBoxWidth(box) > 2) &&
      (style.overflowY === "visible" || box.bottom - box.top > 2)
    );
  }

  /** An element without content is a picture if CSS draws one in it. A large positioned one is a backdrop. */
  function isCssImage(node: LayoutNode): boolean {
    const { element, box, style } = node;
    if (node.children.length > 0 || (node.hasWords && !tools.isIndentedAway(node)) || getThickness(box) < 8)
      return false;
    if (Math.max(getBoxWidth(box), box.bottom - box.top) > MAX_ICON_SIZE)
      return style.backgroundImage.startsWith("url") && !tools.isDisplaced(node);
    return style.backgroundImage.startsWith("url") || /^"[^"\s]/.test(getComputedStyle(element, "::before").content);
  }

  function updateStructureHash(element: Element, style: CSSStyleDeclaration, display: string): void {
    let description = `${display}${style.position[0]}${element.classList.length}`;
    if (display.endsWith("flex")) description += style.flexDirection;
    if (display.endsWith("grid")) description += style.gridTemplateColumns.split(" ").length;
    if (containerBreakpoints.length > 0 && style.containerType !== "normal") {
      const contentWidth =
        element.clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);
      description += containerBreakpoints.map((breakpoint) => Math.sign(contentWidth - breakpoint));
    }
    for (let index = 0; index < description.length; index++)
      structureHash = (Math.imul(structureHash, 31) + description.charCodeAt(index)) | 0;
  }

  function addText(node: LayoutNode, text: Text): void {
    const { style } = node;
    const fontSize = Number.parseFloat(style.fontSize);
    if (fontSize < 4 || (getAlpha(style.color) < 0.05 && style.backgroundClip !== "text")) return;
    // Preserved spaces at the end of a line may hang outside the box.
    range.setStart(text, text.data.length - text.data.trimStart().length);
    range.setEnd(text, text.data.trimEnd().length);
    const boxes: Box[] = [];
    for (const { left, right, top, bottom, height } of range.getClientRects()) {
      const inset = Math.max(0, (height - fontSize * GLYPH_HEIGHT_RATIO) / 2);
      if (right - left > 1) boxes.push({ left, right, top: top + inset, bottom: bottom - inset });
    }
    if (boxes.length > 0) contents.push({ type: "text", node, target: text, boxes });
  }

  function visitElement(element: Element, parent?: LayoutNode): void {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none") return;
    const { position } = style;
    updateStructureHash(element, style, display);
    if (Number(style.opacity) < 0.05 || movingElements.has(element)) return;
    if (position === "absolute" && style.clipPath === "inset(50%)") return;
    if (position === "absolute" && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return;
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const block = findContainingBlock(parent, position);
    const node: LayoutNode = {
      element,
      style,
      parent,
      children: [],
      box: { left, top, right, bottom },
      display,
      position,
      index: nodes.length,
      lastIndex: nodes.length,
      clip: block?.clip ?? (position === "fixed" ? screenClip : pageClip),
      clippers: block?.clippers ?? {},
      scroller: block?.scroller,
      fixedRoot: parent?.fixedRoot,
      isVisible: style.visibility === "visible",
      hasWords: false,
    };
    if (position === "fixed") node.fixedRoot = node;
    const { localName } = element;
    const type = MEDIA.has(localName) ? "media" : CONTROLS.has(localName) ? "control" : undefined;
    if (!type && !applyOverflow(node)) return;
    nodes.push(node);
    parent?.children.push(node);
    if (type) {
      if (node.isVisible && getThickness(node.box) > 2)
        contents.push({ type, node, target: element, boxes: [node.box] });
      return;
    }
    const isClosed = localName === "details" && !element.hasAttribute("open");
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (isClosed && child.nodeName !== "SUMMARY") continue;
      if (child.nodeType === Node.ELEMENT_NODE) visitElement(child as Element, node);
      else if (child.nodeType === Node.TEXT_NODE && node.isVisible && /[\p{L}\p{N}]/u.test((child as Text).data)) {
        node.hasWords = true;
        addText(node, child as Text);
      }
    }
    node.lastIndex = nodes.length - 1;
    if (node.isVisible && isCssImage(node)) contents.push({ type: "media", node, target: element, boxes: [node.box] });
  }

  visitElement(root);
  return { nodes, contents, width, isRtl, scrollDistance: canScroll ? scrollWidth - width : 0, structureHash };
}
