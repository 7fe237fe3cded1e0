/** Returns a noun phrase for `element` in a designer's words, such as `the heading “Our beans”`. */
export function describeElement(element: Element): string {
  const MAX_LABEL_LENGTH = 40;
  const MAX_ICON_SIZE = 96;
  const NOUNS: [selector: string, noun: string][] = [
    ["img, picture, svg, [role=img]", "image"],
    ["canvas", "graphic"],
    ["video", "video"],
    ["iframe, embed, object", "embedded frame"],
    [
      ":is(button, [role=button], a[class*=btn i], a[class*=button i]), input:is([type=submit], [type=button])",
      "button",
    ],
    ["input, select, textarea", "field"],
    [":is(h1, h2, h3, h4, h5, h6), :is(h1, h2, h3, h4, h5, h6) *", "heading"],
    ["a, a > :is(span, b, strong, em, i), li:has(> a:only-child)", "link"],
    ["label", "label"],
    ["table", "table"],
    ["td, th", "table cell"],
    ["pre, code", "code"],
    ["nav, nav > ul, [role=navigation]", "menu"],
    ["header", "header"],
    ["footer", "footer"],
    ["form", "form"],
    ["ul, ol", "list"],
    ["section", "section"],
    ["article, [class~=card]", "card"],
    ["p, span, b, strong, em, small, li, blockquote, figcaption, :not(:has(*), :empty)", "text"],
  ];
  const collapseSpaces = (text?: string | null): string => text?.replace(/\s+/g, " ").trim() ?? "";
  const getAttributeLabel = (source: Element | null): string | undefined =>
    ["aria-label", "alt", "placeholder", "value", "title"]
      .map((name) => collapseSpaces(source?.getAttribute(name)))
      .find(Boolean);

  const startsLine = (node: Element): boolean => node.localName === "br" || getComputedStyle(node).display !== "inline";

  /** A container is named by its first phrase, and not by all of its text. */
  function getFirstPhrase(): string {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    let phrase = "";
    let host: Element | undefined;
    while (phrase.length < 10 * MAX_LABEL_LENGTH && walker.nextNode() && (host?.contains(walker.currentNode) ?? true)) {
      const node = walker.currentNode;
      const parent = node.parentElement as Element;
      if (node instanceof Element) phrase += startsLine(node) ? " " : "";
      else if (
        parent.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
        !parent.closest("select, svg")
      ) {
        if (/[\p{L}\p{N}]/u.test(node.nodeValue ?? ""))
          host ??= parent.closest("p, h1, h2, h3, h4, h5, h6") ?? parent.closest("a, button") ?? parent;
        const previous = node.previousSibling;
        if (host) phrase += `${previous instanceof Element && startsLine(previous) ? " " : ""}${node.nodeValue}`;
      }
    }
    return collapseSpaces(phrase);
  }

  const text = getFirstPhrase();
  const filename = /^(?!data:|blob:)(?:[^?#]*\/)?([^/?#]+)/.exec(element.getAttribute("src") ?? "")?.[1];
  // An icon often has a hidden text for screen readers.
  const hiddenText =
    element.matches("a, button, li") && /^[\p{L}\p{N}].*/u.exec(collapseSpaces(element.textContent))?.[0];
  const label =
    text ||
    getAttributeLabel(element) ||
    getAttributeLabel(element.querySelector("[alt], [aria-label]")) ||
    hiddenText ||
    filename;

  function getNoun(): string {
    if (/^(\p{Sc} ?[\d.,]+|[\d.,]+ ?\p{Sc})$/u.test(text)) return "price";
    const noun = NOUNS.find(([selector]) => element.matches(selector))?.[1] ?? "block";
    if (text || !["text", "block", "image"].includes(noun)) return noun;
    const { width, height } = element.getBoundingClientRect();
    if (Math.max(width, height) <= MAX_ICON_SIZE) return "icon";
    const isImage =
      noun === "image" ||
      element.querySelector(":scope > :is(img, svg, picture)") ||
      getComputedStyle(element).backgroundImage.startsWith("url");
    return isImage ? "image" : "block";
  }

  const noun = getNoun();
  if (!label) return `${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`;
  const characters = [...label];
  const isLong = characters.length > MAX_LABEL_LENGTH;
  const shortLabel = characters.slice(0, MAX_LABEL_LENGTH).join("");
  return `the ${noun} “${isLong ? `${shortLabel.replace(/\s+\S{0,15}$/, "")}…` : label}”`;
}
