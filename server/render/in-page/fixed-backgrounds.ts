import type { StyleOverrides } from "./full-page";
import type { ScrollSampleGlobals } from "./wait-until-stable";

/** Repeats each fixed element that lies behind the content, once for each screen. Returns true if there is one. */
export function repeatFixedBackdrops(overrides: StyleOverrides): boolean {
  const { scrollHeight, clientHeight, clientWidth } = document.scrollingElement ?? document.documentElement;
  if (scrollHeight <= clientHeight) return false;
  const elements = [...document.querySelectorAll("html, body, body :not(svg *)")] as HTMLElement[];
  const content = elements.findLast(
    (element) =>
      element.children.length === 0 &&
      element.textContent.trim() &&
      element.getBoundingClientRect().bottom > clientHeight,
  );

  /** Returns the z-index with which `element` is painted in the nearest ancestor that it shares with `other`. */
  function getStackLevel(element: Element, other: Element): number {
    // Content that is not positioned is painted between the z-indexes -1 and 0.
    let level = -0.5;
    for (let node: Element | null = element; node && !node.contains(other); node = node.parentElement) {
      const { zIndex, position, transform, opacity } = getComputedStyle(node);
      if (zIndex !== "auto" && position !== "static") level = Number(zIndex);
      else if (transform !== "none" || opacity !== "1" || (position !== "static" && level === -0.5)) level = 0;
    }
    return level;
  }
  function isBehindContent(element: Element, zIndex: string, pseudoElement: string | undefined): boolean {
    if (!content) return Number(zIndex) < 0;
    const isAncestor = element.contains(content);
    if (isAncestor && !pseudoElement) return false;
    if (Number(zIndex) < 0) return true;
    const level = isAncestor ? Number(zIndex) || 0 : getStackLevel(element, content);
    const contentLevel = getStackLevel(content, element);
    const isEarlier = isAncestor
      ? pseudoElement === "::before"
      : (element.compareDocumentPosition(content) & Node.DOCUMENT_POSITION_FOLLOWING) > 0;
    return level < contentLevel || (level === contentLevel && isEarlier);
  }

  let filterCount = 0;
  /** A filter repeats whatever the element paints, including a canvas or a video, and leaves the layout unchanged. */
  function createTileFilter(width: number, top: number): string {
    const createElement = (
      name: string,
      attributes: Record<string, string | number>,
      ...children: Element[]
    ): Element => {
      const element = document.createElementNS("http://www.w3.org/2000/svg", name);
      for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
      element.append(...children);
      return element;
    };
    const id = `burnish-tile-${++filterCount}`;
    const region = { x: 0, y: -top, width, height: scrollHeight };
    const filter = createElement(
      "filter",
      { id, filterUnits: "userSpaceOnUse", "color-interpolation-filters": "sRGB", ...region },
      createElement("feOffset", { ...region, height: clientHeight }),
      createElement("feTile", region),
    );
    const svg = createElement("svg", { width: 0, height: 0 }, filter);
    (svg as SVGElement).style.position = "absolute";
    overrides.append(svg);
    return `url(#${id})`;
  }

  /** If a script shows or hides `element` on scrolling, returns the offset of each screen in which it is visible. */
  function listVisibleOffsets(element: Element): number[] | undefined {
    const samples = (globalThis as ScrollSampleGlobals).backdropSamples?.get(element) ?? [];
    if (new Set(samples.map(({ isVisible }) => isVisible)).size < 2) return undefined;
    const offsets = Array.from({ length: Math.ceil(scrollHeight / clientHeight) }, (_, index) => index * clientHeight);
    return offsets.filter((offset) => {
      const getDistance = ({ scrollTop }: { scrollTop: number }): number => Math.abs(scrollTop - offset);
      return samples.reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a)).isVisible;
    });
  }

  const backdrops = elements.flatMap((element) => {
    const canHaveBackdrop = element.offsetWidth >= clientWidth / 2;
    return (canHaveBackdrop ? [undefined, "::before", "::after"] : []).flatMap((pseudoElement) => {
      const style = getComputedStyle(element, pseudoElement);
      if (style.position !== "fixed" || style.display === "none") return [];
      if (pseudoElement && style.content === "none") return [];
      const visibleOffsets = pseudoElement ? undefined : listVisibleOffsets(element);
      const isHidden = style.visibility === "hidden" || style.opacity === "0";
      if (isHidden && !visibleOffsets?.length) return [];
      const [width = 0, height = 0, top = 0] = [style.width, style.height, style.top].map(Number.parseFloat);
      const box = pseudoElement ? { width, height, top } : element.getBoundingClientRect();
      const coversScreen =
        box.width >= clientWidth / 2 && box.top <= clientHeight * 0.1 && box.top + box.height >= clientHeight * 0.9;
      return coversScreen && isBehindContent(element, style.zIndex, pseudoElement)
        ? [{ element, pseudoElement, box, filter: style.filter, visibleOffsets, isHidden }]
        : [];
    });
  });
  for (const { element, pseudoElement, box, filter, visibleOffsets, isHidden } of backdrops) {
    const isNested = backdrops.some(
      (other) =>
        !other.pseudoElement && other.element.contains(element) && (other.element !== element || pseudoElement),
    );
    if (isNested) continue;
    const tileFilter = createTileFilter(box.width, box.top);
    overrides.set(element, { filter: filter === "none" ? tileFilter : `${filter} ${tileFilter}` }, pseudoElement);
    if (!visibleOffsets) continue;
    const rectangles = visibleOffsets.map((offset) => `M0 ${offset - box.top}h${box.width}v${clientHeight}H0z`);
    overrides.set(element, {
      "clip-path": `path("${rectangles.join("")}")`,
      ...(isHidden && { opacity: "1", visibility: "visible" }),
    });
  }
  return backdrops.length > 0;
}

