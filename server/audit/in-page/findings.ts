import type { Finding, FindingKind } from "../../../src/core/iteration/capture";

/** A finding before serialization, with a reference to its DOM element. */
export interface DomFinding {
  kind: FindingKind;
  message: string;
  element?: Element;
}

export interface AuditResult {
  findings: Finding[];
  notes: string[];
}

/** Converts `domFindings` to serializable findings with selectors, at most `maxPerKind` of each kind. */
export function summarizeFindings(
  domFindings: DomFinding[],
  buildSelector: (element: Element) => string,
  maxPerKind: number,
): AuditResult {
  const countsByKind = new Map<FindingKind, number>();
  const findings = domFindings.flatMap(({ kind, message, element }) => {
    const count = (countsByKind.get(kind) ?? 0) + 1;
    countsByKind.set(kind, count);
    return count > maxPerKind ? [] : [{ kind, message, selector: element && buildSelector(element) }];
  });
  const notes = [...countsByKind]
    .filter(([, count]) => count > maxPerKind)
    .map(([kind, count]) => `Only the first ${maxPerKind} of ${count} ${kind} findings are listed.`);
  return { findings, notes };
}

export function findBrokenImages(): DomFinding[] {
  return [...document.images].flatMap((element) => {
    const source = element
      .getAttribute("src")
      ?.slice(0, 200)
      .replace(/^data:.*/s, "embedded in the page");
    const isBroken = source && element.complete && element.naturalWidth === 0 && element.checkVisibility();
    return isBroken ? [{ kind: "broken-image", element, message: `The image ${source} is not shown.` }] : [];
  });
}
