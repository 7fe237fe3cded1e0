import { parse as parseColor } from "culori";
import { parseRules } from "../../css/parse-rules";
import { CSS_COMMENT } from "../../references";
import { type SourceDeclaration, scanDeclarations, splitValue } from "./css-declarations";
import {
  applyEdits,
  createInsertion,
  getIndentation,
  getLineEnding,
  getPrecedingWhitespace,
  type TextEdit,
} from "./text-edits";

export interface NewDeclaration {
  property: string;
  value: string;
  isImportant: boolean;
}

/** A stylesheet with longer lines, on average, is minified. */
const MAX_LINE_LENGTH = 250;
const GLOBAL_KEYWORD_PATTERN = /^(inherit|initial|unset|revert)/i;
const SIDES = ["top", "right", "bottom", "left"];

export function isMinified(css: string): boolean {
  return css.length / css.split("\n").length > MAX_LINE_LENGTH || /^[^{\n]*\S\{[\w-]+:\S[^\n]*$/.test(css.trim());
}

function formatDeclaration({ property, value, isImportant }: NewDeclaration, isCompact: boolean): string {
  const space = isCompact ? "" : " ";
  return `${property}:${space}${value}${isImportant ? `${space}!important` : ""}`;
}

/** Returns how many of the four `sides` of a margin or padding must be written. */
function countRequiredSides([top, right, bottom, left]: readonly string[]): number {
  return left !== right ? 4 : bottom !== top ? 3 : right !== top ? 2 : 1;
}

/** Returns the value of the shorthand `previous` with one longhand replaced, or undefined if it cannot express that. */
function rewriteShorthand({ name, value }: SourceDeclaration, declaration: NewDeclaration): string | undefined {
  const parts = splitValue(value, /\s/);
  if (splitValue(declaration.value, /\s/).length > 1 || GLOBAL_KEYWORD_PATTERN.test(declaration.value))
    return undefined;
  if (declaration.property === `${name}-color`) {
    const [color, secondColor] = parts.filter(({ text }) => !/^[\da-f]+$/i.test(text) && parseColor(text));
    return color && !secondColor ? applyEdits(value, [{ ...color, text: declaration.value }]) : undefined;
  }
  const sideIndex = SIDES.findIndex((side) => declaration.property === `${name}-${side}`);
  // A variable can stand for several sides.
  const isOpaque = GLOBAL_KEYWORD_PATTERN.test(value) || /var\(|\{\{|\/\*/.test(value);
  if (!/^(margin|padding)$/.test(name) || sideIndex < 0 || isOpaque) return undefined;
  const [top = "", right = top, bottom = top, left = right] = parts.map(({ text }) => text);
  const sides = [top, right, bottom, left].with(sideIndex, declaration.value);
  const hasRedundantSides = parts.length > countRequiredSides([top, right, bottom, left]);
  return sides.slice(0, Math.max(countRequiredSides(sides), hasRedundantSides ? parts.length : 0)).join(" ");
}

/** Returns the edit that adds a declaration after `previous`, in its format. */
export function insertDeclaration(css: string, previous: SourceDeclaration, declaration: NewDeclaration): TextEdit {
  const isCompact = css[previous.valueStart - 1] === ":";
  const text = formatDeclaration(declaration, isCompact);
  const indentation = getIndentation(css, previous.start);
  const separator = indentation === undefined ? (isCompact ? "" : " ") : getLineEnding(css) + indentation;
  if (css[previous.end - 1] !== ";") return createInsertion(previous.end, `;${separator}${text}`);
  // A comment in the line of `previous` stays there.
  const comment = indentation === undefined ? "" : /^[ \t]*\/\*.*?\*\//.exec(css.slice(previous.end))?.[0];
  return createInsertion(previous.end + (comment?.length ?? 0), `${separator}${text};`);
}

/** Returns the edit that overrides what `previous` sets: within its value if possible, or else directly after it. */
export function overrideDeclaration(css: string, previous: SourceDeclaration, declaration: NewDeclaration): TextEdit {
  const { valueStart, value, name, isImportant } = previous;
  if (declaration.isImportant && !isImportant && name === declaration.property)
    return { start: valueStart, end: valueStart + value.length, text: `${declaration.value} !important` };
  const newValue =
    name === declaration.property
      ? declaration.value
      : declaration.isImportant === isImportant && rewriteShorthand(previous, declaration);
  if (!newValue) return insertDeclaration(css, previous, declaration);
  return { start: valueStart, end: valueStart + value.length, text: newValue };
}

/** Returns the edit that adds a declaration to the empty block or attribute whose content starts at `offset`. */
export function insertFirstDeclaration(offset: number, declaration: NewDeclaration): TextEdit {
  return createInsertion(offset, `${formatDeclaration(declaration, false)};`);
}

/** Returns the edit that adds a rule at the end of `css`, in its format. `media` is the query of an enclosing block. */
export async function appendRule(
  css: string,
  selectors: readonly string[],
  declaration: NewDeclaration,
  media?: string,
): Promise<TextEdit> {
  const rules = (await parseRules(css)).filter(({ type }) => type !== "comment");
  const lastRule = rules.at(-1);
  const lastBody = lastRule?.type === "@media" && lastRule.prelude === media ? lastRule.body : undefined;
  // Stray text after the last rule would become part of the new selector, and a source map comment must stay last.
  const tail = css.slice(lastRule?.end ?? 0);
  const isTailFixed = tail.includes("sourceMappingURL") || tail.replace(new RegExp(CSS_COMMENT, "g"), "").trim() !== "";
  const contentEnd = lastBody?.end ?? (isTailFixed ? (lastRule?.end ?? 0) : css.length);
  const offset = contentEnd - getPrecedingWhitespace(css, contentEnd).length;
  const isWrapped = media !== undefined && !lastBody;
  if (isMinified(css)) {
    const rule = `${selectors.join(",")}{${formatDeclaration(declaration, true)}}`;
    return createInsertion(offset, isWrapped ? `@media ${media}{${rule}}` : rule);
  }

  const sample = rules.find(({ type }) => type === "style");
  const firstDeclaration = sample && scanDeclarations(css, sample.start).next().value;
  const sampleIndentation = (sample && getIndentation(css, sample.start)) ?? "";
  const declarationIndentation = firstDeclaration && getIndentation(css, firstDeclaration.start);
  const unit = declarationIndentation?.slice(sampleIndentation.length) || "  ";
  const selector = selectors.join(", ");
  const text = formatDeclaration(declaration, css[(firstDeclaration?.valueStart ?? 0) - 1] === ":");
  const isSingleLine = firstDeclaration !== undefined && declarationIndentation === undefined;
  let lines = isSingleLine ? [`${selector} { ${text}; }`] : [`${selector} {`, `${unit}${text};`, "}"];
  if (media !== undefined) lines = lines.map((line) => unit + line);
  if (isWrapped) lines = [`@media ${media} {`, ...lines, "}"];
  const lineEnding = getLineEnding(css);
  const indentation = (lastRule && getIndentation(css, lastRule.start)) ?? "";
  const hasBlankLine = lastRule !== undefined && !isSingleLine;
  return createInsertion(
    offset,
    (hasBlankLine ? lineEnding : "") + lines.map((line) => lineEnding + indentation + line).join(""),
  );
}
