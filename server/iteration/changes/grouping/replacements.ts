import { formatHex, oklch, parse } from "culori";
import type { Edit } from "../diff/edit";
import { listStyleDeltas } from "../diff/style-deltas";

/** One value that stands where another stood. */
export interface Replacement {
  type: "color" | "font";
  from: string;
  to: string;
}

const COLOR_PATTERN =
  /url\([^)]*\)|--[\w-]+|#[\da-f]{3,8}\b|(?:rgb|hsl|hwb|(?:ok)?l(?:ab|ch))a?\([^()]*\)|\b[a-z]{3,20}\b(?![(-])/gi;
const COLOR_ATTRIBUTE_PATTERN = /^(fill|stroke|(stop-|bg)?color|content)$/;
/** Frameworks store a colour's channels in a variable, and give `rgb()` a variable for the alpha. */
const CHANNELS_PATTERN = /^\d{1,3}(, ?\d{1,3}){2}$/;
const VARIABLE_ALPHA_PATTERN = /rgba?\(([\d ,]+?) ?[,/] ?var\(/gi;
const MAX_VALUE_LENGTH = 1_000;
/** In degrees of OKLCH. */
const MAX_SHADE_HUE_DISTANCE = 15;
const MIN_SHADE_CHROMA = 0.02;

/** Returns the colours in `value` as hex codes without their alpha. */
export function listColors(value: string): string[] {
  const text = value
    .slice(0, MAX_VALUE_LENGTH)
    .replace(CHANNELS_PATTERN, "rgb($&)")
    .replace(VARIABLE_ALPHA_PATTERN, "rgb($1) var(");
  return (text.match(COLOR_PATTERN) ?? []).flatMap((token) => {
    // `parse` also accepts hex digits without a number sign.
    const color = /^[a-f]+$/i.test(token) ? undefined : parse(token.toLowerCase());
    return color && color.alpha !== 0 ? formatHex(color) : [];
  });
}

export function getFirstFamily(value: string): string {
  return (/^[^,"]*"(.*?)"/.exec(value)?.[1] ?? value.replace(/[,!].*/, "")).trim();
}

function compareValues(property: string, before = "", after = ""): Replacement[] {
  if (property === "font-family" && before && after)
    return [{ type: "font", from: getFirstFamily(before), to: getFirstFamily(after) }];
  const [beforeColors, afterColors] = [listColors(before), listColors(after)];
  if (beforeColors.length !== afterColors.length) return [];
  return beforeColors.flatMap((from, index) =>
    from === afterColors[index] ? [] : { type: "color", from, to: afterColors[index] as string },
  );
}

export function listReplacements(edit: Edit): Replacement[] {
  const { action, before, after } = edit;
  if (action !== "update" || !before || !after) return [];
  if (after.type === "attribute" && COLOR_ATTRIBUTE_PATTERN.test(after.name))
    return compareValues(after.name, before.value, after.value);
  return listStyleDeltas([edit]).flatMap((delta) => compareValues(delta.property, delta.before, delta.after));
}

export function getReplacementKey({ type, from, to }: Replacement): string {
  return `${type} ${from} ${to}`;
}

function isSameHue(first: string, second: string): boolean {
  const [firstColor, secondColor] = [oklch(first), oklch(second)];
  if (!firstColor || !secondColor || Math.min(firstColor.c, secondColor.c) < MIN_SHADE_CHROMA) return false;
  const distance = Math.abs((firstColor.h ?? 0) - (secondColor.h ?? 0));
  return Math.min(distance, 360 - distance) <= MAX_SHADE_HUE_DISTANCE;
}

/** Whether both replace shades of one colour with shades of another, as for a button and its hover state. */
export function areShades(first: Replacement, second: Replacement): boolean {
  if (first.type !== "color" || second.type !== "color") return false;
  return isSameHue(first.from, second.from) && isSameHue(first.to, second.to);
}
