import type { Element } from "../../markup";
import type { SourcePage } from "./source-page";
import {
  applyEdits,
  createInsertion,
  type FileEdit,
  getIndentation,
  getLineEnding,
  getPrecedingWhitespace,
} from "./text-edits";

const ID_LIST_ATTRIBUTE_PATTERN = /^(id|for|list|form|headers|aria-(labelledby|describedby|controls|owns))$/;
const INVISIBLE_TAG_PATTERN = /^(script|style|template|link|meta|noscript|br)$/;

export function listChildElements(parent: Pick<Element, "childNodes">): Element[] {
  return parent.childNodes.filter((node): node is Element => "tagName" in node);
}

/** Returns `element` and its descendants, without those that the parser implied. */
function listSubtree(element: Element): Element[] {
  return [...(element.sourceCodeLocation ? [element] : []), ...listChildElements(element).flatMap(listSubtree)];
}

/** Returns the nearest visible sibling of `element` in `direction`. */
export function findSibling(element: Element, direction: "before" | "after"): Element | undefined {
  const siblings = listChildElements(element.parentNode as Element).filter(
    (sibling) => sibling === element || (sibling.sourceCodeLocation && !INVISIBLE_TAG_PATTERN.test(sibling.tagName)),
  );
  return siblings[siblings.indexOf(element) + (direction === "before" ? -1 : 1)];
}

/** An element that has its lines to itself is removed with them. */
export function removeElement(page: SourcePage, element: Element): FileEdit {
  const { path, html } = page;
  const { start, end } = page.getRange(element);
  const indentation = getIndentation(html, start);
  const lineEnd = /[ \t]*\r?\n/y;
  lineEnd.lastIndex = end;
  const isAlone = indentation !== undefined && lineEnd.test(html);
  return {
    path,
    start: isAlone ? start - indentation.length : start,
    end: isAlone ? lineEnd.lastIndex : end,
    text: "",
  };
}

export function swapElements(page: SourcePage, first: Element, second: Element): FileEdit[] {
  const { path, html } = page;
  const [a, b] = [page.getRange(first), page.getRange(second)];
  return [
    { path, ...a, text: html.slice(b.start, b.end) },
    { path, ...b, text: html.slice(a.start, a.end) },
  ];
}

/** Inserts a copy after `element`. An id must be unique, so those in the copy are replaced, as `newIds` lists. */
export function duplicateElement(page: SourcePage, element: Element): { edit: FileEdit; newIds: Map<string, string> } {
  const { path, html } = page;
  const subtree = listSubtree(element);
  const usedIds = new Set(page.elements.map((other) => page.getAttributeValue(other, "id")));
  const newIds = new Map<string, string>();
  for (const id of subtree.flatMap((other) => page.getAttributeValue(other, "id") || [])) {
    let number = 2;
    while (usedIds.has(`${id}-${number}`)) number++;
    usedIds.add(`${id}-${number}`);
    newIds.set(id, `${id}-${number}`);
  }
  const idEdits = subtree.flatMap((other) =>
    Object.keys(other.sourceCodeLocation?.attrs ?? {}).flatMap((name) => {
      const value = page.getAttributeValue(other, name) ?? "";
      const pattern = ID_LIST_ATTRIBUTE_PATTERN.test(name) ? /\S+/g : /(?<=^#|url\(#)[^\s)]+/g;
      const newValue = value.replace(pattern, (id) => newIds.get(id) ?? id);
      return page.setAttribute(other, name, newValue);
    }),
  );
  const { start, end } = page.getRange(element);
  const copy = applyEdits(html.slice(0, end), idEdits).slice(start);
  const indentation = getIndentation(html, start);
  const inlineSeparator = getPrecedingWhitespace(html, start) || /^ ?/.exec(html.slice(end, end + 1))?.[0];
  const separator = indentation === undefined ? inlineSeparator : getLineEnding(html) + indentation;
  return { edit: { path, ...createInsertion(end, separator + copy) }, newIds };
}
