import type { Audit, AuditCheck } from "../../src/core/audit";
import { groupBy } from "../../src/core/group-by";
import { type Finding, MAX_FINDINGS_PER_KIND } from "../../src/core/iteration/capture";
import type { FindingChange, PageAudit } from "../../src/core/iteration/page-audit";

/** Equal layouts can differ by this much in the ends of a range, and equal colors in a ratio measured from pixels. */
const WIDTH_TOLERANCE_PX = 4;
const RATIO_TOLERANCE = 0.1;

/** Returns the checks that must finish for `finding` to be found. */
function listRequiredChecks({ kind, state = "default", minWidth, isDark }: Finding): AuditCheck[] {
  if (state !== "default") return isDark ? [state, "dark"] : [state];
  if (kind === "contrast") return ["contrast"];
  return minWidth === undefined ? ["page"] : ["widths"];
}

/** Whether `audit` would list `finding` if its page had that problem. */
function isConclusive({ findings, skipped }: Audit, finding: Finding): boolean {
  const requiredChecks = listRequiredChecks(finding);
  if (skipped.some(({ check }) => requiredChecks.includes(check))) return false;
  return findings.filter(({ kind }) => kind === finding.kind).length < MAX_FINDINGS_PER_KIND;
}

/** Which of a cause's elements is `selector` can change. A container in common does not make two findings the same. */
function haveCommonSelector(previous: Finding, current: Finding): boolean {
  const isNamedIn = ({ selector, otherSelectors = [] }: Finding, other: Finding): boolean => {
    const names = new Set([other.selector, other.relatedSelector, ...(other.otherSelectors ?? [])]);
    return selector !== undefined && [selector, ...otherSelectors].some((name) => names.has(name));
  };
  return isNamedIn(previous, current) || isNamedIn(current, previous);
}

function getRange({ minWidth = 0, maxWidth = Number.POSITIVE_INFINITY }: Finding): [min: number, max: number] {
  return [minWidth, maxWidth];
}

function haveOverlappingRanges(previous: Finding, current: Finding): boolean {
  const [[previousMin, previousMax], [min, max]] = [getRange(previous), getRange(current)];
  return min <= previousMax + WIDTH_TOLERANCE_PX && previousMin <= max + WIDTH_TOLERANCE_PX;
}

/** Returns the finding's message without its numbers and hex colors. */
export function stripValues({ message }: Finding): string {
  return message.replace(/#\w+|[\d.]+/g, "");
}

/** Findings of different groups never match. The measured kinds have one problem for each element and state. */
function getGroup(finding: Finding): string {
  const { kind, state = "default", isDark = false } = finding;
  const isMeasured = kind === "overflow" || finding.minWidth !== undefined || finding.contrast !== undefined;
  return JSON.stringify([kind, state, isDark, isMeasured || stripValues(finding)]);
}

function haveEqualColors({ contrast: first }: Finding, { contrast: second }: Finding): boolean {
  return first?.foreground === second?.foreground && first?.background === second?.background;
}

type Matcher = (previous: Finding, current: Finding) => boolean;

const hasSameSelector: Matcher = (previous, current) => previous.selector === current.selector;
const hasSameElement: Matcher = (previous, current) => !!previous.element && previous.element === current.element;

/** From the strongest evidence to the weakest. An edit changes the selectors of moved elements, or else their text. */
const MATCHERS: readonly Matcher[] = [
  (previous, current) =>
    hasSameSelector(previous, current) && previous.element === current.element && previous.message === current.message,
  (previous, current) => hasSameElement(previous, current) && hasSameSelector(previous, current),
  (previous, current) => hasSameElement(previous, current) && previous.message === current.message,
  hasSameElement,
  haveCommonSelector,
  (previous, current) =>
    previous.message === current.message &&
    previous.minWidth === current.minWidth &&
    previous.maxWidth === current.maxWidth &&
    haveEqualColors(previous, current),
];

/** Returns, for each of `after` that has one, its counterpart in `before`. */
function matchFindings(before: readonly Finding[], after: readonly Finding[]): Map<Finding, Finding> {
  const unmatchedByGroup = groupBy(before, getGroup);
  const matches = new Map<Finding, Finding>();
  for (const isMatch of MATCHERS)
    for (const current of after.filter((finding) => !matches.has(finding))) {
      const candidates = unmatchedByGroup.get(getGroup(current)) ?? [];
      const index = candidates.findIndex(
        (previous) => isMatch(previous, current) && haveOverlappingRanges(previous, current),
      );
      if (index >= 0) matches.set(current, candidates.splice(index, 1)[0] as Finding);
    }
  // A partial repair can split one range into several.
  for (const current of after.filter((finding) => !matches.has(finding) && finding.minWidth !== undefined)) {
    const counterpart = before.find(
      (previous) =>
        hasSameSelector(previous, current) &&
        getGroup(previous) === getGroup(current) &&
        haveOverlappingRanges(previous, current),
    );
    if (counterpart) matches.set(current, counterpart);
  }
  return matches;
}

function isWorse(previous: Finding, current: Finding): boolean {
  const [[previousMin, previousMax], [min, max]] = [getRange(previous), getRange(current)];
  const hasRanges = previous.minWidth !== undefined && current.minWidth !== undefined;
  return (
    (hasRanges && (min < previousMin - WIDTH_TOLERANCE_PX || max > previousMax + WIDTH_TOLERANCE_PX)) ||
    (current.otherSelectors?.length ?? 0) > (previous.otherSelectors?.length ?? 0) ||
    (current.contrast?.ratio ?? Number.POSITIVE_INFINITY) < (previous.contrast?.ratio ?? 0) - RATIO_TOLERANCE
  );
}

/**
 * Compares two audits of a page. `changes` has one entry for each of `after.findings`, and `resolvedFindings` lists
 * those of `before` that `after` has shown to be gone.
 */
export function compareAudits(before: Audit, after: Audit): { changes: FindingChange[]; resolvedFindings: Finding[] } {
  if (before === after) return { changes: after.findings.map(() => "inherited"), resolvedFindings: [] };
  const matches = matchFindings(before.findings, after.findings);
  const remainingFindings = new Set(matches.values());
  return {
    changes: after.findings.map((finding) => {
      const previous = matches.get(finding);
      if (previous) return isWorse(previous, finding) ? "worse" : "inherited";
      return isConclusive(before, finding) ? "new" : "unknown";
    }),
    resolvedFindings: before.findings.filter(
      (finding) => !remainingFindings.has(finding) && isConclusive(after, finding),
    ),
  };
}

/**
 * Says whether the page of `after` still has `finding`. With `before`, the audit that `finding` is from, an equal
 * problem of another element is not mistaken for it.
 */
export function getFixOutcome(
  finding: Finding,
  after: Audit,
  before?: Audit,
): PageAudit["fixResults"][number]["outcome"] {
  const [ownCopy] = matchFindings(before?.findings ?? [], [finding]).values();
  const otherFindings = before?.findings.filter((other) => other !== ownCopy) ?? [];
  const counterparts = new Set(matchFindings([finding, ...otherFindings], after.findings).values());
  if (counterparts.has(finding)) return "remains";
  return isConclusive(after, finding) ? "fixed" : "unknown";
}
