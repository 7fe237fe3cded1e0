import { parse } from "culori";
import { nameColor, nameNewColor } from "../../../../src/core/color-names";
import type { ChangeContext } from "../context";
import type { StyleDelta } from "../diff/style-deltas";
import { getFirstFamily, listColors } from "../grouping/replacements";
import { joinWords, type Subject } from "./element-names";

/** Follows "is" or "has". */
type Phrase = readonly [verb: "is" | "has", text: string];

interface ValueChange {
  before?: string;
  after?: string;
  /** The sign of the change of the lengths, or 0 if it is not known. */
  direction: number;
  isButton: boolean;
  /** Whether a colour by itself could be taken for that of the background. */
  isBox: boolean;
}

const ROOT_FONT_SIZE = 16;
const MAX_PHRASES = 3;

/** Returns the sum of the lengths in `value`, in pixels. */
function sumLengths(value = ""): number {
  const lengths =
    value
      .replace(/\bbold\b/, "700")
      .replace(/\bnormal\b/, "")
      .match(/-?[\d.]+[a-z%]*/g) ?? [];
  const sum = lengths.reduce(
    (total, length) => total + Number.parseFloat(length) * (/em$/.test(length) ? ROOT_FONT_SIZE : 1),
    0,
  );
  return sum / lengths.length;
}

function formatLength(value: string): string {
  return value.replace(/^([\d.]+)([a-z]+)$/, "$1 $2");
}

function choosePhrase({ direction }: ValueChange, more: string, less: string, unknown: string): string {
  return direction > 0 ? more : direction < 0 ? less : unknown;
}

function isNone(value: string | undefined): boolean {
  return value === undefined || /^(none|0(px)?|transparent)$/.test(value);
}

function describeColor({ before = "", after = "" }: ValueChange): string | undefined {
  const [color] = listColors(after);
  const [beforeColor] = listColors(before);
  const alphaChange = color === beforeColor ? (parse(after)?.alpha ?? 1) - (parse(before)?.alpha ?? 1) : 0;
  if (color && alphaChange) return `a ${alphaChange > 0 ? "stronger" : "fainter"} ${nameColor(color)}`;
  return color && nameNewColor(color, beforeColor);
}

function describeBackground(change: ValueChange): Phrase {
  const { after = "", isButton } = change;
  const color = describeColor(change);
  if (isNone(change.after)) return ["has", "no background"];
  if (after.includes("url(")) return ["has", "a new background image"];
  if (after.includes("gradient")) {
    const names = [...new Set(listColors(after).map(nameColor))];
    return ["has", addArticle(`${names.length <= 2 ? joinWords(names) : ""} gradient`.trim())];
  }
  if (!color) return ["has", "a new background"];
  return isButton ? ["is", color] : ["has", `${addArticle(color)} background`];
}

function addArticle(text: string): string {
  return text.startsWith("a ") ? text : `${/^[aeiou]/.test(text) ? "an" : "a"} ${text}`;
}

function describePresence(noun: string): (change: ValueChange) => Phrase {
  return ({ before, after }) => [
    "has",
    isNone(after) ? `no ${noun}` : isNone(before) ? addArticle(noun) : `a new ${noun}`,
  ];
}

