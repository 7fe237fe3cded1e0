import { AUDIT_WIDTHS } from "../../../core/audit";
import { formatCount, joinLabels } from "../../../core/format";
import { type Finding, type FindingKind, type PageState, PHONE } from "../../../core/iteration/capture";
import { isCausedByNetworkOff } from "../../../core/iteration/network-findings";
import { type AuditProblem, isRegression } from "../../../core/iteration/page-audit";
import type { ForcedState, Highlight } from "../../../core/iteration/picker";
import type { Viewport } from "../../../core/iteration/viewport";

/** The version of the page that first had a problem. It is `unknown` until the earlier versions are audited. */
export type ProblemOrigin = "card" | "earlier-card" | "original" | "unknown";

/** One row of the Problems tab: findings that differ only in their element. */
export interface Problem {
  key: string;
  /** The name of its kind, which heads its group. */
  title: string;
  /** A few words for the strip and the page, such as "Image sticks out". */
  label: string;
  /** The first of `findings`. */
  finding: Finding;
  findings: Finding[];
  origin: ProblemOrigin;
  /** True if the parent had it too, in fewer widths or with more contrast. */
  isWorse: boolean;
  /** True if it exists only because the page network is off, so that no edit can fix it. */
  needsNetwork: boolean;
  /** The widths of a layout problem. Undefined for other kinds. */
  range?: { min: number; max: number };
}

const PROBLEM_TITLES: Record<FindingKind, string> = {
  contrast: "Low contrast",
  overflow: "Sticks out",
  clipped: "Cut off",
  collision: "Overlap",
  wrapping: "Lone item wraps",
  viewport: "Not set up for phones",
  "tiny-text": "Tiny text",
  "tap-target": "Hard to tap",
  "broken-image": "Broken image",
  error: "Script error",
  "failed-request": "File did not load",
  accessibility: "Accessibility",
  "off-brand": "Off brand",
  "not-checked": "Not checked",
};

const STATE_LABELS: Record<PageState, string | undefined> = {
  default: undefined,
  dark: undefined,
  hover: "On hover",
  focus: "With keyboard focus",
  open: "When opened",
};

const MAX_LABEL_LENGTH = 30;
const LAYOUT_KINDS: FindingKind[] = ["overflow", "clipped", "collision", "wrapping"];
const PHONE_KINDS: FindingKind[] = ["overflow", "viewport", "tiny-text", "tap-target"];

/** `builtin:fix` changes only styles and the viewport tag, which cannot repair these. */
const MODEL_ONLY_KINDS: FindingKind[] = ["broken-image", "error", "failed-request", "accessibility"];

export function needsModel({ finding }: Problem): boolean {
  return MODEL_ONLY_KINDS.includes(finding.kind);
}

function getOrigin({ sinceParent, sinceOriginal }: AuditProblem): ProblemOrigin {
  if (isRegression(sinceParent)) return "card";
  if (isRegression(sinceOriginal)) return sinceParent === "unknown" ? "unknown" : "earlier-card";
  return sinceOriginal === "inherited" ? "original" : "unknown";
}

/** A capture's findings have no range, and those of its phone hold at that one width. */
function getWidthRange({ kind, minWidth, maxWidth }: Finding): Problem["range"] {
  if (minWidth !== undefined && maxWidth !== undefined) return { min: minWidth, max: maxWidth };
  return PHONE_KINDS.includes(kind) ? { min: PHONE.width, max: PHONE.width } : undefined;
}

/** Reduces a layout finding's message to its subject, verb and object. */
function getLabel({ kind, message, state = "default" }: Finding): string {
  const clause = message.replace(/ “[^”]*”|\b(the|an?) /gi, "").replace(/( (past|at|of|onto) |[,.:]).*/, "");
  return LAYOUT_KINDS.includes(kind) && state === "default" && clause.includes(" ") && clause.length <= MAX_LABEL_LENGTH
    ? clause.charAt(0).toUpperCase() + clause.slice(1)
    : PROBLEM_TITLES[kind];
}

