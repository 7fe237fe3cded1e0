import { yieldIfDue } from "../../../sites/css/yielder";
import { CSS_COMMENT, CSS_STRING, readCssUrl } from "../../../sites/references";
import {
  appendChild,
  collapseWhitespace,
  createNode,
  finishNode,
  MAX_DEPTH,
  NestingError,
  type SourceNode,
  splitWhitespace,
} from "./source-node";

/** Minifiers remove the quotes of a URL, and escape its special characters instead. */
const CSS_URL = String.raw`url\(\s*(?:${CSS_STRING}|(?:[^)"'\\]|\\[^])*)\s*\)`;
/** Comments, strings, URLs and escapes are tokens so that the delimiters in them are skipped. */
const TOKEN_SOURCE = String.raw`${CSS_COMMENT}|${CSS_URL}|${CSS_STRING}|\\[^]|[{};]`;
const LITERAL_PATTERN = new RegExp(`(${CSS_COMMENT}|${CSS_URL}|${CSS_STRING})`, "i");

/** Applies `normalizeCode` to the text between strings and URLs, and spells those in one way. */
function normalizeCss(css: string, normalizeCode: (code: string) => string): string {
  const parts = css.split(LITERAL_PATTERN).map((part, index) => {
    if (index % 2 === 0) return normalizeCode(part.replace(/\s+/g, " "));
    if (part.startsWith("/*")) return "";
    return /^url/i.test(part) ? `url(${readCssUrl(part)})` : `"${part.slice(1, -1)}"`;
  });
  return parts.join("").trim();
}

function normalizeValue(value: string): string {
  return normalizeCss(value, (code) =>
    code
      .replace(/ ?([,/!*)]) ?|(\() |^ | $/g, "$1$2")
      .replace(/#[\da-f]{3,8}\b/gi, (hex) => (hex.length > 5 ? hex : hex.replace(/\w/g, "$&$&")).toLowerCase())
      .replace(/(?<![\w.#])\.(?=\d)/g, "0."),
  );
}

function normalizePrelude(prelude: string): string {
  const pattern = prelude.startsWith("@") ? / ?([,:]) ?|(\() | (\))/g : / ?([,>+~]) ?|(\() | (\))/g;
  return normalizeCss(prelude, (code) =>
    code
      .replace(pattern, "$1$2$3")
      .replace(/^(@[\w-]+)\(/, "$1 (")
      .replace(/::(?=before|after)/g, ":"),
  );
}

/** Returns the normalized name and value of a declaration, or of an at-rule without a block. */
function readDeclaration(text: string): { name: string; value: string } {
  const [, name = "", value = ""] = /^(@[\w-]+|[^:]*):?(.*?);?$/s.exec(text.trim()) ?? [];
  return { name: name.startsWith("--") ? name.trim() : name.trim().toLowerCase(), value: normalizeValue(value) };
}

/** Parses `css`, which starts at `offset` in its file, into the children of `root`. It accepts any text. */
export async function parseCssInto(root: SourceNode, css: string, offset: number): Promise<void> {
  let [parent, cursor, depth] = [root, 0, 0];

  /** Adds the text up to `end` as a node. Returns the whitespace that follows it. */
  function addNode(type: "rule" | "declaration" | "comment", end: number): string {
    const [leading, open, trailing] = splitWhitespace(css.slice(cursor, end));
    const start = offset + cursor + leading.length;
    cursor = end;
    if (open === "") return leading;
    const node = appendChild(parent, createNode(type, start, { leading, open }));
    if (type === "rule") node.name = normalizePrelude(open.slice(0, -1));
    else if (type === "comment" || open === ";") finishNode(Object.assign(node, toComment(open)));
    else finishNode(Object.assign(node, readDeclaration(open)));
    return trailing;
  }
  function closeRule(): void {
    parent = finishNode(parent).parent as SourceNode;
    depth--;
  }

  for (const { 0: token, index } of css.matchAll(new RegExp(TOKEN_SOURCE, "gi"))) {
    const end = index + token.length;
    if (token === "{") {
      if (++depth > MAX_DEPTH) throw new NestingError();
      addNode("rule", end);
      parent = parent.children.at(-1) as SourceNode;
    } else if (token === "}" && depth > 0) {
      parent.trailing = addNode("declaration", index);
      [parent.close, cursor] = [token, end];
      closeRule();
      await yieldIfDue();
    } else if (token === ";") addNode("declaration", end);
    else if (token.startsWith("/*") && token.endsWith("*/") && css.slice(cursor, index).trim() === "")
      addNode("comment", end);
  }
  parent.trailing = addNode("declaration", css.length);
  while (depth > 0) closeRule();
}

function toComment(text: string): Pick<SourceNode, "type" | "value"> {
  return { type: "comment", value: collapseWhitespace(text) };
}

export async function parseCss(css: string): Promise<SourceNode> {
  const root = createNode("root", 0);
  await parseCssInto(root, css, 0);
  return finishNode(root);
}

/** Returns the declarations of the value of a `style` attribute. */
export function readInlineStyle(style: string): { name: string; value: string }[] {
  const texts = style.match(new RegExp(`(?:${CSS_URL}|${CSS_STRING}|[^;])+`, "gi")) ?? [];
  return texts.filter((text) => text.trim()).map(readDeclaration);
}
