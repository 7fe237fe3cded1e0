/** Restyles the page as a wireframe. Only paint properties change, so the layout and the words stay the page's own. */
export function applyWireframeStyles(): void {
  const LINE_COLOR = "#b4b8c2";
  const TEXT_COLOR = "#565b68";
  /** A smaller image is an icon or a logo, which stays recognizable. */
  const MIN_PLACEHOLDER_AREA = 120 * 120;
  const createDiagonal = (corner: string): string =>
    `linear-gradient(to top ${corner}, #0000 calc(50% - 1px), #c9ccd4, #0000 calc(50% + 1px)) 0 0 / 100% 100%`;
  const placeholder = `${createDiagonal("left")}, ${createDiagonal("right")} #eceef2`;
  const outline = { outline: `1.5px solid ${LINE_COLOR}`, "outline-offset": "-1.5px" };

  function getStyles(element: Element): Record<string, string> {
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    const { width, height } = element.getBoundingClientRect();
    const isLarge = width * height >= MIN_PLACEHOLDER_AREA && height >= 100;
    if (element === document.documentElement || element === document.body) return { background: "#fff" };
    if (element.matches("img, svg, video, canvas, iframe, object, embed")) {
      return isLarge
        ? { ...outline, background: placeholder, "object-position": "-9999px -9999px", "object-fit": "none" }
        : { filter: "grayscale(1) contrast(0.15)" };
    }
    if (element.closest("svg")) {
      const box = element.closest("svg")?.getBoundingClientRect();
      return box && box.width * box.height >= MIN_PLACEHOLDER_AREA && box.height >= 100 ? { opacity: "0" } : {};
    }
    if (backgroundImage.includes("url(") && isLarge) return { ...outline, background: placeholder };
    const alpha = Number(/(?:rgba\(.*,|\/) ([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1);
    // A translucent background is usually a scrim over a photo, whose placeholder must show through it.
    return alpha > 0.8 ? { ...outline, background: "#fff" } : { background: "none" };
  }

  // All styles are read before any is written, because a write invalidates the layout.
  const entries = [...document.querySelectorAll<HTMLElement>("html, body, body *")].map(
    (element) => [element, getStyles(element)] as const,
  );
  const sheet = new CSSStyleSheet();
  // An important declaration in a layer overrides the page's own, whatever their specificity.
  sheet.replaceSync(`@layer {
    *, ::before, ::after, ::placeholder {
      color: ${TEXT_COLOR} !important; -webkit-text-fill-color: currentColor !important; border-color: ${LINE_COLOR} !important;
      box-shadow: none !important; text-shadow: none !important; backdrop-filter: none !important; transition: none !important;
    }
    html { filter: grayscale(1) !important }
    ::before, ::after { background: none !important }
  }`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  for (const [element, styles] of entries)
    for (const [name, value] of Object.entries(styles)) element.style?.setProperty(name, value, "important");
}
