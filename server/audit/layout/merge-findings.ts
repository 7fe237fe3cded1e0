import type { Finding } from "../../../src/core/iteration/capture";

/** A confirmed finding, with the facts that decide whether it shares a cause with another. */
export interface RangeFinding {
  finding: Finding & { minWidth: number; maxWidth: number };
  causeId: number;
  isSymptom: boolean;
}

/** As text rewraps, a problem comes and goes. A gap up to this size, with no breakpoint in it, does not end a range. */
const MAX_GAP_PX = 40;
/** Two elements that stop overflowing at the same width, give or take their padding, have one cause. */
const MAX_END_DIFFERENCE_PX = 2;

function listSelectors({ selector, otherSelectors = [] }: Finding): string[] {
  return selector ? [selector, ...otherSelectors] : otherSelectors;
}

function isContinuation(first: RangeFinding, second: RangeFinding, breakpoints: readonly number[]): boolean {
  const [gapStart, gapEnd] = [first.finding.maxWidth, second.finding.minWidth];
  return (
    first.causeId === second.causeId &&
    gapEnd - gapStart <= MAX_GAP_PX &&
    !breakpoints.some((breakpoint) => breakpoint >= gapStart && breakpoint <= gapEnd)
  );
}

/** Whether repairing `main` can be expected to repair `other`. */
function isExplainedBy(other: RangeFinding, { finding: main, isSymptom }: RangeFinding): boolean {
  const { kind, minWidth, maxWidth } = other.finding;
  const sharedWidth = Math.min(maxWidth, main.maxWidth) - Math.max(minWidth, main.minWidth) + 1;
  const coverage = sharedWidth / (maxWidth - minWidth + 1);
  const mainSelectors = [main.relatedSelector, ...listSelectors(main)];
  const hasSharedElement = listSelectors(other.finding).some((selector) => mainSelectors.includes(selector));
  if (kind === "overflow" && main.kind === "overflow")
    return coverage === 1 && (other.isSymptom || hasSharedElement || main.maxWidth - maxWidth <= MAX_END_DIFFERENCE_PX);
  if (kind === main.kind) return coverage === 1 && hasSharedElement && kind !== "wrapping";
  return (
    kind === "clipped" &&
    other.isSymptom &&
    !isSymptom &&
    main.kind !== "wrapping" &&
    hasSharedElement &&
    coverage >= 0.5
  );
}

/** Returns one finding for each cause and range, in order of width. `entries` must be in that order too. */
export function mergeFindings(entries: readonly RangeFinding[], breakpoints: readonly number[]): Finding[] {
  function addElements({ finding }: RangeFinding, source: Finding): void {
    const selectors = new Set([...listSelectors(finding), ...listSelectors(source)]);
    if (selectors.size > 1) finding.otherSelectors = [...selectors].slice(1);
  }

  const joined: RangeFinding[] = [];
  for (const entry of structuredClone(entries)) {
    const previous = joined.findLast((other) => isContinuation(other, entry, breakpoints));
    if (previous) {
      previous.finding.maxWidth = entry.finding.maxWidth;
      addElements(previous, entry.finding);
    } else joined.push(entry);
  }

  const getSpan = ({ finding }: RangeFinding): number => finding.maxWidth - finding.minWidth;
  const kept: RangeFinding[] = [];
  for (const entry of joined.toSorted((a, b) => Number(a.isSymptom) - Number(b.isSymptom) || getSpan(b) - getSpan(a))) {
    const main = kept.find((other) => isExplainedBy(entry, other));
    if (!main) kept.push(entry);
    else if (main.finding.kind === entry.finding.kind) addElements(main, entry.finding);
  }
  return joined.filter((entry) => kept.includes(entry)).map(({ finding }) => finding);
}
