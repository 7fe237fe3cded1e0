import {
  type BrandDraft,
  type BrandKit,
  createEmptyKit,
  createUniqueName,
  genericFamilySchema,
  guessGenericFamily,
  TYPE_FIELDS,
  type TypeStyle,
} from "../../../src/core/brand/kit";
import { formatTokenValue } from "../../../src/core/brand/token-values";
import { isRecord } from "../../../src/core/parse";
import type { Json } from "../../../src/core/values";
import { toHexColor } from "./parse-color";
import type { ResolvedToken } from "./resolve-tokens";

const CATEGORY_PATTERN = /^(colou?rs?|typography)$/i;
const FONT_SIZE_PATTERN = /(font|text|type|typography)[-_. ]?(size|scale)/i;
/** The weight names of the W3C format, without hyphens. Those at index `n` mean the weight `100 * (n + 1)`. */
const WEIGHT_NAMES = [
  ["thin", "hairline"],
  ["extralight", "ultralight"],
  ["light"],
  ["normal", "regular", "book"],
  ["medium"],
  ["semibold", "demibold"],
  ["bold"],
  ["extrabold", "ultrabold"],
  ["black", "heavy"],
];

/** Adds the first family of the font stack `stack` to `kit` unless it is there, and returns that family. */
export function addFont(kit: BrandKit, stack: Json): string | undefined {
  const families = formatTokenValue(stack)
    .split(",")
    .map((family) => family.trim().replace(/^["']|["']$/g, ""));
  const [family] = families;
  if (!family) return undefined;
  const genericFamily = genericFamilySchema.safeParse(families.at(-1)).data ?? guessGenericFamily(family);
  if (!kit.fonts.some((font) => font.family === family)) kit.fonts.push({ family, genericFamily, files: [] });
  return family;
}

export function normalizeWeight(weight: string): string {
  const name = weight.toLowerCase().replace(/[- ]/g, "");
  if (/^(extra|ultra)black$/.test(name)) return "950";
  const index = WEIGHT_NAMES.findIndex((names) => names.includes(name));
  return index === -1 ? weight : String(100 * (index + 1));
}

/** Replaces the color and dimension objects in `value` with their CSS notation. */
function simplifyValue(value: Json): Json {
  if (Array.isArray(value)) return value.map(simplifyValue);
  if (!isRecord(value)) return value;
  if ("unit" in value) return formatTokenValue(value);
  if ("colorSpace" in value) return toHexColor(value) ?? value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, simplifyValue(part)]));
}

/** Sorts tokens into the colors, fonts and type scale of a kit. Every other token is kept in `tokens`. */
export function buildKit(name: string, tokens: readonly ResolvedToken[]): BrandDraft {
  const kit = createEmptyKit(name);
  const warnings: string[] = [];
  const usedNames = { color: new Set<string>(), style: new Set<string>() };
  const namesByPath = new Map<string, string>();

  function allocateName(path: string[], kind: keyof typeof usedNames): string {
    const segments = path.filter((key, index) => key !== "$root" && !(index === 0 && CATEGORY_PATTERN.test(key)));
    const entryName = createUniqueName(segments.join("-") || (path[0] ?? kind), usedNames[kind]);
    usedNames[kind].add(entryName);
    namesByPath.set(path.join("."), entryName);
    return entryName;
  }

  function addTypeStyle({ path, description }: ResolvedToken, value: Record<string, Json>): void {
    const fields: Omit<TypeStyle, "name"> = {};
    for (const [key, part] of Object.entries(value)) {
      const field = TYPE_FIELDS.find((candidate) => candidate === key);
      if (!field) kit.tokens.push({ path: [...path, key], value: simplifyValue(part) });
      else if (field === "fontFamily") fields.fontFamily = addFont(kit, part);
      else fields[field] = field === "fontWeight" ? normalizeWeight(formatTokenValue(part)) : formatTokenValue(part);
    }
    // A style with only a family is how a DESIGN.md lists a font.
    if (Object.keys(fields).some((field) => field !== "fontFamily"))
      kit.typeScale.push({ name: allocateName(path, "style"), ...fields, description });
  }

  const otherTokens: ResolvedToken[] = [];
  for (const token of tokens) {
    const { path, type, value, description } = token;
    const isColor = type === "color" || (type === undefined && isRecord(value) && "colorSpace" in value);
    const hex = isColor ? toHexColor(value) : undefined;
    if (isColor && !hex) warnings.push(`${path.join(".")} was left out: ${JSON.stringify(value)} is not a colour.`);
    else if (path[0] === "components" && (token.aliasPath || !hex)) otherTokens.push(token);
    else if (hex) kit.colors.push({ name: allocateName(path, "color"), value: hex, description });
    else if (type === "fontFamily") addFont(kit, value);
    else if (type === "typography" && isRecord(value)) addTypeStyle(token, value);
    else if (type === "dimension" && FONT_SIZE_PATTERN.test(path.join("."))) addTypeStyle(token, { fontSize: value });
    else if (path.join() === "name" && typeof value === "string") kit.name = value;
    else otherTokens.push(token);
  }
  for (const { path, type, value, aliasPath, description } of otherTokens) {
    const alias = type === "color" || type === "typography" ? namesByPath.get(aliasPath?.join(".") ?? "") : undefined;
    kit.tokens.push({ path, type, value: simplifyValue(value), alias, description });
  }
  return { kit, warnings };
}