export function toProblems(auditProblems: AuditProblem[]): Problem[] {
  const problemsByKey = new Map<string, Problem>();
  const pageFindings = auditProblems.map(({ finding }) => finding);
  for (const auditProblem of auditProblems) {
    const { finding } = auditProblem;
    const { kind, message, state, isDark, minWidth, maxWidth } = finding;
    if (kind === "not-checked") continue;
    const origin = getOrigin(auditProblem);
    const key = JSON.stringify([kind, message, state, isDark, minWidth, maxWidth, origin === "card"]);
    const problem = problemsByKey.get(key) ?? {
      key,
      title: PROBLEM_TITLES[kind],
      label: getLabel(finding),
      finding,
      findings: [],
      origin,
      isWorse: auditProblem.sinceParent === "worse",
      needsNetwork: isCausedByNetworkOff(finding, pageFindings),
      range: LAYOUT_KINDS.includes(kind) ? getWidthRange(finding) : undefined,
    };
    problem.findings.push(finding);
    problemsByKey.set(key, problem);
  }
  return [...problemsByKey.values()].sort((a, b) => Number(a.needsNetwork) - Number(b.needsNetwork));
}

function isInDarkMode({ state, isDark }: Finding): boolean {
  return state === "dark" || isDark === true;
}

function listSelectors({ findings }: Problem): string[] {
  return [
    ...new Set(
      findings.flatMap(({ selector, otherSelectors = [] }) => (selector ? [selector, ...otherSelectors] : [])),
    ),
  ];
}

function formatWidthRange({ finding, range: layoutRange }: Problem): string | undefined {
  const range = getWidthRange(finding);
  if (!range) return undefined;
  if (range.min <= AUDIT_WIDTHS.min && range.max >= AUDIT_WIDTHS.max) return layoutRange && "Every width";
  return range.min === range.max ? `${range.min} px` : `${range.min}–${range.max} px`;
}

/** For example, "768–912 px · Dark mode · On hover · 3 places". */
export function formatConditionLabels(problem: Problem): string {
  const { finding } = problem;
  const elementCount = listSelectors(problem).length;
  return joinLabels(
    formatWidthRange(problem),
    isInDarkMode(finding) && "Dark mode",
    STATE_LABELS[finding.state ?? "default"],
    elementCount > 1 && formatCount(elementCount, "place"),
    problem.isWorse && "Worse than before",
  );
}

/** Returns the viewport in which `problem` was measured. One that was not measured at a width keeps `currentWidth`. */
export function getProblemViewport({ finding }: Problem, currentWidth: number): Viewport {
  const { min, max } = getWidthRange(finding) ?? AUDIT_WIDTHS;
  return {
    width: finding.width ?? Math.min(max, Math.max(min, currentWidth)),
    scheme: isInDarkMode(finding) ? "dark" : "light",
  };
}

export function getForcedState({ finding: { state, selector, triggerSelector } }: Problem): ForcedState | undefined {
  const forcedSelector = triggerSelector ?? (state === "open" ? undefined : selector);
  return forcedSelector && state && state !== "default" && state !== "dark"
    ? { selector: forcedSelector, state }
    : undefined;
}

/** Outside the problem's widths or color scheme, its elements stay outlined, but are not marked as a problem. */
export function getProblemHighlight(problem: Problem, { width, scheme }: Viewport): Highlight {
  const { finding, range, label } = problem;
  const isPresent = range
    ? range.min <= width && width <= range.max
    : finding.kind !== "contrast" || isInDarkMode(finding) === (scheme === "dark");
  const relatedSelectors = finding.kind === "collision" && finding.relatedSelector ? [finding.relatedSelector] : [];
  const selectors = [...listSelectors(problem), ...relatedSelectors];
  const ratio = finding.contrast?.ratio;
  if (!isPresent) return { selectors, variant: "info" };
  return {
    selectors,
    variant: "problem",
    label: joinLabels(label, ratio !== undefined && `${Math.floor(ratio * 10) / 10}:1`),
  };
}
