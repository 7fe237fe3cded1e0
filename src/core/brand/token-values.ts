import { isRecord } from "../parse";
import type { Json } from "../values";
import { type BrandKit, type BrandToken, TYPE_FIELDS, type TypeField, type TypeStyle } from "./kit";

const SHADOW_FIELDS = ["offsetX", "offsetY", "blur", "spread", "color"];
/** The parts of each composite token type, in the order of its CSS shorthand. */
const SHORTHAND_FIELDS: Partial<Record<string, string[]>> = {
  shadow: SHADOW_FIELDS,
  border: ["width", "style", "color"],
  transition: ["duration", "timingFunction", "delay"],
};

export function getTypeFields(style: TypeStyle): Partial<Record<TypeField, string>> {
  return Object.fromEntries(TYPE_FIELDS.flatMap((field) => (style[field] ? [[field, style[field]]] : [])));
}

/** Returns the current value of the color or type style that `token` follows, or else its own value. */
export function getTokenValue(kit: BrandKit, { type, alias, value }: BrandToken): Json {
  if (type === "color") return kit.colors.find(({ name }) => name === alias)?.value ?? value;
  const style = kit.typeScale.find(({ name }) => name === alias);
  return style ? getTypeFields(style) : value;
}

/** Writes a token's value as CSS. A composite that has no CSS shorthand becomes a list of `name: value` pairs. */
export function formatTokenValue(value: Json | undefined, type?: string): string {
  if (Array.isArray(value)) {
    const list = value.map((item) => formatTokenValue(item, type)).join(", ");
    return type === "cubicBezier" ? `cubic-bezier(${list})` : list;
  }
  if (!isRecord(value)) return String(value ?? "");
  if ("unit" in value) return `${value.value}${value.unit}`;
  if (type === "gradient") return `${value.color} ${Number((Number(value.position) * 100).toFixed(2))}%`;
  // CSS has no custom dash pattern for a border.
  if ("dashArray" in value) return "dashed";
  const parts = SHORTHAND_FIELDS[type ?? ""]?.map((field) =>
    formatTokenValue(value[field], field === "timingFunction" ? "cubicBezier" : undefined),
  );
  if (parts) return [value.inset && "inset", ...parts].filter(Boolean).join(" ");
  return Object.entries(value)
    .map(([field, part]) => `${field}: ${formatTokenValue(part)}`)
    .join(", ");
}

export function describeToken(kit: BrandKit, token: BrandToken): string {
  return formatTokenValue(getTokenValue(kit, token), token.type);
}
