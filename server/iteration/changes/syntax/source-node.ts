import { hash } from "node:crypto";

/** The source text that belongs to a node itself, as opposed to its attributes and children. */
export interface NodeText {
  /** The whitespace before the node. */
  leading: string;
  /** All text of a leaf, `<tag` of an element, or the prelude and the opening brace of a rule. */
  open: string;
  /** The end of a start tag. */
  middle: string;
  /** The whitespace after the last child. */
  trailing: string;
  close: string;
}

/**
 * A node of an HTML or CSS file. The children of a `<style>` element are CSS nodes. Every character of the file belongs
 * to exactly one node, so serializing the root gives the file again.
 */
export interface SourceNode extends NodeText {
  /** An at-rule is a `rule` if it has a block, and else a `declaration`. */
  type: "root" | "element" | "attribute" | "text" | "comment" | "rule" | "declaration";
  /** The tag, attribute or property name, or the normalized prelude of a rule. */
  name: string;
  /** The content of a leaf, without differences of formatting. */
  value: string;
  attributes: SourceNode[];
  children: SourceNode[];
  parent?: SourceNode;
  /** The offset of `open` in the file. */
  start: number;
  /** Equal for subtrees that differ only in formatting and comments. */
  key: string;
}

/** Trees are traversed recursively, so a file with deeper nesting is compared as a whole. */
export const MAX_DEPTH = 256;
const MAX_UNHASHED_KEY_LENGTH = 80;
const INLINE_TAG_PATTERN =
  /^(a|abbr|b|bd[io]|br|cite|code|del|dfn|em|font|i|img|ins|kbd|mark|q|s|small|span|strong|su[bp]|svg|time|u|wbr)$/;

export class NestingError extends Error {}

export function createNode(type: SourceNode["type"], start: number, fields: Partial<SourceNode> = {}): SourceNode {
  const text = { leading: "", open: "", middle: "", trailing: "", close: "" };
  return { type, name: "", value: "", ...text, attributes: [], children: [], start, key: "", ...fields };
}

/** Computes the key of `node`, whose attributes and children must be complete. */
export function finishNode(node: SourceNode): SourceNode {
  let key = `${node.type[0]}${node.name}\0${node.value}`;
  for (const attributeKey of node.attributes.map((attribute) => attribute.key).sort()) key += `\x01${attributeKey}`;
  for (const child of node.children) if (child.type !== "comment") key += `\x02${child.key}\x03`;
  node.key = key.length > MAX_UNHASHED_KEY_LENGTH ? hash("sha1", key, "base64") : key;
  return node;
}

export function appendChild(parent: SourceNode, child: SourceNode): SourceNode {
  child.parent = parent;
  (child.type === "attribute" ? parent.attributes : parent.children).push(child);
  return child;
}

export function serializeNode(node: SourceNode): string {
  const serializeAll = (nodes: SourceNode[]): string => nodes.map(serializeNode).join("");
  const { leading, open, attributes, middle, children, trailing, close } = node;
  return leading + open + serializeAll(attributes) + middle + serializeAll(children) + trailing + close;
}

/** Returns `root` and its descendants in source order, without attributes. */
export function listNodes(root: SourceNode, nodes: SourceNode[] = []): SourceNode[] {
  nodes.push(root);
  for (const child of root.children) listNodes(child, nodes);
  return nodes;
}

/** Returns `node` and its ancestors, innermost first. */
export function listAncestry(node: SourceNode | undefined): SourceNode[] {
  const nodes: SourceNode[] = [];
  for (let current = node; current; current = current.parent) nodes.push(current);
  return nodes;
}

export function getAttribute(element: SourceNode, name: string): string | undefined {
  return element.attributes.find((attribute) => attribute.name === name)?.value;
}

export function getClasses(element: SourceNode): string[] {
  return getAttribute(element, "class")?.match(/\S+/g) ?? [];
}

/** Returns the text that `node` displays. */
export function getText(node: SourceNode): string {
  if (node.type === "text") return node.value;
  if (/^(script|style)$/.test(node.name)) return "";
  const texts = node.children.map(
    (child) => (child.leading || !isInline(child) || child.name === "br" ? " " : "") + getText(child),
  );
  return texts.join("").replace(/\s+/g, " ").trim();
}

export function isElement(node: SourceNode): boolean {
  return node.type === "element";
}

export function isInline(node: SourceNode): boolean {
  return node.type === "text" || (isElement(node) && INLINE_TAG_PATTERN.test(node.name));
}

/** Returns the outermost element of the run of text that `parent` is in. */
export function findTextBlock(parent: SourceNode): SourceNode | undefined {
  const ancestry = listAncestry(parent);
  const inlineAncestry = ancestry.slice(0, ancestry.findIndex((node) => !isInline(node)) + 1);
  return inlineAncestry.findLast(({ children }) => children.some(({ type, name }) => type === "text" && !name));
}

export function isCss(node: SourceNode): boolean {
  return node.type === "rule" || node.type === "declaration";
}

/** Whether `node` is a rule with a selector, as opposed to an at-rule or a keyframe. */
export function isStyleRule(node: SourceNode): boolean {
  return node.type === "rule" && !node.name.startsWith("@") && !node.parent?.name.includes("keyframes ");
}

export function collapseWhitespace(text: string): string {
  // `\s` includes the no-break space, which is visible.
  return text.replace(/[ \t\n\r\f]+/g, " ").replace(/^ | $/g, "");
}

/** Splits `text` into its leading whitespace, its content and its trailing whitespace. */
export function splitWhitespace(text: string): [string, string, string] {
  const isWhitespace = (index: number): boolean => " \t\n\r\f".includes(text[index] as string);
  let [start, end] = [0, text.length];
  while (start < end && isWhitespace(start)) start++;
  while (end > start && isWhitespace(end - 1)) end--;
  return [text.slice(0, start), text.slice(start, end), text.slice(end)];
}
