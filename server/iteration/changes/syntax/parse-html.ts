import { Parser } from "htmlparser2";
import { yieldIfDue } from "../../../sites/css/yielder";
import { parseCssInto, readInlineStyle } from "./parse-css";
import {
  appendChild,
  collapseWhitespace,
  createNode,
  finishNode,
  listAncestry,
  MAX_DEPTH,
  NestingError,
  type SourceNode,
  splitWhitespace,
} from "./source-node";

const CHUNK_LENGTH = 16_384;
const ATTRIBUTE_PATTERN = /([\s/]*)(([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?)/gy;

function normalizeAttribute(name: string, value: string): string {
  if (name !== "style") return /^(class|srcset|sizes|d|points)$/.test(name) ? collapseWhitespace(value) : value;
  return readInlineStyle(value)
    .map((declaration) => `${declaration.name}:${declaration.value}`)
    .join(";");
}

/** Splits the text of a start tag between `element` and its attributes. `values` has their decoded values. */
function readStartTag(element: SourceNode, tag: string, values: Record<string, string>): void {
  element.open = /^<[^\s/>]*/.exec(tag)?.[0] ?? "";
  let offset = element.open.length;
  for (const [text, leading = "", open = "", rawName = ""] of tag.slice(offset).matchAll(ATTRIBUTE_PATTERN)) {
    const name = rawName.toLowerCase();
    const value = normalizeAttribute(name, Object.hasOwn(values, name) ? (values[name] as string) : "");
    const start = element.start + offset + leading.length;
    finishNode(appendChild(element, createNode("attribute", start, { name, value, leading, open })));
    offset += text.length;
  }
  element.middle = tag.slice(offset);
}

/** Reindenting a script is formatting, but its line breaks can be significant. */
function normalizeScript(code: string): string {
  return code
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}

/**
 * Parses `html` as it is written. Unlike a browser's parser, it creates no element that has no tag and moves none, so
 * that the range of each node contains those of its children.
 */
export async function parseHtml(html: string): Promise<SourceNode> {
  const root = createNode("root", 0);
  /** An end tag without a start tag opens an implied element, which is null here. */
  const openElements: (SourceNode | null)[] = [];
  const styles: { element: SourceNode; start: number; end: number }[] = [];
  let [parent, cursor, decodedText] = [root, 0, ""];

  /** Adds the text up to `end` as a node. Returns the whitespace that follows it. */
  function flushText(end: number): string {
    const [start, text, decoded] = [cursor, html.slice(cursor, end), decodedText];
    [cursor, decodedText] = [end, ""];
    // In SVG, a `<style>` can have child elements.
    const isOnlyChild = parent.children.length === 0 && /^(<\/style>|$)/i.test(html.slice(end, end + 8));
    if (parent.name === "style" && text !== "" && isOnlyChild) {
      styles.push({ element: parent, start, end });
      return "";
    }
    const isPreformatted = openElements.some((element) => element?.name === "pre" || element?.name === "textarea");
    const [leading, open, trailing] = isPreformatted ? ["", text, ""] : splitWhitespace(text);
    if (open === "") return leading;
    const normalize = parent.name === "script" ? normalizeScript : collapseWhitespace;
    const value = isPreformatted ? decoded.replaceAll("\r\n", "\n") : normalize(decoded);
    // An end tag that closes nothing has no text.
    const type = value === "" ? "comment" : "text";
    finishNode(appendChild(parent, createNode(type, start + leading.length, { leading, open, value })));
    return trailing;
  }

  /** Returns the tag that the parser is at, and the whitespace before it. */
  function readTag(): { leading: string; start: number; text: string } {
    const start = Math.max(cursor, html.indexOf("<", Math.max(cursor, parser.startIndex)));
    const leading = flushText(start);
    cursor = html.indexOf(">", Math.max(start, parser.endIndex)) + 1 || html.length;
    return { leading, start, text: html.slice(start, cursor) };
  }

  function addLeaf(type: "comment" | "text", name: string): void {
    const { leading, start, text } = readTag();
    const value = collapseWhitespace(text).toLowerCase();
    finishNode(appendChild(parent, createNode(type, start, { name, leading, open: text, value })));
  }

  const parser: Parser = new Parser({
    ontext: (text) => (decodedText += text),
    oncomment: () => addLeaf("comment", ""),
    onprocessinginstruction: () => addLeaf("text", "doctype"),
    onopentag(name, values, isImplied): void {
      if (isImplied) return void openElements.push(null);
      const { leading, start, text } = readTag();
      parent = appendChild(parent, createNode("element", start, { name: name.toLowerCase(), leading }));
      readStartTag(parent, text, values);
      if (openElements.push(parent) > MAX_DEPTH) throw new NestingError();
    },
    onclosetag(name, isImplied): void {
      if (openElements.at(-1)?.name !== name.toLowerCase()) {
        if (openElements.at(-1) === null) openElements.pop();
        return;
      }
      if (!isImplied) ({ leading: parent.trailing, text: parent.close } = readTag());
      else if (decodedText !== "") {
        // The whitespace at the end is left for the next node.
        const { length } = flushText(Math.min(Math.max(cursor, parser.startIndex), html.length));
        cursor -= length;
      }
      openElements.pop();
      parent = finishNode(parent).parent as SourceNode;
    },
  });

  for (let offset = 0; offset < html.length; offset += CHUNK_LENGTH) {
    parser.write(html.slice(offset, offset + CHUNK_LENGTH));
    await yieldIfDue();
  }
  parser.end();
  parent.trailing = flushText(html.length);
  for (const { element, start, end } of styles) {
    await parseCssInto(element, html.slice(start, end), start);
    for (const node of listAncestry(element)) finishNode(node);
  }
  return finishNode(root);
}
