import type { Audit } from "../../src/core/audit";
import { AppError } from "../../src/core/errors";
import { type BrowserPool, type OpenTab, type Pause, WHOLE_PAGE_TIMEOUT_MS } from "../render/browser/browser-pool";
import { extractInlineFonts } from "../render/browser/static-page";
import type { ServedPage } from "../render/types";
import type { AuditContext, Auditor } from "./types";

/** The fraction of the timeout after which an auditor is told to stop, so that it can still return its findings. */
const DEADLINE_RATIO = 0.8;

export type BackgroundPool = Pick<BrowserPool, "runInBackground">;

/** Runs `work` in the background. If the page makes it fail, returns the reason. Rejects if the browser fails. */
export async function runAuditStep<Result extends object>(
  pool: BackgroundPool,
  sourcePage: ServedPage,
  signal: AbortSignal,
  work: (context: AuditContext, timeoutMs: number, pause: Pause) => Promise<Result>,
): Promise<Result | string> {
  const page = extractInlineFonts(sourcePage);
  try {
    return await pool.runInBackground(
      signal,
      async (openTab, timeoutMs, pause) => {
        const shouldContinue = async (): Promise<boolean> => (await pause()) < timeoutMs * DEADLINE_RATIO;
        // Opening a tab and loading the page into it are the longest units of work, so each has its own pause.
        const openTabWhenIdle: OpenTab = async (request) => {
          await pause();
          const tab = await openTab(request);
          await pause();
          return tab;
        };
        return work({ openTab: openTabWhenIdle, page, shouldContinue }, timeoutMs, pause);
      },
      WHOLE_PAGE_TIMEOUT_MS,
    );
  } catch (error) {
    if (error instanceof AppError && error.code === "render-failed") return error.message;
    if (!(error instanceof AppError && error.code === "limit")) throw error;
    return `The page took more than ${WHOLE_PAGE_TIMEOUT_MS / 1000} s to check. Look for a script that never ends, or make the page lighter.`;
  }
}

/** Runs `auditors` one after another. One that fails because of the page has all of its checks in `skipped`. */
export async function runAudit(
  pool: BackgroundPool,
  page: ServedPage,
  signal: AbortSignal,
  auditors: readonly Auditor[],
): Promise<Audit> {
  const audit: Audit = { findings: [], skipped: [] };
  for (const auditor of auditors) {
    const result = await runAuditStep(pool, page, signal, (context) => auditor.run(context));
    if (typeof result === "string") audit.skipped.push(...auditor.checks.map((check) => ({ check, reason: result })));
    else {
      audit.findings.push(...result.findings.map((finding) => ({ ...finding, path: page.path })));
      audit.skipped.push(...result.skipped);
    }
  }
  return audit;
}
