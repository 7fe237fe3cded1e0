import { setTimeout as sleep } from "node:timers/promises";
import { createEmptyCheck, type PageCheck } from "../../../src/core/iteration/pages";
import type { JobManager } from "../../jobs/job-manager";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import { normalizeError } from "../../storage/normalize-error";
import type { AffectedPageStore } from "../../storage/repositories/affected-pages";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { CardAudits } from "../audits/card-audits";
import type { PageSource, SourceLoader } from "../chains/iteration-source";
import type { CaptureProvider } from "../review/capture-provider";
import { compareCaptures, findNewlyHiddenTexts, mergeAudit } from "./compare-captures";
import type { PageHistory } from "./page-history";

const LOCK_KEY = "page checks";
/** The designer's next request often follows a card at once, so the checks start after this much idle time. */
const START_DELAY_MS = 400;
const POLL_INTERVAL_MS = 200;
/** While other jobs keep running, one page is checked per this interval, so that a long run cannot starve the checks. */
const MAX_YIELD_MS = 20_000;

/**
 * Compares the other pages that a card changed with their earlier versions, one at a time, in the background. The
 * captures show whether content has disappeared, and the audits give the findings.
 */
export class PageChecker {
  constructor(
    private readonly jobs: JobManager,
    private readonly store: AffectedPageStore,
    private readonly history: PageHistory,
    private readonly captures: CaptureProvider,
    private readonly cardAudits: CardAudits,
    private readonly sources: SourceLoader,
    private readonly iterations: IterationStore,
    private readonly assets: AssetStore,
  ) {}

  /** Starts the background job if there is work. The queue is in the database, so this also resumes after a restart. */
  startPendingChecks(): void {
    if (this.jobs.isClosed || this.jobs.findByLock(LOCK_KEY) || !this.store.findNextTask()) return;
    this.jobs.start({ type: "page-check", workflowId: "", lockKey: LOCK_KEY }, async (job) => {
      await sleep(START_DELAY_MS, undefined, { signal: job.signal });
      // A card that cannot be read or updated must not block the others. The next job tries it again.
      const failedCardIds: string[] = [];
      for (;;) {
        await this.#waitUntilIdle(job.signal);
        const task = this.store.findNextTask(failedCardIds);
        // The lock is released in the same tick, so that work which is added next starts a new job.
        if (!task) return job.release();
        const { cardId, path } = task;
        const work = path === null ? this.history.listAffectedPages(cardId) : this.checkPage(cardId, path, job.signal);
        await work.catch(() => failedCardIds.push(cardId));
      }
    });
  }

  async listAffectedPaths(cardId: string): Promise<string[]> {
    return (await this.history.listAffectedPages(cardId)).map(({ path }) => path);
  }

  /** Runs the check now if it is queued, and returns its result. */
  async checkPage(cardId: string, path: string, signal: AbortSignal): Promise<PageCheck> {
    const storedCheck = this.store.getCheck(cardId, path) ?? createEmptyCheck("unchecked");
    if (storedCheck.status !== "checking") return storedCheck;
    const check = await this.#comparePage(cardId, path, signal).catch((error: unknown): PageCheck => {
      const { code, message } = normalizeError(error);
      if (signal.aborted || code === "cancelled") throw error;
      return { ...createEmptyCheck("failed"), error: message };
    });
    this.history.saveCheck(cardId, [path], check);
    return check;
  }

  async #comparePage(cardId: string, path: string, signal: AbortSignal): Promise<PageCheck> {
    const check = await this.#compareCaptures(cardId, path, signal);
    if (!this.cardAudits.isAutomatic) return check;
    const page = await this.cardAudits.loadPage({ card: cardId }, path);
    this.cardAudits.scheduleAudits(page, "background");
    return mergeAudit(check, await this.cardAudits.completeAudits(page, signal, "background"));
  }

  async #compareCaptures(cardId: string, path: string, signal: AbortSignal): Promise<PageCheck> {
    const { chain_id, parent_id } = this.iterations.getLink(cardId);
    const context = { signal, reportProgress: (): void => {} };
    const after = await this.captures.getCapture(this.sources.loadCard(cardId, path), context);
    const parent = parent_id ? this.sources.loadCard(parent_id, path) : this.sources.loadRoot(chain_id, path);
    const parentSite = parent.page === null ? undefined : await Site.load(this.assets, parent.page);
    if (!parentSite?.files.has(path)) return compareCaptures(null, after);
    const before = await this.captures.getCapture(parent as PageSource, context);
    return compareCaptures(before, after, await findNewlyHiddenTexts(() => parentSite.readText(path), before, after));
  }

  async #waitUntilIdle(signal: AbortSignal): Promise<void> {
    const deadline = Date.now() + MAX_YIELD_MS;
    signal.throwIfAborted();
    while (this.jobs.hasForegroundWork() && Date.now() < deadline) {
      while (this.jobs.hasForegroundWork() && Date.now() < deadline)
        await sleep(POLL_INTERVAL_MS, undefined, { signal });
      await sleep(START_DELAY_MS, undefined, { signal });
    }
  }
}
