import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { BrowserStatus } from "../../../src/core/browser";
import { AppError } from "../../../src/core/errors";
import { DESKTOP } from "../../../src/core/iteration/capture";
import { LIMITS } from "../../../src/core/limits";
import type { Environment } from "../../storage/environment";
import { isPageNetworkEnabled } from "../network/page-network";
import { createBrowserError, createTimeoutError, SuspectedPageError } from "../render-errors";
import { raceWithSignal, withTimeout } from "../timeout";
import { ActiveTimer } from "./active-timer";
import { requireBrowser } from "./find-browser";
import type { Tab } from "./tab";
import { type TabRequest, WARMUP_HTML, type WarmUpTab } from "./tab-pool";
import { WarmBrowser } from "./warm-browser";

/** The timeout of a job that audits every element of a page. */
export const WHOLE_PAGE_TIMEOUT_MS = 120_000;
const IDLE_TIMEOUT_MS = 10 * 60_000;
const CLEANUP_DELAY_MS = 50;
/** A reference page that renders within this time shows that the browser runs at normal speed. */
const REFERENCE_RENDER_MS = 300;
const REFERENCE_TIMEOUT_MS = 30_000;
/** The largest factor by which a retry's timeout is extended for a slow browser. */
const MAX_SLOWDOWN = 10;
/** The fraction of a job's timeout after which a page that is still loading is stopped. */
const LOAD_TIMEOUT_RATIO = 0.6;
/** After a pause this long, a background job works for `MIN_WORK_MS`, so that a long run cannot starve it. */
const MAX_PAUSE_MS = 10_000;
const MIN_WORK_MS = 2_000;

/** Opens a tab for the duration of the job. Without `request`, the tab has a new browser context. */
export type OpenTab = (request?: TabRequest) => Promise<Tab>;

/** In a background job, waits while other jobs run. Returns the time that the job has used, which excludes pauses. */
export type Pause = () => Promise<number>;

type RenderJob<Result> = (openTab: OpenTab, timeoutMs: number, pause: Pause) => Promise<Result>;

