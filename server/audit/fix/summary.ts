import { AUDIT_WIDTHS } from "../../../src/core/audit";
import { formatCount } from "../../../src/core/format";
import { groupBy } from "../../../src/core/group-by";
import type { Finding, FindingKind, PageState } from "../../../src/core/iteration/capture";
import { selectFixableFindings } from "../../../src/core/iteration/network-findings";
import { listElementSelectors } from "./regressions";
import type { Repair } from "./types";

const MAX_DESCRIBED_LAYOUT_REPAIRS = 4;
const LIST_FORMAT = new Intl.ListFormat("en-GB");

const PROBLEM_NOUNS: Partial<Record<FindingKind, [singular: string, plural?: string]>> = {
  overflow: ["sideways overflow"],
  clipped: ["cut-off element"],
  collision: ["overlap"],
  wrapping: ["broken row"],
  contrast: ["contrast problem"],
  viewport: ["missing viewport tag"],
  "tiny-text": ["tiny text"],
  "tap-target": ["small tap target"],
  "broken-image": ["broken image"],
  error: ["script error"],
  "failed-request": ["missing file"],
  accessibility: ["accessibility problem"],
};

const STATE_PHRASES: Record<PageState, string> = {
  default: "at rest",
  dark: "in dark mode",
  hover: "on hover",
  focus: "with keyboard focus",
  open: "after a click",
};

function formatProblemCounts(findings: readonly Finding[]): string {
  const counts = [...groupBy(findings, ({ kind }) => kind)].map(([kind, group]) =>
    formatCount(group.length, ...(PROBLEM_NOUNS[kind as FindingKind] ?? ["other problem"])),
  );
  return LIST_FORMAT.format(counts);
}

function formatRange({ minWidth = AUDIT_WIDTHS.min, maxWidth }: Finding): string {
  if (maxWidth === undefined) return "On a phone";
  if (minWidth === maxWidth) return `At ${minWidth} px`;
  if (maxWidth >= AUDIT_WIDTHS.max) return minWidth <= AUDIT_WIDTHS.min ? "At every width" : `From ${minWidth} px`;
  return minWidth <= AUDIT_WIDTHS.min ? `Up to ${maxWidth} px` : `From ${minWidth} to ${maxWidth} px`;
}

function describeLayoutRepairs(findings: Finding[], repairs: readonly Repair[]): string[] {
  const descriptions = findings.flatMap((finding) => {
    const isRepaired = ({ kind, selector, minWidth }: Finding): boolean =>
      kind === finding.kind && selector === finding.selector && minWidth === finding.minWidth;
    const methods = repairs.find((repair) => repair.findings.some(isRepaired))?.methods;
    const problem = finding.message.replace(/^./, (initial) => initial.toLowerCase()).replace(/\.$/, "");
    return methods
      ? [{ finding, text: `${formatRange(finding)}, ${problem}: fixed by ${LIST_FORMAT.format(methods)}.` }]
      : [];
  });
  const shownDescriptions = descriptions.slice(0, MAX_DESCRIBED_LAYOUT_REPAIRS);
  const otherFindings = findings.filter((finding) => !shownDescriptions.some((shown) => shown.finding === finding));
  const prefix = shownDescriptions.length > 0 ? "Also fixed" : "Fixed";
  return [
    ...shownDescriptions.map(({ text }) => text),
    ...(otherFindings.length > 0 ? [`${prefix} ${formatProblemCounts(otherFindings)}.`] : []),
  ];
}

/** Returns one sentence for each layout repair and each other kind of repair, from the findings before and after. */
export function describeChanges(
  before: Finding[],
  after: Finding[],
  resolvedFindings: Finding[],
  repairs: readonly Repair[],
): string[] {
  const listKeys = (findings: Finding[], kind: FindingKind): string[] =>
    findings
      .filter((finding) => finding.kind === kind)
      .flatMap((finding) =>
        listElementSelectors(finding).map((selector) => `${finding.state ?? "default"} ${selector}`),
      );
  function listFixedKeys(kind: FindingKind): string[] {
    const remainingKeys = new Set(listKeys(after, kind));
    return [...new Set(listKeys(before, kind))].filter((key) => !remainingKeys.has(key));
  }
  const contrastKeys = listFixedKeys("contrast");
  const states = [...new Set(contrastKeys.map((key) => key.split(" ")[0] as PageState))];
  const statePhrase = states.some((state) => state !== "default")
    ? ` ${LIST_FORMAT.format(states.map((state) => STATE_PHRASES[state]))}`
    : "";
  const textCount = new Set(contrastKeys.map((key) => key.slice(key.indexOf(" ")))).size;
  const hasHalo = repairs.some(({ rules }) => rules.some(({ declarations }) => declarations["text-shadow"]));
  const [tinyTextCount, tapTargetCount] = [listFixedKeys("tiny-text").length, listFixedKeys("tap-target").length];
  const isLayout = ({ kind }: Finding): boolean => /overflow|clipped|collision|wrapping/.test(kind);
  return [
    ...describeLayoutRepairs(resolvedFindings.filter(isLayout), repairs),
    textCount > 0 &&
      `Raised the contrast of ${formatCount(textCount, "text")}${statePhrase}${hasHalo ? ", with a soft shadow where no colour passes on the image" : ""}. Backgrounds keep their colours.`,
    repairs.some(({ type }) => type === "viewport") &&
      "Set the viewport tag, so that a phone no longer shrinks the page.",
    tinyTextCount > 0 && `Enlarged ${formatCount(tinyTextCount, "tiny text")} to 12 px on a phone.`,
    tapTargetCount > 0 && `Enlarged ${formatCount(tapTargetCount, "tap target")} to 24 px on a phone.`,
  ].filter((sentence) => sentence !== false);
}

/** Returns a sentence about the problems that are left and that an edit can fix, or an empty string. */
export function describeRemainder(findings: readonly Finding[]): string {
  const fixableFindings = selectFixableFindings(findings);
  return fixableFindings.length > 0 ? `Left for you or a model: ${formatProblemCounts(fixableFindings)}.` : "";
}
