/** Returns a short CSS selector that matches only `element`. */
export function buildSelector(element: Element): string {
  // In a large document the uniqueness queries take seconds in total, so the full path from the root is used.
  const isLargeDocument = document.getElementsByTagName("*").length > 5_000;
  const segments: string[] = [];

  function hasMatchingSibling(node: Element, segment: string): boolean {
    for (let sibling = node.parentElement?.firstElementChild; sibling; sibling = sibling.nextElementSibling) {
      if (sibling !== node && sibling.matches(segment)) return true;
    }
    return false;
  }

  function getNthOfTypeIndex(node: Element): number {
    let index = 1;
    for (let sibling = node.previousElementSibling; sibling; sibling = sibling.previousElementSibling) {
      if (sibling.localName === node.localName) index++;
    }
    return index;
  }

  for (let node: Element | null = element; node; node = node.parentElement) {
    const id = node.getAttribute("id");
    const className = [...node.classList].find((className) => /^[a-z][\w-]*$/i.test(className));
    const segment = id ? `#${CSS.escape(id)}` : `${CSS.escape(node.localName)}${className ? `.${className}` : ""}`;
    segments.unshift(
      hasMatchingSibling(node, segment)
        ? `${id ? CSS.escape(node.localName) : segment}:nth-of-type(${getNthOfTypeIndex(node)})`
        : segment,
    );
    if (isLargeDocument) continue;
    const selector = segments.join(" > ");
    // `querySelector` is much faster than `querySelectorAll`, and rejects most candidates.
    if (document.querySelector(selector) === element && document.querySelectorAll(selector).length === 1) break;
  }
  return segments.join(" > ");
}
