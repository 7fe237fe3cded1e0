import type { Audit } from "../../../src/core/audit";
import { type Finding, type FindingKind, PHONE } from "../../../src/core/iteration/capture";
import { type BrowserPool, WHOLE_PAGE_TIMEOUT_MS } from "../../render/browser/browser-pool";
import { extractInlineFonts } from "../../render/browser/static-page";
import type { FixOptions, FixResult, ServedPage } from "../../render/types";
import { compareAudits } from "../compare-audits";
import { runCompleteAudit } from "../complete-audit";
import { findBlamedRepairs } from "./blame";
import { planColorRepairs } from "./plan-colors";
import { planLayoutRepairs } from "./plan-layout";
import { planSizeRepairs } from "./plan-sizes";
import { findRegressions, isUnchanged, listElementSelectors } from "./regressions";
import { applyRepairs } from "./stylesheet";
import { describeChanges, describeRemainder } from "./summary";
import type { PlanContext, Repair } from "./types";

/** Each pass ends with an audit. Most pages need one. */
const MAX_PASSES = 6;
/** After this many rejections, no alternative is planned, so that the other repairs can still be verified. */
const MAX_REPLANNING_COUNT = 2;
/** The fraction of a job's timeout after which a planner stops searching. */
const DEADLINE_RATIO = 0.7;

interface Planner {
  kinds: FindingKind[];
  types: Repair["type"][];
  plan(context: PlanContext, findings: Finding[]): Promise<Repair[]>;
}

/** In the order in which they run: sizes depend on the layout, and what is behind a text depends on both. */
const PLANNERS: Planner[] = [
  {
    kinds: ["overflow", "clipped", "collision", "wrapping", "viewport"],
    types: ["layout", "viewport"],
    plan: planLayoutRepairs,
  },
  { kinds: ["tiny-text", "tap-target"], types: ["size"], plan: planSizeRepairs },
  { kinds: ["contrast"], types: ["color"], plan: planColorRepairs },
];

/** Whether `finding` is `selected`, or what a repair has left of it. */
function isPartOf(finding: Finding, selected: Finding): boolean {
  const { minWidth = 0, maxWidth = Number.POSITIVE_INFINITY } = finding;
  return (
    finding.kind === selected.kind &&
    (finding.state ?? "default") === (selected.state ?? "default") &&
    finding.isDark === selected.isDark &&
    minWidth <= (selected.maxWidth ?? minWidth) &&
    maxWidth >= (selected.minWidth ?? maxWidth) &&
    (finding.selector === selected.selector ||
      listElementSelectors(finding).some((selector) => listElementSelectors(selected).includes(selector)))
  );
}

/**
 * Repairs the findings of `page`. Repairs are planned in a live tab, and are kept only if a finished audit of the page
 * with them shows nothing new or worse. If it does, the repairs that are to blame are replaced or dropped.
 */
export async function fixFindings(
  pool: BrowserPool,
  page: ServedPage,
  signal: AbortSignal,
  options: FixOptions = {},
): Promise<FixResult> {
  const { selection, auditHtml = (html: string): Promise<Audit> => runCompleteAudit(pool, { ...page, html }, signal) } =
    options;
  const livePage = extractInlineFonts(page);
  const inputAudit = await auditHtml(page.html);
  const rejectedKeys: string[] = [];
  let verified = { repairs: [] as Repair[], audit: inputAudit };
  let skipped = inputAudit.skipped;
  const listTargets = (): Finding[] =>
    verified.audit.findings.filter((finding) => selection?.some((selected) => isPartOf(finding, selected)) ?? true);

  async function planRepairs(planners: Planner[], drafts: Repair[]): Promise<Repair[]> {
    const allDrafts = [...drafts];
    for (const { kinds, plan } of planners) {
      const findings = listTargets().filter(({ kind }) => kinds.includes(kind));
      if (findings.length === 0) continue;
      const context = {
        page: livePage,
        repairs: [...verified.repairs, ...allDrafts],
        rejectedKeys,
        isSelection: selection !== undefined,
      };
      const plannedRepairs = await pool.run(
        signal,
        (openTab, timeoutMs) =>
          plan({ ...context, openTab, deadline: performance.now() + timeoutMs * DEADLINE_RATIO }, findings),
        WHOLE_PAGE_TIMEOUT_MS,
      );
      allDrafts.push(...plannedRepairs);
    }
    return allDrafts;
  }

  /** Returns those of `drafts` that caused a regression in `audit`, or that did not have their effect. */
  async function findFailedDrafts(drafts: Repair[], audit: Audit): Promise<Repair[]> {
    // The comparison has tolerances, which must not add up over the passes.
    const regressions = [...new Set([verified.audit, inputAudit])].flatMap((before) => findRegressions(before, audit));
    // The viewport tag stops a phone from shrinking the page, so an overflow that is left would begin to show there.
    const hasPhoneOverflow = audit.findings.some(
      ({ kind, minWidth = 0, maxWidth = PHONE.width }) =>
        kind === "overflow" && minWidth <= PHONE.width && maxWidth >= PHONE.width,
    );
    const ineffectiveDrafts = drafts.filter(
      ({ type, findings }) =>
        (type === "viewport" && hasPhoneOverflow) || findings.every((finding) => isUnchanged(finding, audit)),
    );
    if (regressions.length === 0) return ineffectiveDrafts;
    const draftPage = { ...livePage, html: applyRepairs(livePage.html, [...verified.repairs, ...drafts]) };
    const blamedDrafts = await pool.run(signal, async (openTab) =>
      findBlamedRepairs(await openTab({ page: draftPage, purpose: "desktop" }), draftPage, regressions, drafts),
    );
    return [...ineffectiveDrafts, ...blamedDrafts];
  }

  let drafts: Repair[] = [];
  let planners = PLANNERS;
  let rejectionCount = 0;
  for (let pass = 0; pass < MAX_PASSES && skipped.length === 0; pass++) {
    drafts = await planRepairs(planners, drafts);
    if (drafts.length === 0) break;
    const repairs = [...verified.repairs, ...drafts];
    const audit = await auditHtml(applyRepairs(page.html, repairs));
    skipped = audit.skipped;
    if (skipped.length > 0) break;
    const failedDrafts = await findFailedDrafts(drafts, audit);
    if (failedDrafts.length === 0) {
      [verified, drafts, planners] = [{ repairs, audit }, [], PLANNERS];
      continue;
    }
    rejectedKeys.push(...failedDrafts.flatMap(({ keys }) => keys));
    drafts = drafts.filter((draft) => !failedDrafts.includes(draft));
    const canReplan = ++rejectionCount <= MAX_REPLANNING_COUNT;
    planners = PLANNERS.filter(({ types }) => canReplan && failedDrafts.some(({ type }) => types.includes(type)));
  }

  const { repairs, audit } = verified;
  return {
    html: repairs.length > 0 ? applyRepairs(page.html, repairs) : page.html,
    changes: describeChanges(
      inputAudit.findings,
      audit.findings,
      compareAudits(inputAudit, audit).resolvedFindings,
      repairs,
    ),
    remainder: describeRemainder(listTargets()),
    unfinishedReason: skipped[0]?.reason,
  };
}
