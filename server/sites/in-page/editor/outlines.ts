import type { ElementReader } from "./element-reader";

export interface OutlinedElements {
  selected?: Element;
  hovered?: Element;
  group: Element[];
  /** The studio's scale of the frame. Lines and labels keep their size on screen. */
  scale: number;
}

/** Returns a function that draws the outlines above the page. */
export function createOutlineRenderer({ getLabel }: ElementReader): (elements: OutlinedElements) => void {
  const color = "#1f6feb";
  const host = document.createElement("burnish-outlines");
  host.style.cssText = "all:initial;position:fixed;inset:0;z-index:2147483647;pointer-events:none";
  // As a popover it is in the top layer, above the page's modal dialogs.
  host.popover = "manual";
  const shadowRoot = host.attachShadow({ mode: "closed" });

  function createBox(css: string, text = ""): HTMLElement {
    const box = document.createElement("div");
    box.style.cssText = `position:absolute;${css}`;
    box.textContent = text;
    return box;
  }

  function createOutline(element: Element, line: string, lineWidth: number): HTMLElement {
    const { left, top, width, height } = element.getBoundingClientRect();
    // An outline around an element that spans the viewport would be outside it.
    const offset = width >= innerWidth - 2 * lineWidth ? -lineWidth : lineWidth;
    const shapeCss = `border-radius:${getComputedStyle(element).borderRadius};outline-offset:${offset}px`;
    const lineCss = `outline:${lineWidth}px ${line} ${color};box-shadow:0 0 0 ${Math.max(offset, 0)}px #fff9`;
    return createBox(`left:${left}px;top:${top}px;width:${width}px;height:${height}px;${shapeCss};${lineCss}`);
  }

  function createLabel(element: Element, scale: number): HTMLElement[] {
    const { left, top, bottom, width, height } = element.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight) return [];
    const text = `${getLabel(element)} · ${Math.round(width)} × ${Math.round(height)}`;
    const offset = 26 / scale;
    const labelTop = bottom + offset <= innerHeight ? bottom + 7 / scale : Math.max(top - offset, 4);
    const labelLeft = Math.max(2, Math.min(left - 3 / scale, innerWidth - (text.length * 6.5 + 12) / scale));
    const shapeCss = `padding:0 .55em;border-radius:.35em;background:${color};color:#fff;white-space:nowrap`;
    const fontCss = `font:600 ${11 / scale}px/1.65 system-ui,sans-serif;direction:ltr`;
    return [createBox(`left:${labelLeft}px;top:${labelTop}px;${shapeCss};${fontCss}`, text)];
  }

  return ({ selected, hovered, group, scale }) => {
    const boxes = [
      ...group.filter((element) => element !== selected).map((element) => createOutline(element, "dashed", 1 / scale)),
      ...(hovered && hovered !== selected ? [createOutline(hovered, "solid", 1 / scale)] : []),
      ...(selected ? [createOutline(selected, "solid", 2 / scale), ...createLabel(selected, scale)] : []),
    ];
    shadowRoot.replaceChildren(...boxes);
    if (boxes.length === 0) return host.remove();
    if (host.isConnected) return;
    document.documentElement.append(host);
    host.showPopover();
  };
}
