import type { PixelCheck } from "./types";

/** Puts the page into the states whose screenshots a `PixelCheck` compares. */
export interface PixelStage {
  /** Brings the region into view within its scroll containers, and returns its area in screenshot coordinates. */
  prepare(check: PixelCheck): { x: number; y: number; width: number; height: number };
  setHidden(targets: (Text | Element | undefined)[]): void;
  /** Scrolls the check's target to its far side, and returns the distance in px by which the viewport moved. */
  scrollSideways(check: PixelCheck): number;
  restore(): void;
}

export function createPixelStage(): PixelStage {
  const MAX_REGION_HEIGHT = 800;
  // A highlight and an animation hide things without a change to the DOM, which scripts could react to.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("::highlight(burnish-layout) { color: transparent; text-shadow: none }");
  let animations: Animation[] = [];
  let scrollPositions: { element: Element; left: number; top: number }[] = [];

  const getRoot = (): Element => document.scrollingElement ?? document.documentElement;
  const isRtl = (): boolean => getComputedStyle(document.body ?? getRoot()).direction === "rtl";

  function scrollElement(element: Element, left: number, top: number): void {
    scrollPositions.unshift({ element, left: element.scrollLeft, top: element.scrollTop });
    element.scrollBy({ left, top, behavior: "instant" });
  }

  function setHidden(targets: (Text | Element | undefined)[]): void {
    for (const animation of animations) animation.cancel();
    animations = [];
    const highlight = new Highlight();
    for (const target of targets) {
      const element = target instanceof Text ? target.parentElement : target;
      if (!target || !element) continue;
      // A highlight cannot hide text that is filled with a gradient.
      if (target instanceof Text && getComputedStyle(element).webkitTextFillColor !== "rgba(0, 0, 0, 0)") {
        const range = new Range();
        range.selectNodeContents(target);
        highlight.add(range);
      } else animations.push(element.animate({ clipPath: ["inset(50%)", "inset(50%)"] }, { fill: "both" }));
    }
    CSS.highlights.set("burnish-layout", highlight);
    if (highlight.size > 0 && !document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  }

  return {
    prepare: ({ target, region }: PixelCheck): ReturnType<PixelStage["prepare"]> => {
      const root = getRoot();
      let { left, top } = region;
      const [width, height] = [region.right - left, Math.min(region.bottom - top, MAX_REGION_HEIGHT)];
      for (let element = target.parentElement; element && element !== root; element = element.parentElement) {
        if (!/auto|scroll/.test(getComputedStyle(element).overflow)) continue;
        const box = element.getBoundingClientRect();
        const { scrollLeft, scrollTop } = element;
        scrollElement(
          element,
          left + width > box.right ? left - box.left : 0,
          top + height > box.bottom ? top - (box.top + box.bottom - height) / 2 : 0,
        );
        left -= element.scrollLeft - scrollLeft;
        top -= element.scrollTop - scrollTop;
      }
      // The origin of a screenshot is the left end of what a right-to-left page overflows.
      const originX = isRtl() ? root.scrollWidth - root.clientWidth : 0;
      return {
        x: Math.max(0, Math.floor(left + scrollX + originX)),
        y: Math.max(0, Math.floor(top + scrollY)),
        width: Math.max(1, Math.ceil(width)),
        height: Math.max(1, Math.ceil(height)),
      };
    },
    setHidden,
    scrollSideways: ({ target }: PixelCheck): number => {
      const scroller = target === document.documentElement ? getRoot() : (target as Element);
      const startX = scrollX;
      scrollElement(scroller, isRtl() ? -scroller.scrollWidth : scroller.scrollWidth, 0);
      return scrollX - startX;
    },
    restore: (): void => {
      setHidden([]);
      for (const { element, left, top } of scrollPositions) element.scrollTo({ left, top, behavior: "instant" });
      scrollPositions = [];
    },
  };
}
