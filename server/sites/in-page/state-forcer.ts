import type { ForcedState } from "../../../src/core/iteration/picker";

/**
 * Returns a function that shows one element as hovered, focused or clicked, and releases the previous one. A click
 * cannot be released, so the page reloads, and the studio then sends the state again.
 */
export function createStateForcer(): (forcedState: ForcedState | undefined) => Promise<void> {
  const PSEUDO_CLASS_PATTERN = /(?<!\\):(hover|focus-within|focus-visible|focus)(?![\w-])/g;
  /** The frame's new size can arrive after the message, and scripts react to it. */
  const CLICK_DELAY_MS = 100;
  const loadEvent = new Promise((resolve) => addEventListener("load", resolve));
  let currentState: ForcedState | undefined;
  let hasBeenClicked = false;
  addEventListener("click", () => (hasBeenClicked = true), true);
  const cleanups: (() => void)[] = [];
  // Any unlayered rule of the page overrides this, as it would override the browser's own focus ring.
  const focusRingStyles = new CSSStyleSheet();
  focusRingStyles.replaceSync("@layer { [data-burnish-focus-visible] { outline: auto 1px -webkit-focus-ring-color } }");

  /** Rewriting a selector in place keeps its specificity and its order in the cascade, which a copy would not. */
  function mirrorRules(parent: CSSStyleSheet | CSSGroupingRule | null): void {
    try {
      for (const rule of parent?.cssRules ?? []) {
        if (rule instanceof CSSImportRule) mirrorRules(rule.styleSheet);
        else if ("cssRules" in rule) mirrorRules(rule as CSSGroupingRule);
        if (!(rule instanceof CSSStyleRule)) continue;
        const { selectorText } = rule;
        const mirroredText = selectorText.replace(PSEUDO_CLASS_PATTERN, ":is(:$1, [data-burnish-$1])");
        if (mirroredText === selectorText) continue;
        rule.selectorText = mirroredText;
        cleanups.push(() => Object.assign(rule, { selectorText }));
      }
    } catch {
      // A stylesheet from another origin cannot be read.
    }
  }

  function markElement(element: Element, pseudoClass: string): void {
    element.setAttribute(`data-burnish-${pseudoClass}`, "");
    cleanups.push(() => element.removeAttribute(`data-burnish-${pseudoClass}`));
  }

  /** Scripts that open a menu listen for these events, and do not see the mirrored rules. */
  function dispatchEventPair(element: Element, startType: string, endType: string, bubbles: boolean): void {
    element.dispatchEvent(new MouseEvent(startType, { bubbles }));
    cleanups.push(() => element.dispatchEvent(new MouseEvent(endType, { bubbles })));
  }

  return async (forcedState) => {
    const needsReload = hasBeenClicked && [currentState?.state, forcedState?.state].includes("open");
    currentState = forcedState;
    if (needsReload) return location.hash ? location.replace(location.pathname + location.search) : location.reload();
    for (const cleanUp of cleanups.splice(0)) cleanUp();
    // Until then, stylesheets and the page's event listeners can be missing.
    await loadEvent;
    if (forcedState?.state === "open") await new Promise((resolve) => setTimeout(resolve, CLICK_DELAY_MS));
    const element = forcedState && forcedState === currentState && document.querySelector(forcedState.selector);
    if (!element) return;
    if (forcedState.state === "open") {
      element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
      return;
    }
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) mirrorRules(sheet);
    const isHover = forcedState.state === "hover";
    for (let ancestor: Element | null = element; ancestor; ancestor = ancestor.parentElement) {
      markElement(ancestor, isHover ? "hover" : "focus-within");
      if (isHover) dispatchEventPair(ancestor, "mouseenter", "mouseleave", false);
    }
    if (isHover) return dispatchEventPair(element, "mouseover", "mouseout", true);
    markElement(element, "focus");
    markElement(element, "focus-visible");
    if (!document.adoptedStyleSheets.includes(focusRingStyles)) document.adoptedStyleSheets.push(focusRingStyles);
  };
}