/** The properties, their aspect, and their phrase. The most noticeable come first. */
const PHRASES: readonly [RegExp, string, (change: ValueChange) => Phrase][] = [
  [
    /^(display|visibility)$/,
    "layout",
    ({ before, after }) =>
      /^(none|hidden)$/.test(after ?? "")
        ? ["is", "hidden"]
        : /^(none|hidden)$/.test(before ?? "")
          ? ["is", "shown"]
          : ["has", "a new layout"],
  ],
  [
    /^font(-family)?$/,
    "type",
    ({ after }) =>
      after && !/^(var|inherit|\d)/.test(getFirstFamily(after))
        ? ["is", `set in ${getFirstFamily(after)}`]
        : ["has", "a new font"],
  ],
  [
    /^font-size$/,
    "type",
    (change) => [
      "is",
      choosePhrase(
        change,
        "larger",
        "smaller",
        /^[\d.]+\w+$/.test(change.after ?? "") ? formatLength(change.after ?? "") : "resized",
      ),
    ],
  ],
  [
    /^padding/,
    "spacing",
    (change) =>
      change.isButton && change.direction
        ? ["is", choosePhrase(change, "larger", "smaller", "")]
        : ["has", `${choosePhrase(change, "more", "less", "new")} padding`],
  ],
  [/^background(-color|-image)?$/, "colours", describeBackground],
  [
    /^(color|fill|stroke)$/,
    "colours",
    (change) => {
      const color = describeColor(change);
      return change.isBox && color ? ["has", `${color} text`] : ["is", color ?? "recoloured"];
    },
  ],
  [
    /^font-weight$/,
    "type",
    (change) => [
      "is",
      choosePhrase(change, "bolder", "lighter", sumLengths(change.after) >= 600 ? "bold" : "not bold"),
    ],
  ],
  [/^text-transform$/, "type", ({ after }) => ["is", after === "uppercase" ? "in capitals" : "not in capitals"]],
  [/^font-style$/, "type", ({ after }) => ["is", after === "italic" ? "italic" : "upright"]],
  [
    /^text-align$/,
    "layout",
    ({ after }) => ["is", after === "center" ? "centred" : after ? `aligned ${after}` : "realigned"],
  ],
  [
    /^text-decoration(-line)?$/,
    "type",
    ({ after }) => ["is", after?.includes("underline") ? "underlined" : "not underlined"],
  ],
  [
    /radius$/,
    "shapes",
    (change) => ["is", isNone(change.after) ? "square" : choosePhrase(change, "rounder", "less round", "rounded")],
  ],
  [/^(grid|flex|align-|justify-|place-|order|float|column(s|-count))/, "layout", () => ["has", "a new layout"]],
  [
    /^(m(in|ax)-)?width$/,
    "layout",
    (change) => (change.direction ? ["is", choosePhrase(change, "wider", "narrower", "")] : ["has", "a new width"]),
  ],
  [
    /^(m(in|ax)-)?height$|^aspect-ratio$/,
    "layout",
    (change) => (change.direction ? ["is", choosePhrase(change, "taller", "shorter", "")] : ["has", "a new height"]),
  ],
  [/^margin|gap$/, "spacing", (change) => ["has", `${choosePhrase(change, "more", "less", "new")} spacing`]],
  [/shadow$/, "shapes", describePresence("shadow")],
  [/^border.*color$/, "colours", (change) => ["has", `${addArticle(describeColor(change) ?? "new")} border`]],
  [/^border/, "shapes", describePresence("border")],
  [/^outline/, "shapes", describePresence("outline")],
  [/^line-height$/, "type", (change) => ["has", `${choosePhrase(change, "looser", "tighter", "new")} line spacing`]],
  [
    /^letter-spacing$/,
    "type",
    (change) => ["has", `${choosePhrase(change, "wider", "tighter", "new")} letter spacing`],
  ],
  [
    /^opacity$/,
    "colours",
    (change) => [
      "is",
      choosePhrase(change, "more opaque", "fainter", Number(change.after ?? 1) < 1 ? "fainter" : "opaque"),
    ],
  ],
  [
    /^(position|top|right|bottom|left|inset|z-index|transform|translate)/,
    "layout",
    ({ after }) => ["is", after === "sticky" || after === "fixed" ? after : "repositioned"],
  ],
  [
    /^(animation|transition)/,
    "motion",
    ({ before, after }) =>
      isNone(after) ? ["is", "not animated"] : isNone(before) ? ["is", "animated"] : ["has", "new motion"],
  ],
];

/** A component's variable, such as `--bs-btn-hover-bg`, stands for the property that its name ends with. */
const VARIABLE_PATTERN =
  /^--.*?-(bg|background|(?:border-)?(?:color|radius)|font-(?:size|weight|family)|padding(?:-[xy])?|shadow)$/;

function findPhraseIndex(property: string): number {
  const name = property
    .replace(VARIABLE_PATTERN, "$1")
    .replace(/^bg$/, "background")
    .replace(/^-\w+-/, "");
  return PHRASES.findIndex(([pattern]) => pattern.test(name));
}

