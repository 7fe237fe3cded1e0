import type { DefaultTreeAdapterTypes as Tree } from "parse5";
import type { Element, Span } from "../../markup";
import type { RenderedElement, RenderedSegment } from "../in-page/elements";
import { createUnmappedRefusal, PatchRefusal } from "../refusal";
import { decodeSource, encodeSource } from "./character-references";
import type { Range, SourcePage } from "./source-page";
import { collapseWhitespace, diffText, flattenSegments, type SegmentRange } from "./text-diff";
import { createInsertion, type FileEdit, type TextEdit } from "./text-edits";

/** The source of a segment. */
interface SegmentSource {
  node: Tree.TextNode | Element;
  toSourceOffset(index: number): number;
}

const TEXTLESS_TAG_PATTERN =
  /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr|script|style|iframe|html|head|svg|template|noscript)$/;
/** These elements cannot contain a `<br>`. */
const PLAIN_TEXT_TAG_PATTERN = /^(title|textarea|option|text|tspan|textPath)$/;
const INLINE_TAG_PATTERN = /^(a|abbr|b|cite|code|del|em|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|u)$/;

function findSegmentSource(page: SourcePage, segment: RenderedSegment): SegmentSource | undefined {
  const element = page.elements[segment.sourceIndex ?? -1];
  if (!element) return undefined;
  if (segment.isLineBreak) {
    const { start, end } = page.getRange(element);
    return { node: element, toSourceOffset: (index) => (index === 0 ? start : end) };
  }
  const node = element.childNodes.filter((child) => "value" in child && child.value === segment.text)[
    segment.occurrence
  ] as Tree.TextNode | undefined;
  if (!node?.sourceCodeLocation) return undefined;
  const { start, end } = page.toRange(node.sourceCodeLocation);
  const { text, toSourceOffset } = decodeSource(page.html, start, end, "text");
  // The parser drops a line feed that directly follows `<pre>`.
  if (text === `\n${segment.text}`) return { node, toSourceOffset: (index) => toSourceOffset(index + 1) };
  return text === segment.text ? { node, toSourceOffset } : undefined;
}

/** Returns `text` as `target` will have it: with collapsed whitespace, unless its style preserves that. */
export function normalizeText(text: string, { isPreformatted, tagName }: RenderedElement): string {
  const lines = text.replace(/\r\n?/g, "\n").replaceAll("\0", "");
  if (isPreformatted) return lines;
  return collapseWhitespace(PLAIN_TEXT_TAG_PATTERN.test(tagName) ? lines.replaceAll("\n", " ") : lines);
}

/** Returns why no part of the text of `target` can be edited, or undefined if some part can. */
export function findTextRefusal(page: SourcePage, target: RenderedElement): PatchRefusal | undefined {
  if (TEXTLESS_TAG_PATTERN.test(target.tagName))
    return new PatchRefusal("invalid", `A <${target.tagName}> element has no text to edit.`);
  const segments = target.segments.filter(({ text }) => text.trim() !== "");
  const isMapped =
    segments.length > 0 ? segments.some((segment) => findSegmentSource(page, segment)) : target.sourceIndex !== null;
  return isMapped ? undefined : createUnmappedRefusal("This text is not in the page's HTML. A script writes it");
}

/** Returns the inline elements around `node`, from the inside out, up to but not including `container`. */
function listInlineAncestors(node: Tree.ChildNode, container: Element | undefined): Element[] {
  const parent = node.parentNode as Element | null;
  if (!parent || parent === container || !INLINE_TAG_PATTERN.test(parent.tagName)) return [];
  return parent.sourceCodeLocation?.endTag ? [parent, ...listInlineAncestors(parent, container)] : [];
}

/** Replaces the deletions that leave an inline element empty, such as a link, with the removal of that element. */
function removeEmptiedElements(page: SourcePage, edits: TextEdit[], elements: Iterable<Element>): TextEdit[] {
  const isWithin = (inner: Range, outer: Range): boolean => inner.start >= outer.start && inner.end <= outer.end;
  return [...elements].reduce((currentEdits, element) => {
    const content = page.getContentRange(element);
    const innerEdits = currentEdits.filter((edit) => isWithin(edit, content));
    const deletedLength = innerEdits.reduce((sum, { start, end }) => sum + end - start, 0);
    if (deletedLength < content.end - content.start || innerEdits.some(({ text }) => text)) return currentEdits;
    return [...currentEdits.filter((edit) => !isWithin(edit, content)), { ...page.getRange(element), text: "" }];
  }, edits);
}

