import type { Finding, FindingKind } from "../../../src/core/iteration/capture";
import type { Verdict } from "../../../src/core/iteration/chain";
import { describeFinding } from "../../../src/core/iteration/describe-finding";
import { isBlockedRequest } from "../../../src/core/iteration/network-findings";
import { type FindingChange, isRegression, type PageAudit } from "../../../src/core/iteration/page-audit";
import { splitFinding } from "../audits/audit-report";

/** The judge weighs these. A new finding of any other kind is a failure. */
const ADVISORY_KINDS: readonly FindingKind[] = ["tiny-text", "tap-target", "accessibility"];

/** A new link to a web font is blocked while the page network is off, which says nothing about the page. */
function isFailure(finding: Finding): boolean {
  return !ADVISORY_KINDS.includes(finding.kind) && !isBlockedRequest(finding);
}

/** Describes the first failure among `newFindings`. The next round's prompt quotes it, so it names the element. */
export function describeBreakage(newFindings: readonly Finding[], otherPath?: string): string | undefined {
  const failure = newFindings.find(isFailure);
  return failure && `It broke something${otherPath ? ` on ${otherPath}` : ""}. ${describeFinding(failure)}`;
}

/** Returns why the page of `report` cannot win, or undefined if its audit is complete and shows no new failure. */
export function describeAuditFailure({ status, problems, skipped }: PageAudit): string | undefined {
  const newProblems = problems.filter(({ sinceParent }) => isRegression(sinceParent));
  const breakage = describeBreakage(newProblems.map(({ finding }) => finding));
  if (breakage) return breakage;
  if (status !== "done" || skipped[0]) return `It could not be checked in full. ${skipped[0]?.reason ?? ""}`.trim();
  const uncompared = problems.find(({ finding, sinceParent }) => sinceParent === "unknown" && isFailure(finding));
  return (
    uncompared &&
    `It has a problem that may be new, because the page before could not be checked in full. ${describeFinding(uncompared.finding)}`
  );
}

/** The verdict of `builtin:audit`. It counts only the findings whose check finished on both pages. */
export function compareFindingCounts({ problems, resolvedFindings }: PageAudit): Verdict {
  const countFindings = (changes: FindingChange[]): number =>
    problems.flatMap(({ finding, sinceParent }) => (changes.includes(sinceParent) ? splitFinding(finding) : [])).length;
  const candidateCount = countFindings(["new", "worse", "inherited"]);
  const bestCount = countFindings(["worse", "inherited"]) + resolvedFindings.flatMap(splitFinding).length;
  const reason = `Measured findings: ${candidateCount}, against ${bestCount} before.`;
  return { won: candidateCount < bestCount, reason, calls: [] };
}