/** Returns the aspects of the design that `deltas` change, most frequent first. */
export function listAspects(deltas: readonly StyleDelta[]): string[] {
  const counts = new Map<string, number>();
  for (const { property, after = "" } of deltas) {
    const aspect = property.startsWith("--")
      ? listColors(after).length > 0 && "colours"
      : PHRASES[findPhraseIndex(property)]?.[1];
    if (aspect) counts.set(aspect, (counts.get(aspect) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([aspect]) => aspect);
}

function getQualifier({ selector, condition, property }: StyleDelta): string {
  if (selector.includes(":hover") || property.includes("-hover-")) return " on hover";
  if (selector.includes(":focus") || property.includes("-focus-")) return " on focus";
  if (/color-scheme:dark|(theme="?|\.)dark\b/.test(condition + selector)) return " in dark mode";
  if (condition.includes("reduced-motion")) return " with reduced motion";
  if (/\bprint\b/.test(condition)) return " in print";
  if (/max-width|width ?</.test(condition)) return " on smaller screens";
  return /min-width|width ?>/.test(condition) ? " on wider screens" : "";
}

/** A new declaration is compared with the one of the same selector that it overrides. */
function toValueChange(delta: StyleDelta, { styles }: ChangeContext, isButton = false, isBox = false): ValueChange {
  const beforeText = delta.before ?? styles.before.getValue(delta.selector, delta.property);
  const before = beforeText && styles.before.resolveValue(beforeText);
  const after = delta.after && styles.after.resolveValue(delta.after);
  const getUnit = (value = ""): string => /%|v[wh]/.exec(value)?.[0] ?? "";
  const direction = getUnit(before) === getUnit(after) ? Math.sign(sumLengths(after) - sumLengths(before)) || 0 : 0;
  return { before, after, direction, isButton, isBox };
}

/** Describes the new value of a variable, as in "is rust". */
export function describeVariable(delta: StyleDelta, context: ChangeContext): string {
  const change = toValueChange(delta, context);
  if (change.after === undefined) return "is removed";
  const value =
    describeColor(change) ??
    (change.after.includes('"') ? getFirstFamily(change.after) : formatLength(change.after).slice(0, 30));
  return `is ${value}${getQualifier(delta)}`;
}

/** Completes a sentence about `subject`, as in "are larger and rust". */
export function describeDeltas(
  deltas: readonly StyleDelta[],
  { isPlural, name }: Subject,
  context: ChangeContext,
): string {
  const qualifier = deltas.some((delta) => getQualifier(delta) === "") ? "" : getQualifier(deltas[0] as StyleDelta);
  const mainDeltas = deltas.filter((delta) => getQualifier(delta) === qualifier);
  const verbs = { is: isPlural ? "are" : "is", has: isPlural ? "have" : "has" };
  const isButton = /\bbuttons?( “|$)/.test(name);
  const hasProperty = (prefix: string): boolean => mainDeltas.some(({ property }) => property.startsWith(prefix));
  const isBox = isButton || hasProperty("background") || /\b(page|header|footer|section|card)s?$/.test(name);
  const [firstDelta] = mainDeltas;
  if (firstDelta?.property === "font-size" && mainDeltas.length === 1) {
    const { before = "", after = "" } = toValueChange(firstDelta, context);
    if ([before, after].every((value) => /^[\d.]+px$/.test(value)))
      return `${verbs.is} ${formatLength(after)}, ${isPlural ? "were" : "was"} ${Number.parseFloat(before)}${qualifier}`;
  }
  const changes = mainDeltas
    .map((delta) => ({
      delta,
      index: findPhraseIndex(delta.property),
      change: toValueChange(
        delta,
        context,
        isButton && !(delta.property.startsWith("padding") && hasProperty("font-size")),
        isBox,
      ),
    }))
    .filter(({ change }) => change.before !== change.after)
    .sort((a, b) => a.index - b.index);
  if (changes.length === 0) return `${verbs.is} styled through variables`;
  const phrasesByIndex = new Map(changes.toReversed().map(({ index, change }) => [index, PHRASES[index]?.[2](change)]));
  const phrases = [
    ...new Map(
      [...phrasesByIndex.values()].reverse().flatMap((phrase) => (phrase ? [[phrase[1], phrase]] : [])),
    ).values(),
  ];
  if (name === "page" && phrases.length === 1 && changes[0]?.delta.property.startsWith("font"))
    return `text is ${phrases[0]?.[1]}${qualifier}`.replace("text is a new", "has a new");
  if (phrases.length === 0)
    return `${verbs.has} a new ${changes[0]?.delta.property.replace(/^-+(bs-|webkit-)?/, "").replaceAll("-", " ")}${qualifier}`;
  const listTexts = (verb: Phrase[0]): string =>
    joinWords(phrases.slice(0, MAX_PHRASES).flatMap((phrase) => (phrase[0] === verb ? phrase[1] : [])));
  const [states, possessions] = [listTexts("is"), listTexts("has")];
  if (!states) return `${verbs.has} ${possessions}${qualifier}`;
  return `${verbs.is} ${states}${possessions && `, with ${possessions}`}${qualifier}`;
}
