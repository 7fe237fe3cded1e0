import type { TextSegment } from "../source/text-diff";

export interface RenderedSegment extends TextSegment {
  /** The source index of the `<br>`, or of the text node's parent. Null if that element is not in the source. */
  sourceIndex: number | null;
  /** The number of earlier text nodes of the same parent that have the same text. */
  occurrence: number;
}

export interface RenderedElement {
  /** The element's index in `SourcePage.elements`. Null if a script or the parser created it. */
  sourceIndex: number | null;
  /** Whether a script has copied it, so that several elements have the same source. */
  isCloned: boolean;
  tagName: string;
  attributes: Record<string, string>;
  /** The ids of its ancestors that are unique in the page, nearest first. */
  ancestorIds: string[];
  segments: RenderedSegment[];
  isPreformatted: boolean;
}

/** Makes the first match of `selector` the target of the other in-page functions. Returns null if there is none. */
export function selectTarget(selector: string): RenderedElement | null {
  let target: Element | null = null;
  try {
    target = document.querySelector(selector);
  } catch {
    // `selector` is not valid.
  }
  if (!target) return null;
  document.querySelector("[data-burnish-target]")?.removeAttribute("data-burnish-target");
  target.setAttribute("data-burnish-target", "");

  function getSourceIndex(element: Element): number | null {
    const index = element.getAttribute("data-burnish-source");
    return index === null ? null : Number(index);
  }
  function listSegments(parent: Element): RenderedSegment[] {
    const counts = new Map<string, number>();
    return [...parent.childNodes].flatMap((node): RenderedSegment[] => {
      if (node instanceof Text) {
        const occurrence = counts.get(node.data) ?? 0;
        counts.set(node.data, occurrence + 1);
        return [{ text: node.data, isLineBreak: false, sourceIndex: getSourceIndex(parent), occurrence }];
      }
      if (!(node instanceof Element) || /^(script|style|noscript|template|svg)$/.test(node.localName)) return [];
      if (node.localName !== "br") return listSegments(node);
      return [{ text: "\n", isLineBreak: true, sourceIndex: getSourceIndex(node), occurrence: 0 }];
    });
  }

  const ancestorIds: string[] = [];
  for (let ancestor = target.parentElement; ancestor; ancestor = ancestor.parentElement) {
    const id = ancestor.getAttribute("id") ?? "";
    if (/^[a-z][\w-]*$/i.test(id) && document.querySelectorAll(`#${id}`).length === 1) ancestorIds.push(id);
  }
  const attributes = [...target.attributes].filter(({ name }) => !name.startsWith("data-burnish-"));
  return {
    sourceIndex: getSourceIndex(target),
    isCloned: document.querySelectorAll(`[data-burnish-source="${getSourceIndex(target)}"]`).length > 1,
    tagName: target.localName,
    attributes: Object.fromEntries(attributes.map(({ name, value }) => [name.toLowerCase(), value])),
    ancestorIds,
    segments: listSegments(target),
    isPreformatted: /^(pre|break-spaces)/.test(getComputedStyle(target).whiteSpace),
  };
}

/** Returns the source index of each rendered element that has one, in document order. */
export function listRenderedIndexes(): number[] {
  return [...document.querySelectorAll("[data-burnish-source]")].map((element) =>
    Number(element.getAttribute("data-burnish-source")),
  );
}

/** Returns a selector for the target, which `buildSelector` derives from the page's own names. */
export function buildTargetSelector(buildSelector: (element: Element) => string): string {
  return buildSelector(document.querySelector("[data-burnish-target]") as Element);
}

export function setTargetAttribute(name: string, value: string): void {
  document.querySelector("[data-burnish-target]")?.setAttribute(name, value);
}

/** Returns the image that the target shows. `imageIndex` is that of an `<img>` from which a script copied it. */
export async function readTargetImage(): Promise<{
  url: string;
  isLoaded: boolean;
  background: string;
  imageIndex?: string;
}> {
  const target = document.querySelector("[data-burnish-target]") as Element;
  const background = getComputedStyle(target).backgroundImage;
  if (target instanceof HTMLImageElement) {
    target.loading = "eager";
    await target.decode().catch(() => {});
    return { url: target.currentSrc, isLoaded: target.naturalWidth > 0, background };
  }
  const image = [...target.querySelectorAll("img")].find(({ src }) => src && background.includes(`"${src}"`));
  return { url: "", isLoaded: false, background, imageIndex: image?.dataset.burnishSource };
}
