/** Returns up to `maxCount` texts of the document that are displayed nowhere and that no standard control can reveal. */
export function findHiddenTexts(maxCount: number): string[] {
  const controlledSelectors = Array.from(document.querySelectorAll("[aria-controls]"))
    .flatMap((control) => control.getAttribute("aria-controls")?.match(/\S+/g) ?? [])
    .map((id) => `#${CSS.escape(id)}`);
  const revealableSelector = ["details, dialog, select, [popover], [role=tabpanel]", ...controlledSelectors].join();
  const range = document.createRange();
  function isDisplayed(textNode: Node, parent: Element): boolean {
    if (parent.checkVisibility({ visibilityProperty: true })) return true;
    // An element with `display: contents` has no box, although its text has one.
    range.selectNode(textNode);
    return range.getClientRects().length > 0 && getComputedStyle(parent).visibility === "visible";
  }

  const hiddenTexts = new Set<string>();
  const displayedTexts = new Set<string>();
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let textNode = walker.nextNode(); textNode; textNode = walker.nextNode()) {
    const parent = textNode.parentElement;
    const text = textNode.textContent?.replace(/\s+/g, " ").trim();
    if (!parent || !text || /^(script|style|noscript|title|desc)$/.test(parent.localName)) continue;
    const isReachable = isDisplayed(textNode, parent) || parent.closest(revealableSelector) !== null;
    (isReachable ? displayedTexts : hiddenTexts).add(text);
  }
  return [...hiddenTexts].filter((text) => !displayedTexts.has(text)).slice(0, maxCount);
}
