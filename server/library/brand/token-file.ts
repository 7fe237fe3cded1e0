import { rgb } from "culori";
import { type BrandDraft, type BrandKit, createUniqueName } from "../../../src/core/brand/kit";
import { getTokenValue, getTypeFields } from "../../../src/core/brand/token-values";
import { AppError } from "../../../src/core/errors";
import { isRecord, parseJson } from "../../../src/core/parse";
import type { Json } from "../../../src/core/values";
import { buildKit } from "./build-kit";
import { resolveTokens } from "./resolve-tokens";

/** The key in `$extensions` for the parts of a kit that the format has no token for. */
const EXTENSION_KEY = "burnish";

export type TokenTree = Record<string, unknown>;

/** Reads a file in the format of the W3C Design Tokens Community Group. */
export function readTokenFile(text: string, name: string): BrandDraft {
  const root = parseJson(text);
  const { tokens, warnings } = resolveTokens(isRecord(root) ? root : {});
  if (!isRecord(root) || tokens.length === 0 || !text.includes('"$value"'))
    throw new AppError(
      "invalid",
      `This file has no usable design token. A token is an object with "$value". ${warnings[0] ?? ""}`.trim(),
    );
  const draft = buildKit(name, tokens);
  const extension = isRecord(root.$extensions) ? root.$extensions[EXTENSION_KEY] : undefined;
  const prose: TokenTree = { guidelines: root.$description, ...(isRecord(extension) && extension) };
  for (const field of ["name", "voice", "guidelines"] as const)
    if (typeof prose[field] === "string") draft.kit[field] = prose[field];
  return { kit: draft.kit, warnings: [...warnings, ...draft.warnings] };
}

/** Sets `value` at `path` under a key that is valid in a reference and not taken. Returns that reference. */
export function insertToken(tree: TokenTree, path: string[], value: unknown): string {
  const keys = path.map((key) => (key === "$root" ? key : key.replace(/[.{}]|^\$|^__/g, "-")));
  let group = tree;
  const groupKeys = keys.slice(0, -1).map((key) => {
    const existing = Object.hasOwn(group, key) ? group[key] : undefined;
    const isGroup = isRecord(existing) && !("$value" in existing);
    const groupKey = isGroup ? key : createUniqueName(key, new Set(Object.keys(group)));
    if (!isGroup) group[groupKey] = {};
    group = group[groupKey] as TokenTree;
    return groupKey;
  });
  const tokenKey = createUniqueName(keys.at(-1) ?? "", new Set(Object.keys(group)));
  group[tokenKey] = value;
  return `{${[...groupKeys, tokenKey].join(".")}}`;
}

/** Converts the CSS notations of colors, dimensions and numbers in `value` to those of the format. */
function toTokenValue(value: Json, type?: string): unknown {
  if (Array.isArray(value)) return value.map((part) => toTokenValue(part));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, toTokenValue(part, key)]));
  if (typeof value !== "string" || type === "fontFamily" || type === "string") return value;
  const color = value.startsWith("#") ? rgb(value) : undefined;
  if (color) {
    const roundChannel = (channel: number): number => Number(channel.toFixed(4));
    const alpha = color.alpha === undefined ? undefined : roundChannel(color.alpha);
    const hex = value.length >= 7 ? value.slice(0, 7) : undefined;
    return { colorSpace: "srgb", components: [color.r, color.g, color.b].map(roundChannel), alpha, hex };
  }
  const [, number, unit] = /^(-?[\d.]+)(px|r?em|m?s)?$/.exec(value) ?? [];
  if (number === undefined) return value;
  return unit ? { value: Number(number), unit } : Number(number);
}

export function writeTokenFile(kit: BrandKit): string {
  const { name, voice, guidelines } = kit;
  const tree: TokenTree = { $extensions: { [EXTENSION_KEY]: { name, voice, guidelines } } };
  const references = new Map<string, string>();
  const addToken = (path: string[], type: string | undefined, value: Json, description?: string): string =>
    insertToken(tree, path, { $type: type, $value: toTokenValue(value, type), $description: description });
  for (const color of kit.colors)
    references.set(`color ${color.name}`, addToken(["color", color.name], "color", color.value, color.description));
  for (const { family, genericFamily } of kit.fonts) addToken(["font", family], "fontFamily", [family, genericFamily]);
  for (const style of kit.typeScale) {
    const reference = addToken(["typography", style.name], "typography", getTypeFields(style), style.description);
    references.set(`typography ${style.name}`, reference);
  }
  for (const token of kit.tokens) {
    const value = references.get(`${token.type} ${token.alias}`) ?? getTokenValue(kit, token);
    addToken(token.path, token.type, value, token.description);
  }
  return `${JSON.stringify(tree, null, 2)}\n`;
}
