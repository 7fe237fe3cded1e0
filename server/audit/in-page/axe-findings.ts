import type * as Axe from "axe-core";
import type { DomFinding } from "./findings";

declare const axe: typeof Axe;

/** Returns the violations of the rules or tags in `runOnly`. axe-core must already be loaded in the isolated world. */
export async function collectAxeFindings(runOnly: string[]): Promise<DomFinding[]> {
  const { violations } = await axe.run(document, {
    runOnly,
    // The audit measures contrast from pixels. This rule misjudges text on a pseudo-element or an image.
    rules: { "color-contrast": { enabled: false } },
    resultTypes: ["violations"],
    iframes: false,
    preload: false,
    selectors: false,
    elementRef: true,
  });
  return violations.flatMap(({ help, nodes }) =>
    nodes.map(({ element }): DomFinding => ({ kind: "accessibility", element, message: `${help}.` })),
  );
}

/**
 * Hides all elements after the first `maxElements`, and detaches those that cannot be referenced, because axe-core also
 * traverses hidden elements. Returns a function that reattaches them, or null if the page has fewer elements.
 */
export function truncateDocument(maxElements: number): (() => void) | null {
  const REFERENCEABLE_SELECTOR = "[id], label, style, link";
  const lastElement = document.querySelectorAll("body :not(svg *)")[maxElements - 1];
  if (!lastElement) return null;
  const replacements: [element: Element, placeholder: Comment][] = [];
  for (let node: Element | null = lastElement; node && node !== document.body; node = node.parentElement) {
    for (let sibling = node.nextElementSibling; sibling; sibling = sibling.nextElementSibling) {
      (sibling as HTMLElement).style?.setProperty("display", "none", "important");
      if (!sibling.matches(REFERENCEABLE_SELECTOR) && !sibling.querySelector(REFERENCEABLE_SELECTOR))
        replacements.push([sibling, new Comment()]);
    }
  }
  for (const [element, placeholder] of replacements) element.replaceWith(placeholder);
  return () => {
    for (const [element, placeholder] of replacements) placeholder.replaceWith(element);
  };
}
