import { formatCount } from "../../../src/core/format";
import {
  type Capture,
  type Finding,
  type FindingKind,
  isKindChecked,
  MAX_FINDINGS_PER_KIND,
} from "../../../src/core/iteration/capture";
import { stripValues } from "../../audit/compare-audits";

/** Ordered by descending severity. The headings are part of prompts, and so of stored review keys. */
const HEADINGS: Record<FindingKind, string> = {
  "not-checked": "Not checked (no fault of the page; there may be faults that are not listed)",
  "failed-request": "Failed request (a fault of loading, not of design)",
  error: "Script error",
  "broken-image": "Broken image",
  viewport: "Not set up for phones",
  overflow: "Sideways scrolling on a phone",
  clipped: "Clipped text",
  collision: "Elements collide",
  wrapping: "A row drops a lone item",
  contrast: "Low contrast",
  "tiny-text": "Tiny text",
  "tap-target": "Small tap target",
  accessibility: "Accessibility",
  "off-brand": "Off brand",
};

const MAX_LISTED_SELECTORS = 4;

/** Returns one line for each distinct message, most severe first, with the selectors of the affected elements. */
export function listFindings(findings: readonly Finding[]): string[] {
  return Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const selectorsByMessage = new Map<string, string[]>();
    for (const { message, selector = [] } of findings.filter((finding) => finding.kind === kind)) {
      selectorsByMessage.set(message, (selectorsByMessage.get(message) ?? []).concat(selector));
    }
    return [...selectorsByMessage].map(
      ([message, selectors]) => `${heading}: ${message}${describeSelectors(selectors)}`,
    );
  });
}

/**
 * Returns the value that `{findings}` has in a key. It is what release 0.1.0 sent, and depends only on the stored
 * capture, so a review is reused whether or not the page has been audited since.
 */
export function listKeyFindings(capture: Capture | null): string[] {
  return listFindings(capture?.findings.filter(({ kind }) => kind !== "not-checked") ?? []);
}

function describeSelectors(selectors: string[]): string {
  if (selectors.length === 0) return "";
  const listedSelectors = selectors.slice(0, MAX_LISTED_SELECTORS).map((selector) => `\`${selector}\``);
  const omittedCount = selectors.length - listedSelectors.length;
  return ` At ${listedSelectors.join(", ")}${omittedCount > 0 ? ` and ${formatCount(omittedCount, "more place")}` : ""}.`;
}

/**
 * Returns the findings that the change from `before` to `after` caused. A kind is compared only if `before` lists all
 * findings of that kind.
 */
export function findIntroducedFindings(before: Capture | null, after: Capture): Finding[] {
  const previousFindings = before?.findings ?? [];
  const isComparable = (kind: FindingKind): boolean =>
    kind !== "not-checked" &&
    isKindChecked(previousFindings, kind) &&
    previousFindings.filter((finding) => finding.kind === kind).length < MAX_FINDINGS_PER_KIND;
  return findNewFindings(previousFindings, after.findings).filter(({ kind }) => isComparable(kind));
}

/**
 * Returns the findings of `after` that match none in `before`. An edit moves elements and changes measured values, so
 * findings match by selector and message, then by selector and message without values, and then by message alone.
 */
export function findNewFindings(before: readonly Finding[], after: readonly Finding[]): Finding[] {
  const matchers: ((previous: Finding, current: Finding) => boolean)[] = [
    (previous, current) => previous.selector === current.selector && previous.message === current.message,
    (previous, current) => previous.selector === current.selector && stripValues(previous) === stripValues(current),
    (previous, current) => previous.message === current.message || (current.kind === "overflow" && !!previous.selector),
  ];
  const unmatchedFindings = new Set(before);
  let newFindings = [...after];
  for (const isMatch of matchers) {
    newFindings = newFindings.filter((current) => {
      const match = [...unmatchedFindings].find(
        (previous) => previous.kind === current.kind && isMatch(previous, current),
      );
      return !(match && unmatchedFindings.delete(match));
    });
  }
  return newFindings;
}
