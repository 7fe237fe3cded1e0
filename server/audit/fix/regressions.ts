import type { Audit } from "../../../src/core/audit";
import type { Finding } from "../../../src/core/iteration/capture";
import { compareAudits } from "../compare-audits";

export function listElementSelectors({ selector, otherSelectors = [] }: Finding): string[] {
  return selector === undefined ? [] : [selector, ...otherSelectors];
}

/** Returns the texts of a contrast finding that did not fail in its state before. A finding can stand for many texts. */
function listNewlyFailingTexts(finding: Finding, before: Audit): string[] {
  const previousSelectors = new Set(
    before.findings
      .filter(({ kind, state, isDark }) => kind === "contrast" && state === finding.state && isDark === finding.isDark)
      .flatMap(listElementSelectors),
  );
  return listElementSelectors(finding).filter((selector) => !previousSelectors.has(selector));
}

/** Returns the findings of `after` that are new or worse. A contrast finding is reduced to the texts that began to fail. */
export function findRegressions(before: Audit, after: Audit): Finding[] {
  const { changes } = compareAudits(before, after);
  return after.findings.flatMap((finding, index) => {
    const [selector, ...otherSelectors] = finding.kind === "contrast" ? listNewlyFailingTexts(finding, before) : [];
    if (selector) return [{ ...finding, selector, otherSelectors }];
    // With both audits complete, `unknown` is a finding beyond the limit of its kind, which repairs have brought into the list.
    return changes[index] === "new" || changes[index] === "worse" ? [finding] : [];
  });
}

/** Returns true if `after` has `finding` unchanged: on the same elements, in the same range and with the same contrast. */
export function isUnchanged(finding: Finding, after: Audit): boolean {
  const getKey = (other: Finding): string =>
    JSON.stringify([
      other.kind,
      other.state,
      other.isDark,
      other.minWidth,
      other.maxWidth,
      other.contrast?.ratio,
      listElementSelectors(other),
    ]);
  return after.findings.some((other) => getKey(other) === getKey(finding));
}
