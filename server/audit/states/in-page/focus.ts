import type { ElementRegistry } from "../../contrast/in-page/element-registry";
import type { Edges } from "../../contrast/in-page/paint-context";

export interface FocusTarget {
  id: number;
  label: string;
  /** The area in which a focus indicator would appear. */
  area: Edges;
  hasOutline: boolean;
  /** True if the element shows a caret, which is an indicator. */
  isEditable: boolean;
  /** The styles of the ancestors, siblings and labels, which can indicate focus outside `area`. */
  surroundingStyles: string;
}

/** Returns the visible elements that the Tab key reaches, except the one that has the focus at rest. */
export function listFocusableIds(registry: ElementRegistry): number[] {
  const MAX_ELEMENTS = 600;
  const MAX_SIMILAR_ELEMENTS = 3;
  const elements = [
    ...document.querySelectorAll<HTMLElement>("a[href], button, input, select, textarea, summary, [tabindex]"),
  ].filter(
    (element) =>
      element.tabIndex >= 0 &&
      !element.matches(":disabled, :focus, iframe, [inert], [inert] *") &&
      element.checkVisibility({ visibilityProperty: true }) &&
      element.getBoundingClientRect().left < innerWidth,
  );
  const countsBySignature = new Map<string, number>();
  return elements
    .filter((element) => {
      const signature = registry.getSignature(element);
      const count = (countsBySignature.get(signature) ?? 0) + 1;
      countsBySignature.set(signature, count);
      return elements.length <= MAX_ELEMENTS || count <= MAX_SIMILAR_ELEMENTS;
    })
    .map(registry.getId);
}

/** Describes those of the elements `ids` that lie inside the page, in their current state. */
export function describeFocusTargets(registry: ElementRegistry, ids: number[]): FocusTarget[] {
  const MARGIN = 8;
  const ANCESTOR_COUNT = 4;
  const PROPERTIES = ["outline", "box-shadow", "background-color", "border-color", "color", "opacity", "transform"];
  const { clientWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const stylesByElement = new Map<Element, string>();

  function serializeStyles(element: Element): string {
    const styles =
      stylesByElement.get(element) ??
      [undefined, "::before", "::after"]
        .map((pseudoElement) => getComputedStyle(element, pseudoElement))
        .filter((style) => style.content !== "none")
        .flatMap((style) => PROPERTIES.map((name) => style.getPropertyValue(name)))
        .join();
    stylesByElement.set(element, styles);
    return styles;
  }
  const listAncestors = ({ parentElement }: Element, count: number): Element[] =>
    parentElement && count > 0 ? [parentElement, ...listAncestors(parentElement, count - 1)] : [];

  return ids.flatMap((id) => {
    const element = registry.getElement(id) as HTMLInputElement;
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const area = {
      left: Math.max(Math.floor(left + scrollX) - MARGIN, 0),
      top: Math.max(Math.floor(top + scrollY) - MARGIN, 0),
      right: Math.min(Math.ceil(right + scrollX) + MARGIN, clientWidth),
      bottom: Math.min(Math.ceil(bottom + scrollY) + MARGIN, scrollHeight),
    };
    if (width < 4 || height < 4 || area.right <= area.left || area.bottom <= area.top) return [];
    const { outlineStyle, outlineWidth, outlineColor } = getComputedStyle(element);
    const { nextElementSibling } = element;
    // A focusable sibling changes with its own focus.
    const siblings = nextElementSibling && (nextElementSibling as HTMLElement).tabIndex < 0 ? [nextElementSibling] : [];
    const surroundingElements = [...listAncestors(element, ANCESTOR_COUNT), ...siblings, ...(element.labels ?? [])];
    const label =
      element.ariaLabel ||
      element.labels?.[0]?.textContent ||
      (element.localName === "select" ? element.name : element.textContent.trim()) ||
      element.querySelector("img")?.alt ||
      element.title ||
      (element.localName === "input" ? element.value : "");
    return {
      id,
      label: label.replace(/\s+/g, " ").trim(),
      area,
      hasOutline: outlineStyle !== "none" && outlineWidth !== "0px" && !/^rgba\(.*, 0\)$/.test(outlineColor),
      isEditable: element.matches(":read-write"),
      surroundingStyles: surroundingElements.map(serializeStyles).join(),
    };
  });
}

/** Outlines the elements `ids`, to show which of them are on the screen. Returns a function that removes the outlines. */
export function drawOutlines(registry: ElementRegistry, ids: number[]): () => void {
  const animations = ids.map((id) => {
    // An animation overrides the page's styles without changing the DOM. The filter works under `outline: 0 !important`.
    const keyframe = { outline: "3px solid #f0f", outlineOffset: "-3px", filter: "invert(1)" };
    return registry.getElement(id).animate([keyframe, keyframe], { fill: "both" });
  });
  return () => {
    for (const animation of animations) animation.cancel();
  };
}

/** Returns those of the elements `ids` whose focus makes a script change the DOM, which may draw an indicator. */
export async function findScriptedFocusIds(registry: ElementRegistry, ids: number[]): Promise<number[]> {
  const scriptedIds: number[] = [];
  let mutationCount = 0;
  const observer = new MutationObserver((records) => (mutationCount += records.length));
  observer.observe(document, { subtree: true, attributes: true, childList: true });
  // Scripts show an indicator only if the last input came from the keyboard.
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Tab", keyCode: 9, bubbles: true }));
  for (const id of ids) {
    const element = registry.getElement(id) as HTMLElement;
    element.focus({ preventScroll: true });
    await new Promise<void>(queueMicrotask);
    if (mutationCount + observer.takeRecords().length > 0) scriptedIds.push(id);
    element.blur();
    await new Promise<void>(queueMicrotask);
    mutationCount = 0;
  }
  observer.disconnect();
  return scriptedIds;
}
