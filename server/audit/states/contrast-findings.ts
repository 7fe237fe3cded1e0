import { formatCount, truncateText } from "../../../src/core/format";
import { groupBy } from "../../../src/core/group-by";
import type { Finding, PageState } from "../../../src/core/iteration/capture";
import type { Measurement } from "../contrast/contrast-meter";
import { getColorDistance } from "../contrast/judge-text";
import { toContrast } from "./state-session";
import type { WidthSample } from "./width-samples";

/** The channel difference below which two painted colors count as the same. */
const SAME_COLOR_DISTANCE = 6;
/** The channel difference below which two backgrounds are tints of one color. */
const TINT_DISTANCE = 24;
const MAX_QUOTE_LENGTH = 40;

/** Where and in which state something was measured. */
export interface Situation {
  state: Exclude<PageState, "dark">;
  isDark: boolean;
  sample: WidthSample;
}

/** One text that fails in one situation. */
export interface Failure extends Situation, Measurement {
  selector: string;
  triggerSelector?: string;
  triggerLabel?: string;
}

export function quoteText(text: string): string {
  return `“${truncateText(text, MAX_QUOTE_LENGTH)}”`;
}

/** Returns the start of a sentence, such as "In dark mode, on hover, ". It is empty for a light page at rest. */
export function describeState({ state, isDark }: Omit<Situation, "sample">, triggerLabel?: string): string {
  const phrases = {
    default: "",
    hover: "on hover, ",
    focus: "with keyboard focus, ",
    open: `after a click on ${triggerLabel ? quoteText(triggerLabel) : "the button that shows it"}, `,
  };
  return `${isDark ? "in dark mode, " : ""}${phrases[state]}`.replace(/^./, (letter) => letter.toUpperCase());
}

/** Returns the `state` and `isDark` of a finding. */
export function toFindingState({ state, isDark }: Omit<Situation, "sample">): Pick<Finding, "state" | "isDark"> {
  if (!isDark) return { state };
  return state === "default" ? { state: "dark" } : { state, isDark };
}

/** Returns true if at most a tint behind the text differs, as on a button that gets a faint fill on hover. */
function hasSameColors(a: Failure, b: Failure): boolean {
  const isSameTextColor = `${a.text.colors}` === `${b.text.colors}`;
  if (!a.isSolid && !b.isSolid) return isSameTextColor;
  return (
    (isSameTextColor || getColorDistance(a.foreground, b.foreground) <= SAME_COLOR_DISTANCE) &&
    getColorDistance(a.background, b.background) <= TINT_DISTANCE
  );
}

/** Removes each failure that the same text already has at rest, or in light mode. */
function removeInherited(failures: Failure[]): Failure[] {
  const isInheritedFrom = (failure: Failure, base: Failure): boolean =>
    (base.state !== failure.state || base.isDark !== failure.isDark) &&
    (base.state === "default" || base.state === failure.state) &&
    // A theme switch shows the dark mode too.
    (!base.isDark || failure.isDark || (failure.state === "open" && base.state === "default")) &&
    hasSameColors(failure, base);
  return [...groupBy(failures, ({ selector, sample }) => `${selector} ${sample.width}`).values()].flatMap((group) =>
    group.filter((failure) => !group.some((base) => isInheritedFrom(failure, base))),
  );
}

/** Texts of one color share a cause if the same rules style them, or if their backgrounds are alike. */
function groupByCause(failures: Failure[]): Failure[][] {
  const getColorKey = ({ state, isDark, text }: Failure): string =>
    [state, isDark, text.colors, text.isPlaceholder, text.opacity].join();
  return [...groupBy(failures, getColorKey).values()].flatMap((group) => {
    const causes: Failure[][] = [];
    for (const similarTexts of [...groupBy(group, ({ text }) => text.signature).values()]) {
      const backgrounds = [...new Set(similarTexts.map(({ background }) => background))];
      const cause = causes.find((members) =>
        members.some((member) =>
          backgrounds.some((color) => getColorDistance(color, member.background) <= TINT_DISTANCE),
        ),
      );
      if (cause) cause.push(...similarTexts);
      else causes.push(similarTexts);
    }
    return causes;
  });
}

/** Splits `items` into the groups whose width ranges adjoin. */
export function splitByRange<Item extends { sample: WidthSample }>(items: Item[]): Item[][] {
  const samples = items.map(({ sample }) => sample);
  const getRangeStart = ({ minWidth }: WidthSample): number => {
    const previous = samples.find(({ maxWidth }) => maxWidth === minWidth - 1);
    return previous ? getRangeStart(previous) : minWidth;
  };
  const starts = new Map([...new Set(samples)].map((sample) => [sample, getRangeStart(sample)]));
  return [...groupBy(items, ({ sample }) => String(starts.get(sample))).values()];
}

export function getWidthRange(items: { sample: WidthSample }[]): { minWidth: number; maxWidth: number } {
  const samples = [...new Set(items.map(({ sample }) => sample))];
  return {
    minWidth: Math.min(...samples.map(({ minWidth }) => minWidth)),
    maxWidth: Math.max(...samples.map(({ maxWidth }) => maxWidth)),
  };
}

function createMessage(failure: Failure, otherCount: number): string {
  const { foreground, background, ratio, requiredRatio } = toContrast(failure);
  const { text, isSolid, triggerLabel } = failure;
  const prefix = describeState(failure, triggerLabel);
  const subject = `${text.isPlaceholder ? `${prefix ? "the" : "The"} placeholder ` : ""}${quoteText(text.content)}`;
  const colors = `${foreground} on ${isSolid ? background : `a background that reaches ${background}`}`;
  const others = otherCount > 0 ? ` The same goes for ${formatCount(otherCount, "other text")}.` : "";
  const shownRatio = (Math.floor(ratio * 10) / 10).toFixed(1);
  return `${prefix}${subject} ${ratio < 1.1 ? "cannot be seen" : "is hard to read"}: ${colors} has a contrast of ${shownRatio}:1 and needs ${requiredRatio}:1.${others}`;
}

function createFinding(failures: Failure[]): Finding {
  // The first sample is the most common screen size. On it, the text that is furthest from its requirement is shown.
  const getShortfall = ({ ratio, text }: Failure): number => Math.round((text.requiredRatio / ratio) * 10);
  const [shown] = failures.toSorted((a, b) => a.sample.rank - b.sample.rank || getShortfall(b) - getShortfall(a)) as [
    Failure,
  ];
  const otherSelectors = [...new Set(failures.map(({ selector }) => selector))].filter((s) => s !== shown.selector);
  return {
    kind: "contrast",
    message: createMessage(shown, otherSelectors.length),
    selector: shown.selector,
    ...toFindingState(shown),
    width: shown.sample.width,
    ...getWidthRange(failures),
    ...(shown.triggerSelector && { triggerSelector: shown.triggerSelector }),
    ...(otherSelectors.length > 0 && { otherSelectors }),
    contrast: toContrast(shown),
  };
}

/** Returns one finding for each cause and range of widths. */
export function createContrastFindings(failures: Failure[]): Finding[] {
  return groupByCause(removeInherited(failures)).flatMap(splitByRange).map(createFinding);
}
