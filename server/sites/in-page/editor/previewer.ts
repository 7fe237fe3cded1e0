import type { PatchPreview } from "../../../../src/core/editing/frame-messages";
import type { PatchOfType } from "../../../../src/core/editing/patch";

type ThemePatch = PatchOfType<"color" | "font" | "size">;

/** One declaration that a theme patch changes. `getValue` returns its new value. */
interface ThemeUse {
  element: Element;
  property: string;
  getValue(to: string): string;
}

/**
 * Returns a function that shows a patch in the DOM at once. The result is an approximation, which the patched source
 * replaces a moment later.
 */
export function createPreviewer(
  selectElement: (element: Element | undefined) => void,
): (preview: PatchPreview) => void {
  /** After the first preview no element has the old value any more, so a drag reuses the uses that it found first. */
  let themeUses: { from: string; uses: ThemeUse[] } | undefined;

  function setStyle(element: Element, property: string, value: string): void {
    (element as HTMLElement).style.setProperty(property, value, "important");
  }

  function toRgbChannels(hexColor: string): string {
    return [1, 3, 5].map((index) => Number.parseInt(hexColor.slice(index, index + 2), 16)).join(", ");
  }

  function findThemeUses({ type, from }: ThemePatch, element: Element): ThemeUse[] {
    const style = getComputedStyle(element);
    if (type === "font") {
      const [first = "", ...fallbacks] = style.fontFamily.split(",");
      const isUse = first.replaceAll('"', "").toLowerCase() === from.toLowerCase();
      return isUse ? [{ element, property: "font-family", getValue: (to) => [to, ...fallbacks].join() }] : [];
    }
    if (type === "size") {
      const base = from.endsWith("rem") ? document.documentElement : element.parentElement;
      const basePixels = Number.parseFloat(getComputedStyle(base ?? element).fontSize);
      const unitPixels = { px: 1, pt: 4 / 3, rem: basePixels, em: basePixels, "%": basePixels / 100 };
      const pixels = Number.parseFloat(from) * unitPixels[from.replace(/^[\d.]+/, "") as "px"];
      const isInherited = !from.endsWith("rem") && Math.abs(pixels - basePixels) < 0.01;
      const isUse = !isInherited && Math.abs(pixels - Number.parseFloat(style.fontSize)) < 0.01;
      return isUse ? [{ element, property: "font-size", getValue: (to) => to }] : [];
    }
    const pattern = new RegExp(`(?<=rgba?\\()${toRgbChannels(from)}(?=[,)])`, "g");
    return ["color", "background-color", "background-image", "border-color", "box-shadow", "fill", "stroke"]
      .map((property) => ({ property, value: style.getPropertyValue(property) }))
      .filter(({ value }) => value.match(pattern))
      .map(({ property, value }) => ({
        element,
        property,
        getValue: (to) => value.replace(pattern, toRgbChannels(to)),
      }));
  }

  function previewTheme(patch: ThemePatch): void {
    if (themeUses?.from !== patch.from) {
      const elements = [...document.querySelectorAll("html, body, body *")];
      themeUses = { from: patch.from, uses: elements.flatMap((element) => findThemeUses(patch, element)) };
    }
    for (const { element, property, getValue } of themeUses.uses) setStyle(element, property, getValue(patch.to));
  }

  /** Text that spans several nodes is left to the server, which decides what each inline element keeps. */
  function previewText(element: Element, text: string): void {
    const textNodes = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
    const lines = text.split("\n").flatMap((line) => [document.createElement("br"), line]);
    if (!element.querySelector(":not(br)")) element.replaceChildren(...lines.slice(1));
    else if (textNodes.length === 1 && textNodes[0]?.textContent === element.textContent)
      textNodes[0].textContent = text;
  }

  function previewImage(element: Element, image: Blob): void {
    const url = URL.createObjectURL(image);
    if (!(element instanceof HTMLImageElement)) return void setStyle(element, "background-image", `url("${url}")`);
    for (const source of element.closest("picture")?.querySelectorAll("source") ?? []) source.remove();
    element.removeAttribute("srcset");
    element.src = url;
  }

  function previewDuplicate(element: Element): void {
    const copy = element.cloneNode(true) as Element;
    for (const node of [copy, ...copy.querySelectorAll("[id]")]) node.removeAttribute("id");
    element.after(copy);
    selectElement(copy);
  }

  return ({ patch, groupSelector, image }) => {
    if ("from" in patch) return previewTheme(patch);
    const element = document.querySelector(patch.selector);
    if (!element) return;
    switch (patch.type) {
      case "style":
        for (const member of [element, ...(groupSelector ? document.querySelectorAll(groupSelector) : [])])
          setStyle(member, patch.property, patch.value);
        return;
      case "text":
        return previewText(element, patch.text);
      case "attribute":
        return patch.value === null
          ? element.removeAttribute(patch.name)
          : element.setAttribute(patch.name, patch.value);
      case "image":
        return image && previewImage(element, image);
      case "duplicate":
        return previewDuplicate(element);
      case "remove":
        element.remove();
        return selectElement(undefined);
      case "move":
        if (patch.direction === "before") element.previousElementSibling?.before(element);
        else element.nextElementSibling?.after(element);
    }
  };
}
