import { type Color, formatHex, formatHex8, interpolateWithPremultipliedAlpha, parse } from "culori";
import { isRecord } from "../../../src/core/parse";
import { splitValue } from "../../sites/editing/source/css-declarations";

const COLOR_MIX_PATTERN = /^color-mix\(\s*in\s+(srgb|hsl|hwb|(?:ok)?l(?:ab|ch))\s*,(.*)\)$/s;

function parseColorMix(text: string): Color | undefined {
  const [, space, operandList = ""] = COLOR_MIX_PATTERN.exec(text) ?? [];
  const [first, second] = splitValue(operandList, /,/).map((operand) => {
    const [, colorText = "", percentage] = /^(.*?)(?:\s+([\d.]+)%)?$/s.exec(operand.text) ?? [];
    return { color: parseCssColor(colorText), weight: percentage === undefined ? undefined : Number(percentage) };
  });
  if (!first?.color || !second?.color) return undefined;
  const firstWeight = first.weight ?? 100 - (second.weight ?? 50);
  const secondWeight = second.weight ?? 100 - firstWeight;
  const mode = (space === "srgb" ? "rgb" : space) as "rgb";
  const color = interpolateWithPremultipliedAlpha(
    [first.color, second.color],
    mode,
  )(secondWeight / (firstWeight + secondWeight));
  return { ...color, alpha: (color.alpha ?? 1) * Math.min(1, (firstWeight + secondWeight) / 100) };
}

function parseCssColor(text: string): Color | undefined {
  return text.startsWith("color-mix(") ? parseColorMix(text) : parse(text);
}

/** Writes a color object of the W3C format as CSS. Its `hex` is the author's own sRGB value, so it takes priority. */
function toCssColor({ colorSpace, components, hex }: Record<string, unknown>): string {
  if (typeof hex === "string") return hex;
  if (!Array.isArray(components)) return "";
  const isPercentage = (index: number): boolean => /^h(sl|wb)$/.test(String(colorSpace)) && index > 0;
  const channels = components.map((part, index) => (part !== "none" && isPercentage(index) ? `${part}%` : part));
  const hasOwnFunction = /^(hsl|hwb|(ok)?l(ab|ch))$/.test(String(colorSpace));
  return hasOwnFunction ? `${colorSpace}(${channels.join(" ")})` : `color(${colorSpace} ${channels.join(" ")})`;
}

/** Returns a CSS color or a W3C color object as sRGB hex, with alpha if it is translucent. */
export function toHexColor(value: unknown): string | undefined {
  const text = isRecord(value) ? toCssColor(value) : typeof value === "string" ? value : "";
  const color = parseCssColor(text.trim().toLowerCase());
  if (!color) return undefined;
  const alpha = Number((isRecord(value) ? value.alpha : undefined) ?? color.alpha ?? 1);
  return alpha < 1 ? formatHex8({ ...color, alpha }) : formatHex(color);
}
