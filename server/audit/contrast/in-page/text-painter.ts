import type { ElementRegistry } from "./element-registry";

/** Changes how text is painted, without changing the layout or `currentColor`. */
export interface TextPainter {
  /** Makes all glyphs transparent, and removes the backgrounds of `backgroundOwnerIds`. Shadows remain. */
  hideGlyphs(backgroundOwnerIds: number[]): void;
  /** Fills the line boxes of the elements `ids` with `color`, under the same effects and overlays as their text. */
  fillLines(ids: number[], color: string): void;
  restore(): void;
}

/** Also turns off transitions for the life of the document, so that every change of state takes effect at once. */
export function createTextPainter(registry: ElementRegistry): TextPainter {
  const ATTRIBUTE = "data-burnish-paint";
  // An important declaration in a layer overrides the page's important declarations, whatever their specificity.
  const createRule = (selectors: string, ...declarations: string[]): string =>
    `@layer { ${selectors} { ${declarations.map((declaration) => `${declaration} !important;`).join("")} } }`;
  const [transitionSheet, glyphSheet, fillSheet] = [new CSSStyleSheet(), new CSSStyleSheet(), new CSSStyleSheet()];
  transitionSheet.replaceSync(createRule("*, ::before, ::after, ::placeholder, ::details-content", "transition: none"));
  const markedElements: Element[] = [];

  function adoptSheets(): void {
    for (const root of registry.listRoots()) {
      if (!root.adoptedStyleSheets.includes(glyphSheet))
        root.adoptedStyleSheets.push(transitionSheet, glyphSheet, fillSheet);
    }
  }
  function markElement(element: Element, value: string): void {
    element.setAttribute(ATTRIBUTE, value);
    markedElements.push(element);
  }
  function createRanges(element: Element): Range[] {
    const nodes =
      element instanceof HTMLSlotElement
        ? element.assignedNodes({ flatten: true })
        : [...(element.shadowRoot ?? element).childNodes];
    return nodes
      .filter((node) => node instanceof Text)
      .map((node) => {
        const range = new Range();
        range.selectNodeContents(node);
        return range;
      });
  }

  adoptSheets();
  return {
    hideGlyphs: (backgroundOwnerIds): void => {
      adoptSheets();
      for (const id of backgroundOwnerIds) markElement(registry.getElement(id), "background");
      glyphSheet.replaceSync(
        createRule(
          "*, ::placeholder",
          "-webkit-text-fill-color: transparent",
          "-webkit-text-stroke-color: transparent",
          "text-decoration-color: transparent",
          "caret-color: transparent",
        ) + createRule(`[${ATTRIBUTE}=background]`, "background: none"),
      );
    },
    fillLines: (ids, color): void => {
      const elements = ids.map(registry.getElement);
      // A highlight does not reach into a form field.
      for (const element of elements) if (element.matches("input, textarea, select")) markElement(element, "field");
      const highlight = new Highlight();
      for (const range of elements.flatMap(createRanges)) highlight.add(range);
      CSS.highlights.set("burnish-fill", highlight);
      fillSheet.replaceSync(
        `::highlight(burnish-fill) { background-color: ${color}; color: ${color} }` +
          createRule(`[${ATTRIBUTE}=field]`, `box-shadow: inset 0 0 0 999px ${color}`, "text-shadow: none"),
      );
    },
    restore: (): void => {
      CSS.highlights.delete("burnish-fill");
      for (const element of markedElements.splice(0)) element.removeAttribute(ATTRIBUTE);
      for (const sheet of [glyphSheet, fillSheet]) sheet.replaceSync("");
    },
  };
}