/** Runs jobs in one browser, with a concurrency limit and a timeout. Relaunches the browser after a crash. */
export class BrowserPool {
  private readonly queue = new PQueue({ concurrency: Math.min(Math.max(availableParallelism(), 2), 6) });
  private browserPromise?: Promise<WarmBrowser>;
  /** These get no new jobs, and are closed when their running jobs have ended. */
  private readonly retiredBrowsers = new Set<WarmBrowser>();
  private idleTimer?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    private readonly environment: Environment,
    private readonly onLaunch: (status: BrowserStatus) => void,
    private readonly warmUpTab: WarmUpTab,
  ) {}

  /** Rejects with the code `limit` or `render-failed` only if the page is at fault, and with `no-browser` if the browser is. */
  run<Result>(signal: AbortSignal, job: RenderJob<Result>, timeoutMs: number = LIMITS.renderMs): Promise<Result> {
    return this.queue.add(() => this.runWithRetry(signal, job, timeoutMs), { signal });
  }

  /** Like `run`, but `job` takes no slot and none of the tabs that are kept ready. The caller limits the concurrency. */
  runInBackground<Result>(signal: AbortSignal, job: RenderJob<Result>, timeoutMs: number): Promise<Result> {
    return this.runWithRetry(signal, job, timeoutMs, true);
  }

  async warmUp(): Promise<void> {
    (await this.getBrowser()).prepareForCapture();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.closeBrowser(), ...[...this.retiredBrowsers].map((browser) => browser.close())]);
  }

  private async runWithRetry<Result>(
    signal: AbortSignal,
    job: RenderJob<Result>,
    timeoutMs: number,
    isBackground = false,
  ): Promise<Result> {
    const failureCounts = { page: 0, browser: 0 };
    let slowdown = 1;
    for (;;) {
      try {
        return await this.runAttempt(signal, job, timeoutMs * slowdown, isBackground);
      } catch (error) {
        if (!isRetryable(error, signal)) throw error;
        if (!(error instanceof SuspectedPageError)) {
          if (++failureCounts.browser === 2) throw createBrowserError(getFirstLine(error));
          continue;
        }
        const measuredSlowdown = await this.measureSlowdown(signal);
        if (++failureCounts.page === 2) {
          // The retry is evidence against the page only if its timeout matched the browser's speed.
          const wasTimeoutSufficient =
            slowdown < MAX_SLOWDOWN && measuredSlowdown < Math.min(slowdown * 3, MAX_SLOWDOWN);
          throw wasTimeoutSufficient ? error : createBrowserError("it runs too slowly; close other programs");
        }
        slowdown = Math.min(measuredSlowdown, MAX_SLOWDOWN);
      }
    }
  }

  /** Renders a reference page, and returns how many times longer than `REFERENCE_RENDER_MS` it took, at least 1. */
  private async measureSlowdown(signal: AbortSignal): Promise<number> {
    const renderReference: RenderJob<number> = async (openTab) => {
      const tab = await openTab();
      const startedAt = performance.now();
      await tab.loadPage({ html: WARMUP_HTML }, DESKTOP);
      await tab.takeScreenshot(DESKTOP, false);
      return Math.max(1, (performance.now() - startedAt) / REFERENCE_RENDER_MS);
    };
    return this.runAttempt(signal, renderReference, REFERENCE_TIMEOUT_MS).catch((error: unknown) => {
      throw isRetryable(error, signal) ? createBrowserError("it cannot render a test page either") : error;
    });
  }

  private async runAttempt<Result>(
    signal: AbortSignal,
    job: RenderJob<Result>,
    timeoutMs: number,
    isBackground = false,
  ): Promise<Result> {
    const browser = await this.getBrowser();
    signal.throwIfAborted();
    browser.jobCount++;
    const tabPromises: Promise<Tab>[] = [];
    let hasSucceeded = false;
    let hasEnded = false;
    const openTab: OpenTab = (request) => {
      if (hasEnded) return Promise.reject(new AppError("cancelled", "Stopped."));
      const tabPromise = browser.acquireTab(request, isBackground).then((tab) => {
        tab.loadTimeoutMs = timeoutMs * LOAD_TIMEOUT_RATIO;
        return tab;
      });
      tabPromises.push(tabPromise);
      return tabPromise;
    };
    try {
      const timer = new ActiveTimer();
      let nextPauseAtMs = 0;
      const pause: Pause = async () => {
        if (isBackground && this.queue.pending > 0 && timer.activeMs >= nextPauseAtMs) {
          await timer.pauseFor(withTimeout(MAX_PAUSE_MS, this.queue.onIdle()));
          if (this.queue.pending > 0) nextPauseAtMs = timer.activeMs + MIN_WORK_MS;
        }
        if (hasEnded) throw new AppError("cancelled", "Stopped.");
        return timer.activeMs;
      };
      const jobPromise = job(openTab, timeoutMs, pause).then((result) => ({ result }));
      const outcome = await timer.withTimeout(timeoutMs, raceWithSignal(jobPromise, signal));
      hasSucceeded = outcome !== undefined;
      if (outcome) return outcome.result;
      throw createTimeoutError();
    } catch (error) {
      if (!isRetryable(error, signal)) throw error;
      await browser.checkHealth();
      // A browser can respond and still fail every screenshot, so the retry gets a new one.
      if (!(error instanceof SuspectedPageError)) this.retiredBrowsers.add(browser);
      throw browser.isAlive ? error : new Error("it crashed or stopped responding");
    } finally {
      hasEnded = true;
      browser.jobCount--;
      if (browser.jobCount === 0 && this.retiredBrowsers.has(browser)) void this.closeRetiredBrowser(browser);
      else void this.cleanUpTabs(browser, tabPromises, { hasSucceeded, isBackground });
    }
  }

  /**
   * Releases or closes a job's tabs. Closing and opening contexts is CPU-intensive, so unless a job is queued this
   * waits `CLEANUP_DELAY_MS`, in which the caller stores and sends its result.
   */
  private async cleanUpTabs(
    browser: WarmBrowser,
    tabPromises: Promise<Tab>[],
    { hasSucceeded, isBackground }: { hasSucceeded: boolean; isBackground: boolean },
  ): Promise<void> {
    const openedTabs = (await Promise.allSettled(tabPromises)).flatMap((tab) =>
      tab.status === "fulfilled" ? tab.value : [],
    );
    const discardedTabs = openedTabs.filter((tab) => !(hasSucceeded && browser.releaseTab(tab, isBackground)));
    if (hasSucceeded && this.queue.size === 0) await sleep(CLEANUP_DELAY_MS, undefined, { ref: false });
    await Promise.all(discardedTabs.map((tab) => browser.closeTab(tab)));
    if (!isBackground) browser.replenishTabs();
  }

  private async getBrowser(): Promise<WarmBrowser> {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => void this.closeBrowser(), IDLE_TIMEOUT_MS).unref();
    const previousPromise = this.browserPromise;
    const runningBrowser = await previousPromise?.catch(() => undefined);
    if (this.isClosed) throw new AppError("cancelled", "Stopped.");
    if (runningBrowser?.isAlive && !this.retiredBrowsers.has(runningBrowser)) return runningBrowser;
    // Another job may have launched a replacement during the `await`.
    if (!this.browserPromise || this.browserPromise === previousPromise) {
      this.browserPromise = WarmBrowser.launch(
        requireBrowser(this.environment),
        isPageNetworkEnabled(this.environment),
        this.warmUpTab,
      );
      // The job that awaits `browserPromise` reports a failed launch.
      this.browserPromise.then(({ status }) => this.onLaunch(status)).catch(() => {});
    }
    return this.browserPromise;
  }

  private async closeRetiredBrowser(browser: WarmBrowser): Promise<void> {
    await browser.close();
    this.retiredBrowsers.delete(browser);
  }

  private async closeBrowser(): Promise<void> {
    const browserPromise = this.browserPromise;
    this.browserPromise = undefined;
    await (await browserPromise?.catch(() => undefined))?.close();
  }
}

/**
 * Returns false for an abort, an `AppError` whose cause is certain, and a file system error from storing a screenshot.
 */
function isRetryable(error: unknown, signal: AbortSignal): boolean {
  if (signal.aborted) return false;
  return error instanceof AppError ? error instanceof SuspectedPageError : !(error as NodeJS.ErrnoException).syscall;
}

function getFirstLine(error: unknown): string {
  return (error as Error).message.split("\n")[0] ?? "";
}
