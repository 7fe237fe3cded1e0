export interface DocumentState {
  /** The rendered document as HTML that needs no script. */
  snapshotHtml: string;
  /** The address after any change by a client-side router. */
  url: string;
  visibleText: string;
  linkUrls: string[];
  hasPasswordField: boolean;
}

/** Reads the rendered document, including the state that only scripts hold. It does not change the document. */
export function serializeDocument(): DocumentState {
  // With scripts, the page would be built a second time on top of its snapshot.
  const OMITTED_SELECTOR = `script:not([type="application/ld+json"]), noscript, link[rel~=modulepreload], link[rel~=prefetch],
    link[as=script], link[as=fetch], meta[http-equiv=refresh i], meta[http-equiv=content-security-policy i]`;
  // Elements of a document without a window load nothing and run no constructor.
  const inertDocument = document.implementation.createHTMLDocument();
  const serializeSheet = (sheet: CSSStyleSheet): string => [...sheet.cssRules].map(({ cssText }) => cssText).join("\n");

  function cloneAdoptedSheets(root: DocumentOrShadowRoot): Element[] {
    return [...root.adoptedStyleSheets].map((sheet) =>
      Object.assign(inertDocument.createElement("style"), { textContent: serializeSheet(sheet) }),
    );
  }

  /** Returns undefined for pixels from another origin, which cannot be read. */
  function toDataUrl(source: CanvasImageSource, width: number, height: number): string | undefined {
    try {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      canvas.getContext("2d")?.drawImage(source, 0, 0);
      return canvas.toDataURL();
    } catch {
      return undefined;
    }
  }

  function copyState(element: Element, clone: HTMLElement): void {
    // CSS-in-JS libraries insert their rules through the CSSOM, and leave the element empty.
    if (element instanceof HTMLStyleElement && element.sheet && !element.textContent?.trim())
      clone.textContent = serializeSheet(element.sheet);
    if (element instanceof HTMLOptionElement) clone.toggleAttribute("selected", element.selected);
    if (element instanceof HTMLTextAreaElement) clone.textContent = element.value;
    if (element instanceof HTMLInputElement) {
      clone.toggleAttribute("checked", element.checked);
      if (element.value !== element.defaultValue && !/checkbox|radio/.test(element.type))
        clone.setAttribute("value", element.value);
    }
    if (element instanceof HTMLImageElement && element.src.startsWith("blob:"))
      clone.setAttribute("src", toDataUrl(element, element.naturalWidth, element.naturalHeight) ?? element.src);
    const canvasUrl = element instanceof HTMLCanvasElement && toDataUrl(element, element.width, element.height);
    if (canvasUrl) Object.assign(clone.style, { backgroundImage: `url(${canvasUrl})`, backgroundSize: "100% 100%" });
  }

  function cloneNode(node: Node): Node[] {
    if (!(node instanceof Element) || node instanceof HTMLTemplateElement)
      return [inertDocument.importNode(node, true)];
    if (node.matches(OMITTED_SELECTOR)) return [];
    const clone = inertDocument.importNode(node, false) as HTMLElement;
    for (const name of clone.getAttributeNames())
      if (name.startsWith("on") && name in clone) clone.removeAttribute(name);
    if (node.shadowRoot) {
      const template = clone.appendChild(inertDocument.createElement("template"));
      template.setAttribute("shadowrootmode", "open");
      template.content.append(
        ...[...node.shadowRoot.childNodes].flatMap(cloneNode),
        ...cloneAdoptedSheets(node.shadowRoot),
      );
    }
    for (const child of node.childNodes) clone.append(...cloneNode(child));
    if (node === document.body) clone.append(...cloneAdoptedSheets(document));
    copyState(node, clone);
    return [clone];
  }

  const doctype = document.doctype ? `${new XMLSerializer().serializeToString(document.doctype)}\n` : "";
  const [root] = cloneNode(document.documentElement) as Element[];
  return {
    snapshotHtml: `${doctype}${root?.outerHTML}\n`,
    url: location.href,
    // biome-ignore lint/performance/useDomNodeTextContent: `textContent` includes scripts and hidden text.
    visibleText: document.body?.innerText ?? "",
    linkUrls: [...document.links].flatMap((link) => (link.hasAttribute("download") ? [] : link.href)),
    hasPasswordField: document.querySelector("input[type=password]") !== null,
  };
}
