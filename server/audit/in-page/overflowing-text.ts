/** Returns the first 40 characters of each text that is clipped, overflows its container or overlaps other text. */
export function findOverflowingText(hasFixedHeight: boolean): string[] {
  interface Box {
    left: number;
    top: number;
    right: number;
    bottom: number;
  }
  const TOLERANCE_PX = 2;
  const viewportBox = {
    left: 0,
    top: 0,
    right: innerWidth,
    bottom: hasFixedHeight ? innerHeight : Number.POSITIVE_INFINITY,
  };
  const containsBox = (outer: Box, inner: Box): boolean =>
    Math.max(outer.left - inner.left, outer.top - inner.top, inner.right - outer.right, inner.bottom - outer.bottom) <=
    TOLERANCE_PX;
  const hasOverlap = (a: Box, b: Box): boolean =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > TOLERANCE_PX;

  /** Returns the middle half of each line box, because the full box exceeds the glyphs and a small `line-height`. */
  function getLineBoxes(node: Node): Box[] {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()]
      .filter(({ width }) => width > 0)
      .map(({ left, right, top, bottom, height }) => ({
        left,
        right,
        top: top + height / 4,
        bottom: bottom - height / 4,
      }));
  }

  /** SVG text has no containing box, so each `<rect>` under its anchor point is treated as its container. */
  function findBackgroundBoxes(element: SVGElement, { left, right, top, bottom }: Box): Box[] {
    const { textAnchor, direction } = getComputedStyle(element);
    const isAnchoredLeft = (textAnchor === "end") === (direction === "rtl");
    const anchorX =
      textAnchor === "middle" ? (left + right) / 2 : isAnchoredLeft ? left + TOLERANCE_PX : right - TOLERANCE_PX;
    return [...(element.ownerSVGElement?.querySelectorAll("rect") ?? [])]
      .map((rect) => rect.getBoundingClientRect())
      .filter(
        (rectBox) =>
          rectBox.width > bottom - top && containsBox(rectBox, { left: anchorX, right: anchorX, top, bottom }),
      );
  }

  function getContainerBoxes(element: Element): Box[] {
    const boxes: Box[] = [viewportBox];
    let isOutOfFlow = false;
    for (let node: Element | null = element; node && node !== document.documentElement; node = node.parentElement) {
      const { display, overflowX, position } = getComputedStyle(node);
      const hasBox =
        node instanceof HTMLElement
          ? !/^(inline|contents)$/.test(display)
          : /^(svg|foreignObject)$/.test(node.localName);
      const box = node.getBoundingClientRect();
      // An absolute or fixed element may extend beyond its ancestors, unless they clip it.
      if (hasBox && box.height > 0 && (overflowX !== "visible" || !isOutOfFlow)) boxes.push(box);
      isOutOfFlow ||= position === "absolute" || position === "fixed";
    }
    return boxes;
  }

  const texts: { text: string; lines: Box[]; element: Element }[] = [];
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { nodeValue, parentElement: element } = walker.currentNode;
    const text = nodeValue?.trim().replace(/\s+/g, " ") ?? "";
    const isVisible =
      element?.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().width > 1;
    if (!element || !isVisible || !/[\p{L}\p{N}]/u.test(text) || element.closest("[aria-hidden=true]")) continue;
    texts.push({ text, element, lines: getLineBoxes(walker.currentNode) });
  }

  // Lines are indexed by horizontal band, so that each is compared only with its neighbors however many there are.
  const BAND_HEIGHT = 50;
  const getBandIndexes = ({ top, bottom }: Box): number[] => {
    const firstIndex = Math.floor(top / BAND_HEIGHT);
    return Array.from(
      { length: Math.floor(bottom / BAND_HEIGHT) - firstIndex + 1 },
      (_, offset) => firstIndex + offset,
    );
  };
  const bands: Record<number, { line: Box; textLength: number }[]> = {};
  for (const { text, lines } of texts) {
    for (const line of lines) {
      for (const index of getBandIndexes(line)) {
        bands[index] ??= [];
        bands[index].push({ line, textLength: text.length });
      }
    }
  }

  const overflowingTexts = texts.filter(({ element, lines, text }) => {
    const boxes = getContainerBoxes(element);
    const getBackgroundBoxes = (line: Box): Box[] =>
      element instanceof SVGElement ? findBackgroundBoxes(element, line) : [];
    if (lines.some((line) => ![...boxes, ...getBackgroundBoxes(line)].every((box) => containsBox(box, line))))
      return true;
    // Overlapping texts of equal length are ignored, because a duplicate is usually a shadow or an outline.
    return lines.some((ownLine) =>
      getBandIndexes(ownLine).some((index) =>
        bands[index]?.some(({ line, textLength }) => textLength < text.length && hasOverlap(ownLine, line)),
      ),
    );
  });
  return [...new Set(overflowingTexts.map(({ text }) => (text.length > 40 ? `${text.slice(0, 40)}…` : text)))];
}
