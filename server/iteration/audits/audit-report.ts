import { type Audit, auditCheckSchema } from "../../../src/core/audit";
import type { Finding } from "../../../src/core/iteration/capture";
import { selectFixableFindings } from "../../../src/core/iteration/network-findings";
import { type AuditProblem, isRegression, type PageAudit } from "../../../src/core/iteration/page-audit";
import { compareAudits, getFixOutcome } from "../../audit/compare-audits";
import type { AuditState } from "./audit-service";
import { type BrandReport, hasSameValue } from "./brand-findings";

/** The audits of a page's earlier versions. One is undefined if that version has no audit yet. */
export interface EarlierAudits {
  parent?: Audit;
  original?: Audit;
}

/** The `page` check gives one finding for each element. The other checks give one for each cause. */
function isPerElement({ selector, state }: Finding): boolean {
  return selector !== undefined && state === undefined;
}

/** Merges the entries that differ only in the element of their finding. */
function groupByCause<Entry extends { finding: Finding }>(entries: readonly Entry[]): Entry[] {
  const groups = new Map<unknown, Entry>();
  for (const entry of entries) {
    const { finding } = entry;
    const key = isPerElement(finding) ? JSON.stringify({ ...entry, finding: finding.message }) : finding;
    const group = groups.get(key);
    const otherSelectors = (group?.finding.otherSelectors ?? []).concat(finding.selector ?? []);
    groups.set(key, group ? { ...group, finding: { ...group.finding, otherSelectors } } : entry);
  }
  return [...groups.values()];
}

/** Returns the findings of the stored audit that a report's `finding` stands for. */
export function splitFinding(finding: Finding): Finding[] {
  if (!isPerElement(finding)) return [finding];
  const { otherSelectors = [], ...first } = finding;
  return [first, ...otherSelectors.map((selector) => ({ ...first, selector, element: undefined }))];
}

function getGroupOutcome(finding: Finding, audit?: Audit, parentAudit?: Audit): ReturnType<typeof getFixOutcome> {
  if (!audit) return "unknown";
  const outcomes = splitFinding(finding).map((member) => getFixOutcome(member, audit, parentAudit));
  return outcomes.find((outcome) => outcome !== "fixed") ?? "fixed";
}

export function buildAuditReport(
  path: string,
  { status, audit, error }: AuditState,
  { parent, original }: EarlierAudits,
  fixFindings: readonly Finding[],
  brand?: BrandReport,
): PageAudit {
  const { findings = [], skipped = [] } = audit ?? {};
  const sinceParent = audit && parent && compareAudits(parent, audit);
  const sinceOriginal = audit && original && compareAudits(original, audit);
  const problems = groupByCause(
    findings.map(
      (finding, index): AuditProblem => ({
        finding,
        sinceParent: sinceParent?.changes[index] ?? "unknown",
        sinceOriginal: sinceOriginal?.changes[index] ?? "unknown",
      }),
    ),
  )
    .concat(brand?.problems ?? [])
    .sort((a, b) => Number(isRegression(b.sinceParent)) - Number(isRegression(a.sinceParent)));
  const resolvedFindings = groupByCause(sinceParent?.resolvedFindings.map((finding) => ({ finding })) ?? [])
    .map(({ finding }) => finding)
    .concat(brand?.resolvedFindings ?? []);
  const getOutcome = (finding: Finding): ReturnType<typeof getFixOutcome> => {
    if (finding.kind !== "off-brand") return getGroupOutcome(finding, audit, parent);
    if (!brand) return "unknown";
    return hasSameValue(
      brand.problems.map((problem) => problem.finding),
      finding,
    )
      ? "remains"
      : "fixed";
  };
  return {
    path,
    status,
    error,
    checked: audit ? auditCheckSchema.options.filter((name) => !skipped.some(({ check }) => check === name)) : [],
    skipped,
    problems,
    resolvedFindings,
    fixResults: fixFindings.map((finding) => ({ finding, outcome: getOutcome(finding) })),
    summary: {
      status,
      findingCount: problems.length,
      newCount: problems.filter((problem) => isRegression(problem.sinceParent)).length,
      newSinceOriginalCount: problems.filter((problem) => isRegression(problem.sinceOriginal)).length,
      unknownCount: problems.filter((problem) => problem.sinceParent === "unknown").length,
      blockedCount: problems.length - selectFixableFindings(problems.map(({ finding }) => finding)).length,
      resolvedCount: resolvedFindings.length,
      skippedCount: skipped.length,
    },
  };
}
