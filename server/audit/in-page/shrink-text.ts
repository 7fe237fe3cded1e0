import type { buildSelector } from "../../render/in-page/selector";
import type { findOverflowingText } from "./overflowing-text";

/**
 * Reduces the font size of the elements that show one of `values`, as little as it takes to end their overflow. Returns
 * the CSS rules that have the same effect. A text that does not fit at half its size is left as it is.
 */
export function shrinkText(
  values: string[],
  hasFixedHeight: boolean,
  findOverflows: typeof findOverflowingText,
  getSelector: typeof buildSelector,
): string[] {
  const SCALES = Array.from({ length: 21 }, (_, index) => 1 - index / 40);
  const normalizeText = (text: string): string => text.trim().replace(/\s+/g, " ");
  const lines = values.flatMap((value) => value.split("\n").map(normalizeText)).filter(Boolean);

  const elements = new Set<HTMLElement>();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    let element = walker.currentNode.parentElement;
    const text = normalizeText(walker.currentNode.nodeValue ?? "");
    if (!element?.checkVisibility() || !lines.some((line) => text.includes(line))) continue;
    // An inline element's parent sets the minimum line height, so it has to shrink too.
    while (
      element instanceof HTMLElement &&
      element.parentElement &&
      getComputedStyle(element).display === "inline" &&
      getComputedStyle(element).fontSize === getComputedStyle(element.parentElement).fontSize
    )
      element = element.parentElement;
    elements.add(element);
  }

  const targets = [...elements].map((element) => {
    const style = getComputedStyle(element);
    const lengths = ["font-size", "line-height", "letter-spacing"]
      .map((property) => ({ property, value: style.getPropertyValue(property) }))
      .filter(({ value }) => value.endsWith("px"));
    return { element, lengths, scale: 1, declarations: [] as string[] };
  });
  function setScale(target: (typeof targets)[number], scale: number): void {
    target.scale = scale;
    target.declarations = target.lengths.map(({ property, value }) => {
      const length = `${Number((Number.parseFloat(value) * scale).toFixed(2))}px`;
      target.element.style.setProperty(property, length, "important");
      return `${property}: ${length} !important`;
    });
  }
  const countOverflows = (): number => findOverflows(hasFixedHeight).length;

  // The text that overflows may only be pushed by another. So all texts shrink, and then each grows back as far as it
  // can, the shortest first.
  const minScale = SCALES.at(-1) ?? 1;
  for (const target of targets) setScale(target, minScale);
  const minCount = countOverflows();
  for (const target of targets.toSorted((a, b) => a.element.textContent.length - b.element.textContent.length)) {
    for (const scale of SCALES) {
      setScale(target, scale);
      if (countOverflows() <= minCount) break;
    }
  }
  return targets
    .filter(({ scale }) => scale < 1)
    .map(({ element, declarations }) => `${getSelector(element)} { ${declarations.join("; ")} }`);
}
