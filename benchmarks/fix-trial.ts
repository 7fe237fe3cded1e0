import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { capturePage } from "../server/audit/capture-page";
import { compareAudits } from "../server/audit/compare-audits";
import { runCompleteAudit } from "../server/audit/complete-audit";
import { fixFindings } from "../server/audit/fix/fix";
import { widthsAuditor } from "../server/audit/layout/widths-auditor";
import { runAudit } from "../server/audit/run-audit";
import { isRegression } from "../src/core/iteration/page-audit";

const SIGNAL = new AbortController().signal;
const CAPTURE_TIMEOUT_MS = 120_000;

/** Returns what the capture of the output has and that of the input lacks: findings of any kind, and hidden texts. */
function listCaptureRegressions(before, after) {
  const getKey = ({ kind, selector }) => `${kind} ${selector ?? ""}`;
  const previousKeys = new Set(before.findings.map(getKey));
  return [
    ...after.findings.map(getKey).filter((key) => !previousKeys.has(key)),
    ...after.hiddenTexts.filter((text) => !before.hiddenTexts.includes(text)).map((text) => `hidden text: ${text}`),
  ];
}

/**
 * Runs the fixer on `page`, and judges its output with an audit and a capture that the fixer has not seen. With
 * `isWidthsOnly`, every audit is the check of widths alone and there is no capture, which is several times faster.
 */
export async function runFixTrial(pool, assets, page, isWidthsOnly = false) {
  const auditPage = async (html) => {
    if (isWidthsOnly) return runAudit(pool, { ...page, html }, SIGNAL, [widthsAuditor]);
    const { findings, skipped } = await runCompleteAudit(pool, { ...page, html }, SIGNAL);
    return { findings, skipped };
  };
  const captureHtml = (html) =>
    pool.run(
      SIGNAL,
      (openTab, timeoutMs) => capturePage(openTab, assets, { ...page, html }, timeoutMs, {}),
      CAPTURE_TIMEOUT_MS,
    );
  const auditStartedAt = performance.now();
  const before = await auditPage(page.html);
  const fixStartedAt = performance.now();
  let verificationCount = 0;
  function auditHtml(html) {
    if (html === page.html) return Promise.resolve(before);
    verificationCount++;
    return auditPage(html);
  }
  const result = await fixFindings(pool, page, SIGNAL, { auditHtml });
  const timeRatio = (performance.now() - fixStartedAt) / (fixStartedAt - auditStartedAt);
  const isChanged = result.html !== page.html;
  const after = isChanged ? await auditPage(result.html) : before;
  const { changes } = compareAudits(before, after);
  const regressions = [
    ...after.findings
      .filter((_, index) => isRegression(changes[index]))
      .map(({ kind, message }) => `${kind}: ${message}`),
    ...(isChanged ? after.skipped.map(({ check }) => `not checked: ${check}`) : []),
    ...(isChanged && !isWidthsOnly
      ? listCaptureRegressions(await captureHtml(page.html), await captureHtml(result.html))
      : []),
  ];
  return {
    ...result,
    isChanged,
    before: before.findings,
    after: after.findings,
    regressions,
    verificationCount,
    timeRatio,
  };
}

/** Returns the result that an earlier run stored for `name`, or else stores that of `measure`. */
export async function getStoredResult(outputDirectory, name, measure) {
  const path = join(outputDirectory, `${name}.json`);
  mkdirSync(outputDirectory, { recursive: true });
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(await measure()));
  return JSON.parse(readFileSync(path, "utf8"));
}
