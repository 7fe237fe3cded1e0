import { isDeepStrictEqual } from "node:util";
import type { Element, Span } from "../../sites/markup";
import { toRelativeUrl } from "../../sites/urls";
import { type Fragment, type ItemState, moveCurrentItem } from "./current-item";
import {
  getAttribute,
  getStyleClasses,
  listElements,
  mapAttributeUrls,
  mapCssUrls,
  type Node,
  type ParsedPage,
  type SourceEdit,
} from "./parsed-page";

/** New attribute values by name. Undefined removes the attribute. */
export type AttributeChanges = Map<string, string | undefined>;

function listUrls(node: Node): string[] {
  const urls: string[] = [];
  const collectUrl = (url: string): string => {
    urls.push(url);
    return url;
  };
  for (const { attrs } of listElements(node)) {
    for (const { name, value } of attrs.toSorted((a, b) => a.name.localeCompare(b.name)))
      mapAttributeUrls(name, value, collectUrl);
  }
  return urls;
}

function hasId(root: Node, id: string): boolean {
  return listElements(root).some((element) => getAttribute(element, "id") === id);
}

/** Returns a function that converts a URL in `source` to the URL that has the same meaning in `targetPage`. */
export function createUrlMapper({ page, node }: Fragment, targetPage: ParsedPage): (url: string) => string {
  return (url) => {
    if (!url.startsWith("#")) return page.rebaseUrl(url, targetPage);
    const id = url.slice(1);
    const isSourceSection = hasId(page.body, id) && !hasId(node, id) && !hasId(targetPage.body, id);
    return isSourceSection ? toRelativeUrl(targetPage.basePath, page.path) + url : url;
  };
}

/** Returns the edits to the start tag of `element`, whose other attributes keep their bytes. */
export function editAttributes(page: ParsedPage, element: Element, changes: AttributeChanges): SourceEdit[] {
  const attributes = page.markup.getAttributes(element);
  const startOffset = element.sourceCodeLocation?.startTag?.startOffset;
  if (startOffset === undefined) return [];
  const appendOffset = Math.max(startOffset + 1 + element.tagName.length, ...attributes.map((span) => span.endOffset));
  return [...changes].flatMap(([name, value]) => {
    const attribute = attributes.find((candidate) => candidate.name.replace(/^xlink:/, "") === name);
    const escapedValue = value?.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    const text = value === undefined ? "" : `${attribute?.name ?? name}="${escapedValue}"`;
    if (!attribute) return text ? { startOffset: appendOffset, endOffset: appendOffset, text: ` ${text}` } : [];
    const removedSpaceLength = text ? 0 : page.getLeadingWhitespace(attribute.startOffset).length;
    return { startOffset: attribute.startOffset - removedSpaceLength, endOffset: attribute.endOffset, text };
  });
}

function toAttributeSet(attributes: Iterable<readonly [string, string | undefined]>): Set<string> {
  return new Set(
    [...attributes].flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${name === "class" ? value.split(/\s+/).sort() : value}`,
    ),
  );
}

function getAttributeValues({ attrs }: Element): AttributeChanges {
  return new Map(attrs.map(({ name, value }) => [name, value]));
}

function computeAttributeChanges(
  element: Element,
  mapUrl: (url: string) => string,
  state?: ItemState,
): AttributeChanges {
  const values: AttributeChanges = new Map(
    element.attrs.map(({ name, value }) => [name, mapAttributeUrls(name, value, mapUrl)]),
  );
  if (state) {
    values.set("class", [...getStyleClasses(element), ...state.classes].join(" ") || undefined);
    values.set("aria-current", state.ariaCurrent);
  }
  return new Map([...values].filter(([name, value]) => value !== getAttribute(element, name)));
}

/**
 * Returns the source of `after` as it must be written in `targetPage`. `replaced` holds the earlier version of `after`
 * and the identical node of the target. Returns undefined if the current menu item has more than one reading.
 */
export function copyMarkup(
  after: Fragment,
  targetPage: ParsedPage,
  replaced?: Record<"before" | "target", Fragment>,
): string | undefined {
  const states = replaced ? moveCurrentItem({ ...replaced, after }) : new Map<Element, ItemState>();
  const span: Span | null | undefined = after.node.sourceCodeLocation;
  if (!states || !span) return undefined;
  // An address that the target already has keeps the target's spelling.
  const targetUrls = replaced ? listUrls(replaced.target.node) : [];
  const spellings = new Map(replaced && listUrls(replaced.before.node).map((url, index) => [url, targetUrls[index]]));
  const convertUrl = createUrlMapper(after, targetPage);
  const mapUrl = (url: string): string => (url.startsWith("data:") ? url : (spellings.get(url) ?? convertUrl(url)));
  const targetElements = replaced ? listElements(replaced.target.node) : [];

  const edits = listElements(after.node).flatMap((element): SourceEdit[] => {
    if (element.tagName === "style") {
      const contentSpan = after.page.markup.getContentSpan(element);
      return [{ ...contentSpan, text: mapCssUrls(after.page.markup.readSpan(contentSpan), mapUrl) }];
    }
    const changes = computeAttributeChanges(element, mapUrl, states.get(element));
    const startTag = element.sourceCodeLocation?.startTag;
    if (changes.size === 0 || !startTag) return [];
    // The target's own start tag keeps its quotes and its order of attributes, so its line stays out of the patch.
    const attributes = toAttributeSet(new Map([...getAttributeValues(element), ...changes]));
    const equalTag = targetElements.find(
      (other) =>
        other.tagName === element.tagName && isDeepStrictEqual(toAttributeSet(getAttributeValues(other)), attributes),
    )?.sourceCodeLocation?.startTag;
    return equalTag
      ? [{ ...startTag, text: targetPage.readSource(equalTag) }]
      : editAttributes(after.page, element, changes);
  });
  return after.page.readSource(span, edits);
}
