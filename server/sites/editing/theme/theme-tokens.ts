import { escapeCss } from "../../escape";
import { listVariableNames, splitValue } from "../source/css-declarations";
import type { Range } from "../source/source-page";
import { listColorTokens } from "./color-tokens";
import type { StyleValue } from "./style-values";

export type ThemeKind = "color" | "font" | "size";

/** One occurrence of a theme value. Its range refers to the text of a `StyleValue`. */
export interface ThemeToken extends Range {
  /** Normalized, so that all notations of one value are equal. */
  value: string;
  /** Returns the text that replaces this occurrence to give it `newValue`. */
  formatValue(newValue: string): string;
}

const SIZE_PATTERN = /^((\d*\.)?\d+([a-z]+|%)|(calc|clamp|min|max)\(.*\))$/is;
const GENERIC_FAMILY_PATTERN = /^((sans-)?serif|monospace|cursive|fantasy|system-ui|ui-[a-z-]+|-apple-system)$/i;
const NON_FAMILY_PATTERN = /^(inherit|initial|unset|revert.*|\d.*)$|[({]/i;

export function normalizeSize(size: string): string {
  return size
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(\d*\.)?\d+/g, (number) => String(Number(number)));
}

export function unquoteFamily(family: string): string {
  return family
    .replace(/^(["'])(.*)\1$/s, "$2")
    .replace(/\\([\da-f]{1,6}) ?/gi, (_, code: string) =>
      String.fromCodePoint(Math.min(Number.parseInt(code, 16), 0x10ffff)),
    );
}

/** Returns the offsets of the size and of the family list in the value of the shorthand `font`. */
function splitFontShorthand(value: string): { size?: Range; familyStart: number } {
  const parts = splitValue(value, /[\s/]/);
  const size = parts.find(({ text }) => SIZE_PATTERN.test(text) && !/deg$/.test(text));
  const sizeIndex = size ? parts.indexOf(size) : parts.length;
  const hasLineHeight = /^\s*\//.test(value.slice(size?.end));
  return { size, familyStart: parts[sizeIndex + (hasLineHeight ? 2 : 1)]?.start ?? value.length };
}

function listFontTokens(property: string, value: string): ThemeToken[] {
  if (property !== "font" && property !== "font-family") return [];
  // A family without quotes cannot start with a digit, so a browser ignores the declaration.
  if (property === "font-family" && /^\d/.test(value)) return [];
  const offset = property === "font" ? splitFontShorthand(value).familyStart : 0;
  const [first] = splitValue(value.slice(offset), /,/);
  if (!first || NON_FAMILY_PATTERN.test(first.text)) return [];
  const quote = /^["']/.exec(first.text)?.[0] ?? '"';
  const formatFamily = (family: string): string =>
    GENERIC_FAMILY_PATTERN.test(family) ? family : quote + escapeCss(family) + quote;
  const formatValue = (stack: string): string =>
    splitValue(stack, /,/)
      .map(({ text }) => formatFamily(unquoteFamily(text)))
      .join(", ");
  return [{ start: offset + first.start, end: offset + first.end, value: unquoteFamily(first.text), formatValue }];
}

function listSizeTokens(property: string, value: string): ThemeToken[] {
  const wholeValue = property === "font-size" && SIZE_PATTERN.test(value) ? { start: 0, end: value.length } : undefined;
  const range = property === "font" ? splitFontShorthand(value).size : wholeValue;
  if (!range) return [];
  const { start, end } = range;
  return [{ start, end, value: normalizeSize(value.slice(start, end)), formatValue: (size) => size }];
}

/** A variable has no type, so it takes the role of a property or color function in which it is used. */
function findVariableRoles(values: readonly StyleValue[]): Map<string, string> {
  const roles = new Map<string, string>();
  for (const { property, value } of values) {
    for (const [, role = "", name = ""] of value.matchAll(/(rgba?|hsla?|oklch)\(\s*var\(\s*(--[^\s,)]+)/gi))
      roles.set(name, role);
    if (/^font(-family|-size)?$/.test(property) && /^var\(/i.test(value))
      roles.set(listVariableNames(value)[0] ?? "", property);
  }
  const aliases = values.filter(({ property, value }) => property.startsWith("--") && /^var\(/i.test(value));
  for (let size = -1; size !== roles.size; ) {
    size = roles.size;
    for (const { property, value } of aliases) {
      const [name = "", role] = [listVariableNames(value)[0], roles.get(property)];
      if (role && !roles.has(name)) roles.set(name, role);
    }
  }
  return roles;
}

/** Returns each occurrence of a theme value of `kind` in `values`. */
export function listThemeTokens(
  values: readonly StyleValue[],
  kind: ThemeKind,
): { source: StyleValue; token: ThemeToken }[] {
  const roles = findVariableRoles(values);
  function listTokens({ property, value }: StyleValue): ThemeToken[] {
    const role = roles.get(property) ?? (/^--.*rgb$/.test(property) ? "rgb" : undefined);
    const isFontRole = role?.startsWith("font");
    return kind === "color"
      ? listColorTokens(isFontRole ? "font" : property, value, isFontRole ? undefined : role)
      : (kind === "font" ? listFontTokens : listSizeTokens)(role ?? property, value);
  }
  // A large stylesheet repeats few declarations many times.
  const tokensByDeclaration = new Map<string, ThemeToken[]>();
  return values.flatMap((source) => {
    const key = `${source.property}:${source.value}`;
    const tokens = tokensByDeclaration.get(key) ?? listTokens(source);
    tokensByDeclaration.set(key, tokens);
    return tokens.map((token) => ({ source, token }));
  });
}