/**
 * Converts each layer with `background-attachment: fixed` to one that scrolls, with the size and position that it has
 * when its element is in view. In an element that is taller than the screen, the layer repeats. Returns true if
 * one does.
 */
export async function convertFixedBackgrounds(overrides: StyleOverrides): Promise<boolean> {
  const root = document.documentElement;
  const { scrollHeight, clientHeight, clientWidth } = document.scrollingElement ?? root;
  if (scrollHeight <= clientHeight) return false;
  let hasRepeatedLayer = false;
  /** Splits `value` at each `separator` that is outside quotes and parentheses. */
  function splitValue(value: string, separator: string): string[] {
    const parts = [""];
    let depth = 0;
    for (const token of value.match(/"(?:[^"\\]+|\\.)*"|./gs) ?? []) {
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
      if (depth === 0 && token === separator) parts.push("");
      else parts[parts.length - 1] += token;
    }
    return parts.map((part) => part.trim());
  }
  function resolveLength(length: string, percentageBasis: number): number {
    const expression = length.replace(/([\d.e+-]+)%/g, (_, percentage) => `${(percentage * percentageBasis) / 100}px`);
    return CSSNumericValue.parse(`calc(${expression})`).to("px").value;
  }
  async function loadImageSize(image: string): Promise<[width: number, height: number]> {
    const url = /url\("((?:[^"\\]+|\\.)*)"\)/.exec(image)?.[1]?.replace(/\\(.)/g, "$1");
    const element = new Image();
    if (url) {
      await new Promise((resolve) => {
        element.onload = element.onerror = resolve;
        element.src = url;
        setTimeout(resolve, 1_000);
      });
    }
    // A gradient has the size of the viewport.
    return [element.naturalWidth || clientWidth, element.naturalHeight || clientHeight];
  }
  async function resolveSize(image: string, size: string): Promise<[width: number, height: number]> {
    const [imageWidth, imageHeight] = await loadImageSize(image);
    if (size === "cover" || size === "contain") {
      const scale = Math[size === "cover" ? "max" : "min"](clientWidth / imageWidth, clientHeight / imageHeight);
      return [imageWidth * scale, imageHeight * scale];
    }
    const [width, height] = splitValue(size, " ").map((length, axis) =>
      length === "auto" ? undefined : resolveLength(length, axis === 0 ? clientWidth : clientHeight),
    );
    if (!image.includes("url(")) return [width ?? imageWidth, height ?? imageHeight];
    const ratio = imageWidth / imageHeight;
    return [width ?? (height ?? imageHeight) * ratio, height ?? (width ?? imageWidth) / ratio];
  }

  async function convertLayers(element: Element, pseudoElement: string | undefined): Promise<void> {
    const style = getComputedStyle(element, pseudoElement);
    const { backgroundImage, backgroundColor } = getComputedStyle(root);
    const isRootTransparent = backgroundImage === "none" && backgroundColor === "rgba(0, 0, 0, 0)";
    const paintsCanvas = !pseudoElement && (element === root || (element === document.body && isRootTransparent));
    const { left, top, height: boxHeight } = (paintsCanvas ? root : element).getBoundingClientRect();
    const paintedHeight = paintsCanvas ? scrollHeight : boxHeight;
    const centeredScrollTop = top + Math.min(paintedHeight - clientHeight, 0) / 2;
    const scrollTop = top < clientHeight ? 0 : Math.min(centeredScrollTop, scrollHeight - clientHeight);
    const screenCount = Math.ceil((top + paintedHeight - scrollTop) / clientHeight);
    if (scrollTop === 0 && screenCount <= 1) return;

    const names = ["image", "attachment", "size", "position-x", "position-y", "repeat", "origin", "clip", "blend-mode"];
    const lists = names.map((name) => splitValue(style.getPropertyValue(`background-${name}`), ","));
    const layers = (lists[0] ?? []).map(async (_, index): Promise<string[][]> => {
      const layer = lists.map((list) => list[index % list.length] ?? "");
      const [image = "", attachment, size = "", positionX = "", positionY = "", repeat = "", , ...otherValues] = layer;
      if (attachment !== "fixed" || image === "none") return [layer];
      const [width, height] = await resolveSize(image, size);
      const x = resolveLength(positionX, clientWidth - width) - left;
      const visibleY = resolveLength(positionY, clientHeight - height) + scrollTop - top;
      // A parallax script has set the position for the top of the page, where this element is not in view.
      const canCover = scrollTop > 0 && height >= Math.max(paintedHeight, clientHeight) - 1;
      const y = canCover ? Math.min(Math.max(visibleY, paintedHeight - height), 0) : visibleY;
      hasRepeatedLayer ||= height > clientHeight / 2 && y + height < paintedHeight - 1;
      const createLayer = (offset: number, layerRepeat: string): string[] => [
        ...[image, "scroll", `${width}px ${height}px`, `${x}px`, `${y + offset}px`, layerRepeat, "border-box"],
        ...otherValues,
      ];
      if (height >= clientHeight - 1)
        return [createLayer(0, /^(repeat|repeat-x)$/.test(repeat) ? "repeat" : "repeat-y")];
      const copyCount = /^(no-repeat|repeat-x)$/.test(repeat) ? Math.min(screenCount, 30) : 1;
      return Array.from({ length: copyCount }, (_, screen) => createLayer(screen * clientHeight, repeat));
    });
    const convertedLayers = (await Promise.all(layers)).flat();
    const declarations = names.map((name, index) => [
      `background-${name}`,
      convertedLayers.map((layer) => layer[index]).join(),
    ]);
    overrides.set(element, Object.fromEntries(declarations), pseudoElement);
  }

  const conversions = [...document.querySelectorAll<HTMLElement>("html, body, body :not(svg *)")].flatMap((element) =>
    (element.offsetWidth >= clientWidth / 2 ? [undefined, "::before", "::after"] : [undefined])
      .filter((pseudoElement) => {
        const style = getComputedStyle(element, pseudoElement);
        return (
          style.backgroundAttachment.includes("fixed") && style.backgroundImage !== "none" && style.position !== "fixed"
        );
      })
      .map((pseudoElement) => convertLayers(element, pseudoElement)),
  );
  // A layer with a value that `resolveLength` cannot parse is left as the browser paints it.
  await Promise.allSettled(conversions);
  return hasRepeatedLayer;
}
