import { type Audit, auditCheckSchema } from "../../src/core/audit";
import { type Finding, PHONE } from "../../src/core/iteration/capture";
import type { OpenTab } from "../render/browser/browser-pool";
import { getPageUrlPath } from "../render/network/static-files";
import type { AuditOutput, ServedPage } from "../render/types";
import { decodeUrlPath } from "../sites/urls";
import { annotateFindings } from "./annotate-findings";
import { auditFullPage } from "./capture-page";
import { widthsAuditor } from "./layout/widths-auditor";
import { sortBySeverity } from "./rank-findings";
import { type BackgroundPool, runAudit, runAuditStep } from "./run-audit";
import { statesAuditor } from "./states/states-auditor";

/** Returns a pool whose tabs add the path of each request to the page's own origin to `urlPaths`. */
function trackRequests(pool: BackgroundPool, urlPaths: Set<string>): BackgroundPool {
  function trackTabs(openTab: OpenTab): OpenTab {
    return async (request) => {
      const tab = await openTab(request);
      tab.recorder.onOwnRequest = (urlPath): unknown => urlPaths.add(urlPath);
      return tab;
    };
  }
  return {
    runInBackground: (signal, job, timeoutMs) =>
      pool.runInBackground(signal, (openTab, ...rest) => job(trackTabs(openTab), ...rest), timeoutMs),
  };
}

/** Adds the findings of a capture to `audit`, except for an overflow that `audit` has with its range. */
function mergePageFindings(audit: Audit, pageFindings: readonly Finding[], path: string | undefined): Audit {
  const hasPhoneOverflow = audit.findings.some(
    ({ kind, state = "default", minWidth = 0, maxWidth = 0 }) =>
      kind === "overflow" && state === "default" && minWidth <= PHONE.width && PHONE.width <= maxWidth,
  );
  const otherFindings = pageFindings
    .filter(({ kind }) => kind !== "not-checked" && !(kind === "overflow" && hasPhoneOverflow))
    .map((finding) => ({ ...finding, path }));
  const reason = pageFindings.find(({ kind }) => kind === "not-checked")?.message;
  return {
    findings: sortBySeverity([...audit.findings, ...otherFindings]),
    skipped: reason === undefined ? audit.skipped : [{ check: "page", reason }, ...audit.skipped],
  };
}

/**
 * Runs a capture's checks on all of `page`, and all auditors. The states take about as long as the rest together, so
 * they run in parallel with it. Returns the reason if the page cannot be loaded.
 */
async function collectFindings(pool: BackgroundPool, page: ServedPage, signal: AbortSignal): Promise<Audit | string> {
  const statesController = new AbortController();
  const statesPromise = runAudit(pool, page, AbortSignal.any([signal, statesController.signal]), [statesAuditor]);
  // It is awaited below, unless the audit has ended by then.
  statesPromise.catch(() => {});
  try {
    const pageFindings = await runAuditStep(pool, page, signal, ({ openTab }, timeoutMs, pause) =>
      auditFullPage(openTab, page, timeoutMs, pause),
    );
    // Each auditor would wait for its own timeout.
    if (typeof pageFindings === "string") return pageFindings;
    const widths = await runAudit(pool, page, signal, [widthsAuditor]);
    const states = await statesPromise;
    const audit = {
      findings: [...widths.findings, ...states.findings],
      skipped: [...widths.skipped, ...states.skipped],
    };
    return mergePageFindings(audit, pageFindings, page.path);
  } finally {
    statesController.abort();
  }
}

/** Runs every check on `page`, and describes the findings for later steps. */
export async function runCompleteAudit(
  browserPool: BackgroundPool,
  page: ServedPage,
  signal: AbortSignal,
): Promise<AuditOutput> {
  // A document that is written into a reused tab makes no request.
  const urlPaths = new Set([getPageUrlPath(page)]);
  const pool = trackRequests(browserPool, urlPaths);
  function listLoadedPaths(): string[] {
    const paths = [...urlPaths].map((urlPath) => page.site?.findPath(urlPath) ?? decodeUrlPath(urlPath).slice(1));
    return [...new Set(paths)].sort();
  }

  const audit = await collectFindings(pool, page, signal);
  if (typeof audit === "string") {
    const skipped = auditCheckSchema.options.map((check) => ({ check, reason: audit }));
    return { findings: [], skipped, loadedPaths: listLoadedPaths(), crops: new Map() };
  }
  const details = await runAuditStep(pool, page, signal, (context) => annotateFindings(context, audit.findings));
  return { ...audit, crops: new Map(), ...(typeof details !== "string" && details), loadedPaths: listLoadedPaths() };
}
