import { converter, formatHex, parse as parseColor } from "culori";
import { OPAQUE_TOKEN } from "../source/css-declarations";
import type { ThemeToken } from "./theme-tokens";

const NUMBER = String.raw`[+-]?(?:\d*\.)?\d+(?:%|deg|turn|rad)?`;
const SEPARATOR = String.raw`(?:\s*,\s*|\s+)`;
const CHANNELS = `${NUMBER}${SEPARATOR}${NUMBER}${SEPARATOR}${NUMBER}`;
/** A function's match ends before its alpha, which therefore stays as it is, even if it is a variable. */
const COLOR = String.raw`(?<hex>#[\da-f]{3,8})(?![\w-])|(?<function>rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\(\s*(?<channels>${CHANNELS})|(?<name>[\w-]+\(?)`;
const COLOR_PROPERTY_PATTERN =
  /color|background|border|outline|shadow|fill|stroke|decoration|emphasis|column-rule|filter|^--(?!.*(font|family|name))/;
/** The paint attributes of an SVG in a data URI, which may be percent-encoded. */
const SVG_PAINT_PATTERN =
  /((?:fill|stroke|color)(?:=|:|%3D|%3A)(?:["' ]|%2[027])*)((?:%23|#)[\da-f]{3,8}\b|(?:rgb|hsl)a?(?:\(|%28).*?(?:\)|%29)|[a-z]+)/gi;

/** Writes the color `hex` in the notation of `functionName`, with the separators of `oldChannels`. */
function formatChannels(hex: string, functionName: string, oldChannels: string): string {
  const mode = functionName.toLowerCase().replace(/^(rgb|hsl)a$/, "$1") as "rgb";
  const color = converter(mode)(hex) as unknown as Record<string, number | undefined>;
  const roundNumber = (value = 0, digits = 2): number => Number(value.toFixed(digits));
  const channels = [...mode.replace("ok", "")].map((name) => {
    const value = color[name] ?? 0;
    if (mode === "rgb") return Math.round(value * 255);
    return /^h/.test(mode) && name !== "h" ? `${roundNumber(value * 100)}%` : roundNumber(value, 4);
  });
  return channels.join(new RegExp(SEPARATOR).exec(oldChannels)?.[0] ?? ", ");
}

function createChannelToken(start: number, channels: string, functionName: string): ThemeToken[] {
  const value = formatHex(parseColor(`${functionName}(${channels})`));
  const formatValue = (hex: string): string => formatChannels(hex, functionName, channels);
  return value ? [{ start, end: start + channels.length, value, formatValue }] : [];
}

function createHexToken(start: number, text: string): ThemeToken[] {
  const value = formatHex(parseColor(text));
  const alpha = text.length === 5 ? text.slice(4).repeat(2) : text.slice(7);
  const formatValue = (hex: string): string =>
    (/[A-F]/.test(text) && !/[a-f]/.test(text) ? hex.toUpperCase() : hex) + alpha;
  return value ? [{ start, end: start + text.length, value, formatValue }] : [];
}

function listSvgTokens(url: string, offset: number): ThemeToken[] {
  return [...url.matchAll(SVG_PAINT_PATTERN)].flatMap(({ 1: prefix = "", 2: paint = "", index }) => {
    const text = paint.replace(/%([\da-f]{2})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
    const start = offset + index + prefix.length;
    return listColorTokens("color", text).map((token) => ({
      start,
      end: start + paint.length,
      value: token.value,
      formatValue: (hex) =>
        (text.slice(0, token.start) + token.formatValue(hex) + text.slice(token.end)).replace(
          /[%#(), ]/g,
          (character) =>
            character === "#" || !paint.includes(character) || character === "%"
              ? `%${character.charCodeAt(0).toString(16)}`
              : character,
        ),
    }));
  });
}

/**
 * Returns the colors in the `value` of `property`, each as `#rrggbb`. `channelFunction` is set for a variable that is
 * used as the channels of that function, as in `rgba(var(--brand-rgb), 0.5)`.
 */
export function listColorTokens(property: string, value: string, channelFunction?: string): ThemeToken[] {
  if (channelFunction && new RegExp(`^${CHANNELS}$`).test(value)) return createChannelToken(0, value, channelFunction);
  if (property === "src") return listSvgTokens(value, 0);
  if (property.includes("mask")) return [];
  const canHaveNames = COLOR_PROPERTY_PATTERN.test(property);
  return [...value.matchAll(new RegExp(`${OPAQUE_TOKEN}|${COLOR}`, "gi"))].flatMap(
    ({ 0: text, index, groups = {} }) => {
      if (groups.hex) return createHexToken(index, text);
      if (groups.function && groups.channels)
        return createChannelToken(index + text.length - groups.channels.length, groups.channels, groups.function);
      if (/^url\(\s*["']?data:image\/svg\+xml/i.test(text)) return listSvgTokens(text, index);
      // culori also parses a hex color that lacks its `#`.
      const isName = groups.name && canHaveNames && /^[a-z]+$/i.test(text) && !/^([a-f]+|transparent)$/i.test(text);
      const hex = isName ? formatHex(parseColor(text.toLowerCase())) : undefined;
      return hex ? { start: index, end: index + text.length, value: hex, formatValue: (newHex: string) => newHex } : [];
    },
  );
}
