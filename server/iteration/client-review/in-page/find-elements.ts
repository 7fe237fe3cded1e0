/** Returns the topmost element at each of `points`, which are positions in a screenshot of the unscrolled full page. */
export function findElementsAtPoints(
  points: { x: number; y: number }[],
  buildSelector: (element: Element) => string,
): { selector: string; element: string }[] {
  const initialScrollY = scrollY;
  const boxes = [...document.querySelectorAll("body, body *")].map((node) => ({
    node,
    box: node.getBoundingClientRect(),
  }));
  const elements = points.map(({ x, y }) => {
    // A fixed or sticky element can cover the point after scrolling, but did not cover it in the screenshot.
    const candidates = boxes
      .filter(({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)
      .map(({ node }) => node);
    scrollTo({ top: initialScrollY + (y < innerHeight ? 0 : y - innerHeight / 2), behavior: "instant" });
    const hits = document.elementsFromPoint(x, y - (scrollY - initialScrollY));
    const hit = hits.find((node) => candidates.includes(node)) ?? candidates.at(-1) ?? document.documentElement;
    const element = hit.closest("svg") ?? hit;
    return {
      selector: buildSelector(element),
      element: element.outerHTML.replace(/(data:[\w/+.-]+)[^"')\s]{40,}/g, "$1,…").slice(0, 300),
    };
  });
  scrollTo({ top: initialScrollY, behavior: "instant" });
  return elements;
}