/** Returns the edits that give `target` the text `newText`, a result of `normalizeText`. Its inline elements are kept. */
export function planTextEdits(page: SourcePage, target: RenderedElement, newText: string): FileEdit[] {
  const refusal = findTextRefusal(page, target);
  if (refusal) throw refusal;
  const { segments, isPreformatted } = target;
  const container = page.elements[target.sourceIndex ?? -1];
  const { text: oldText, rangesByIndex } = flattenSegments(segments, isPreformatted);
  const lineBreak = isPreformatted ? /\r?\n/.exec(page.html)?.[0] : /<br\s*\/?>/i.exec(page.html)?.[0];
  const encodeText = (text: string): string =>
    encodeSource(text, page.isAsciiOnly).replaceAll("\n", lineBreak ?? (isPreformatted ? "\n" : "<br>"));

  const sources = new Map<number, SegmentSource>();
  function requireSegmentSource({ segmentIndex }: SegmentRange): SegmentSource {
    const segment = segments[segmentIndex] as RenderedSegment;
    const source = sources.get(segmentIndex) ?? findSegmentSource(page, segment);
    if (!source) throw createUnmappedRefusal(`A script writes the text “${segment.text.trim().slice(0, 40)}”`);
    sources.set(segmentIndex, source);
    return source;
  }

  /** Text that continues a word joins its node. A new word stays out of an adjacent link or emphasis. */
  function findInsertionOffset(index: number, text: string): number {
    const [previous, next] = [rangesByIndex[index - 1]?.at(-1), rangesByIndex[index]?.[0]];
    const isWord = (characters: string): boolean => /^[\p{L}\p{N}\p{M}]{2}$/u.test(characters);
    const candidates = [
      previous && { range: previous, edge: "end" as const, isJoined: isWord(`${oldText[index - 1]}${text[0]}`) },
      next && { range: next, edge: "start" as const, isJoined: isWord(`${text.at(-1)}${oldText[index]}`) },
    ].flatMap((candidate) => candidate ?? []);
    const mappedCandidates = candidates.filter(({ range }) =>
      findSegmentSource(page, segments[range.segmentIndex] as RenderedSegment),
    );
    const getDepth = ({ range }: { range: SegmentRange }): number =>
      listInlineAncestors(requireSegmentSource(range).node, container).length;
    const [candidate = candidates[0]] = mappedCandidates.sort(
      (a, b) => Number(b.isJoined) - Number(a.isJoined) || getDepth(a) - getDepth(b),
    );
    if (!candidate) return page.getContentRange(container as Element).end;
    const { range, edge, isJoined } = candidate;
    const { node, toSourceOffset } = requireSegmentSource(range);
    const wrapper = listInlineAncestors(node, container).at(-1);
    const hasOwnText = segments.some((other) => other.sourceIndex === target.sourceIndex && other.text.trim() !== "");
    if (!wrapper || isJoined || !hasOwnText || candidates.length > 1) return toSourceOffset(range[edge]);
    return page.toRange(wrapper.sourceCodeLocation as Span)[edge];
  }

  const edits = diffText(oldText, newText).flatMap(({ start, end, text }) => {
    if (start === end) return createInsertion(findInsertionOffset(start, text), encodeText(text));
    const deletions: TextEdit[] = [];
    for (const range of rangesByIndex.slice(start, end).flat()) {
      const { toSourceOffset } = requireSegmentSource(range);
      const [from, to] = [toSourceOffset(range.start), toSourceOffset(range.end)];
      const previous = deletions.at(-1);
      if (previous?.end === from) previous.end = to;
      else deletions.push({ start: from, end: to, text: previous ? "" : encodeText(text) });
    }
    return deletions;
  });
  const inlineElements = [...sources.values()].flatMap(({ node }) => listInlineAncestors(node, container));
  return removeEmptiedElements(page, edits, new Set(inlineElements)).map((edit) => ({ ...edit, path: page.path }));
}
