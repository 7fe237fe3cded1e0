import type { Highlight } from "../../../src/core/iteration/picker";

/**
 * Returns a function that outlines a highlight's elements in `layer`, and scrolls the first one into view. `scale` is
 * the frame's zoom in the studio, which the outlines and the label compensate for.
 */
export function createHighlighter(layer: HTMLElement): (highlight: Highlight | undefined, scale: number) => void {
  const MAX_OUTLINE_COUNT = 100;
  /** The frame's new size and the page's transitions arrive after the message, and move the element. */
  const REVEAL_DURATION_MS = 800;
  const COLORS = { info: "#2563eb", problem: "#d91c3c" };
  let current: { highlight: Highlight; scale: number } | undefined;
  let revealDeadline = 0;
  let frameId = 0;
  let renderedKey = "";

  function queryVisibleElements(selector: string): Element[] {
    try {
      return [...document.querySelectorAll(selector)].filter((element) => element.getClientRects().length > 0);
    } catch {
      // A selector from a stylesheet can use syntax that this browser does not support.
      return [];
    }
  }

  function getScrollDelta(start: number, size: number, viewSize: number): number {
    const isInView =
      size > viewSize ? start < viewSize / 2 && start + size > viewSize / 2 : start >= 0 && start + size <= viewSize;
    return isInView ? 0 : start - Math.max(viewSize / 8, (viewSize - size) / 2);
  }

  /** `scrollIntoView` would also scroll an `overflow: hidden` ancestor, and so hide that the element is clipped. */
  function revealElement(element: Element): void {
    for (let ancestor = element.parentElement; ancestor?.parentElement; ancestor = ancestor.parentElement) {
      if (!/auto|scroll/.test(getComputedStyle(ancestor).overflowY)) continue;
      const { top, height } = element.getBoundingClientRect();
      const delta = getScrollDelta(top - ancestor.getBoundingClientRect().top, height, ancestor.clientHeight);
      ancestor.scrollBy({ top: delta, behavior: "instant" });
    }
    const { top, left, height } = element.getBoundingClientRect();
    const leftDelta = left >= innerWidth ? left - innerWidth / 2 : 0;
    scrollBy({ top: getScrollDelta(top, height, innerHeight), left: leftDelta, behavior: "instant" });
  }

  function createOutline({ left, top, width, height }: DOMRect, color: string, pixel: number): HTMLElement {
    const outline = document.createElement("div");
    // An element as wide as the page gets visible sides, and one that sticks out of it gets an open side.
    const start = left < -1 ? left : Math.max(left, 4 * pixel);
    const end = left + width > innerWidth + 1 ? left + width : Math.min(left + width, innerWidth - 4 * pixel);
    outline.style.cssText = `position:absolute;left:${start}px;top:${top}px;width:${end - start}px;height:${height}px;
      border-radius:${2 * pixel}px;box-shadow:0 0 0 ${pixel}px #fff,0 0 0 ${3 * pixel}px ${color}`;
    return outline;
  }

  function appendLabel(text: string, boxes: DOMRect[], color: string, pixel: number): void {
    const { left, top, bottom } = boxes[0] as DOMRect;
    const label = document.createElement("div");
    label.textContent = text;
    label.style.cssText = `position:absolute;overflow:hidden;max-width:90%;padding:0 .5em;border-radius:.3em;color:#fff;
      background:${color};font:600 ${12 * pixel}px/1.7 system-ui,sans-serif;white-space:nowrap;text-overflow:ellipsis`;
    layer.append(label);
    const [gap, { offsetWidth, offsetHeight }] = [6 * pixel, label];
    const tops = [bottom + gap, top - gap - offsetHeight].filter((y) => y >= 0 && y + offsetHeight <= innerHeight);
    const coversOutline = (y: number): boolean =>
      boxes.some(
        (box) => box.top < y + offsetHeight && box.bottom > y && box.left < left + offsetWidth && box.right > left,
      );
    label.style.top = `${tops.find((y) => !coversOutline(y)) ?? tops[0] ?? gap}px`;
    label.style.left = `${Math.max(gap, Math.min(left - 3 * pixel, innerWidth - offsetWidth - gap))}px`;
  }

  function renderFrame(): void {
    if (!current) return;
    frameId = requestAnimationFrame(renderFrame);
    const { highlight, scale } = current;
    const elements = highlight.selectors.flatMap(queryVisibleElements).slice(0, MAX_OUTLINE_COUNT);
    if (elements[0] && performance.now() < revealDeadline) revealElement(elements[0]);
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const key = JSON.stringify([boxes, current, innerWidth]);
    if (key === renderedKey) return;
    renderedKey = key;
    const color = COLORS[highlight.variant];
    layer.replaceChildren(...boxes.map((box) => createOutline(box, color, 1 / scale)));
    const [firstBox] = boxes;
    if (highlight.label && firstBox && firstBox.bottom > 0 && firstBox.top < innerHeight)
      appendLabel(highlight.label, boxes, color, 1 / scale);
  }

  function startRevealing(): void {
    revealDeadline = performance.now() + REVEAL_DURATION_MS;
  }

  for (const type of ["resize", "load"]) addEventListener(type, startRevealing);
  addEventListener("wheel", () => (revealDeadline = 0), { passive: true });
  return (highlight, scale) => {
    if (JSON.stringify(highlight) !== JSON.stringify(current?.highlight)) startRevealing();
    current = highlight && { highlight, scale };
    cancelAnimationFrame(frameId);
    renderedKey = "";
    layer.replaceChildren();
    renderFrame();
  };
}
