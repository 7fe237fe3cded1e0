import { CSS_COMMENT, CSS_STRING, CSS_URL } from "../../references";
import type { Range } from "./source-page";
import type { TextEdit } from "./text-edits";

/** A declaration in CSS text. Its range includes its semicolon, if it has one. */
export interface SourceDeclaration extends Range {
  /** In lower case, unless it is a variable. */
  name: string;
  /** Without `!important`. */
  value: string;
  valueStart: number;
  isImportant: boolean;
  /** The selector list or at-rule of the enclosing block, with its offset. Undefined in a `style` attribute. */
  prelude?: { text: string; start: number };
}

const TEMPLATE_VARIABLE = String.raw`\{\{[^{}\n]+\}\}`;
/** The tokens whose content is not CSS syntax. */
export const OPAQUE_TOKEN = String.raw`${CSS_COMMENT}|${CSS_URL}|${CSS_STRING}|${TEMPLATE_VARIABLE}|\\[^]`;
const TRIVIA = String.raw`(?:\s|/\*(?:(?!\*/)[^])*\*/)*`;
const LEADING_TRIVIA_PATTERN = new RegExp(`^${TRIVIA}`);
const DECLARATION_PATTERN = new RegExp(String.raw`^((?:[\w-]|\P{ASCII})+)${TRIVIA}:\s*`, "u");

/** Yields the declarations of `css` from the offset `from` on, at any depth. */
export function* scanDeclarations(css: string, from = 0): Generator<SourceDeclaration, undefined> {
  const pattern = new RegExp(`${OPAQUE_TOKEN}|[{};]|$`, "gi");
  const preludes: SourceDeclaration["prelude"][] = [];
  let segmentStart = from;
  pattern.lastIndex = from;
  for (let match = pattern.exec(css); match; match = match[0] ? pattern.exec(css) : null) {
    const { 0: token, index } = match;
    if (token.length > 1) continue;
    const start = segmentStart + (LEADING_TRIVIA_PATTERN.exec(css.slice(segmentStart, index))?.[0].length ?? 0);
    const text = css.slice(start, index).trimEnd();
    segmentStart = index + 1;
    if (token === "{") {
      preludes.push({ text, start });
      continue;
    }
    const [prefix, name = ""] = DECLARATION_PATTERN.exec(text) ?? [];
    if (prefix) {
      const importantIndex = text.search(/!\s*important/i);
      yield {
        name: name.startsWith("--") ? name : name.toLowerCase(),
        value: text.slice(prefix.length, importantIndex < 0 ? undefined : importantIndex).trimEnd(),
        valueStart: start + prefix.length,
        isImportant: importantIndex >= 0,
        start,
        end: token === ";" ? index + 1 : start + text.length,
        prelude: preludes.at(-1),
      };
    }
    if (token === "}") preludes.pop();
  }
}

/** Splits `value` at each `separator` character that is not inside parentheses, a string or a URL. */
export function splitValue(value: string, separator: RegExp): (Range & { text: string })[] {
  const parts: (Range & { text: string })[] = [];
  let [depth, partStart] = [0, 0];
  for (const { 0: token, index } of value.matchAll(new RegExp(`${OPAQUE_TOKEN}|[^]|$`, "gi"))) {
    depth += token === "(" || token === "[" ? 1 : token === ")" || token === "]" ? -1 : 0;
    if (token !== "" && (depth > 0 || token.length > 1 || !separator.test(token))) continue;
    const source = value.slice(partStart, index);
    const [text, start] = [source.trim(), index - source.trimStart().length];
    if (text) parts.push({ text, start, end: start + text.length });
    partStart = index + 1;
  }
  return parts;
}

export function listVariableNames(value: string): string[] {
  return [...value.matchAll(/var\(\s*(--[^\s,)]+)/gi)].map(([, name = ""]) => name);
}

/** Returns whether `value` can be written as a declaration's value without ending that declaration. */
export function isSelfContained(value: string): boolean {
  const syntax = value.replace(new RegExp(OPAQUE_TOKEN, "gi"), (token) => (token.startsWith("/*") ? ";" : "x"));
  let depth = 0;
  for (const [bracket] of syntax.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0 && syntax.trim() !== "" && !/[;{}[\]!"'\\<]/.test(syntax);
}

/** Escapes the characters of `value` that could end a `<style>` element, or that `css` may be unable to encode. */
export function escapeValue(value: string, css: string): string {
  const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;
  // `value` is tested first, because a theme patch calls this for thousands of values in one large `css`.
  const pattern = isAscii(value) || !isAscii(css) ? /\\?</g : /\\?(<|\P{ASCII})/gu;
  return value.replace(pattern, (match) => `\\${match.replace("\\", "").codePointAt(0)?.toString(16)} `);
}

/** A value with a `{{column}}` of a Fill layout is invalid CSS, so a keyword of the same length represents it. */
export function maskTemplateValue(value: string): string {
  const syntax = value.replace(new RegExp(`${CSS_URL}|${CSS_STRING}`, "gi"), "");
  return new RegExp(TEMPLATE_VARIABLE).test(syntax) ? `unset${value.slice(5).replace(/[^\r\n]/g, " ")}` : value;
}

/** Returns the edits that apply `maskTemplateValue` to each declaration of `css`. They preserve all offsets. */
export function createTemplateMasks(css: string): TextEdit[] {
  if (!css.includes("{{")) return [];
  return [...scanDeclarations(css)].flatMap(({ value, valueStart }) => {
    const text = maskTemplateValue(value);
    return text === value ? [] : { start: valueStart, end: valueStart + value.length, text };
  });
}
