import { toErrorInfo } from "../../../src/core/errors";
import type { Settings } from "../../../src/core/iteration/settings";
import { BUILTIN_AUDIT } from "../../../src/core/models";
import type { Job } from "../../jobs/job";
import type { JobManager } from "../../jobs/job-manager";
import type { JobContext, JobOptions } from "../../jobs/types";
import { raceWithSignal } from "../../render/timeout";
import { loadPage } from "../../sites/site";
import { normalizeError } from "../../storage/normalize-error";
import type { ChainStore } from "../../storage/repositories/chains";
import type { ReviewResult } from "../../storage/repositories/reviews";
import { reportStage } from "../call-model";
import type { ChainEvents } from "../chains/chain-events";
import { addChainSpend } from "../chains/chain-jobs";
import type { PageSource, SourceLoader } from "../chains/iteration-source";
import type { MediaServices } from "../write-page";
import type { CaptureProvider } from "./capture-provider";
import { buildCritiqueRequest, type CritiqueSubject, createAuditReview, requestCritique } from "./critique";
import { createReviewKey, type ReviewCache } from "./review-cache";

interface ReviewJobState {
  chainId: string;
  /** The id of the reviewed card, or the chain's id for its Original. */
  subjectId: string;
}

type ReviewJob = Job<ReviewJobState, ReviewResult>;

/**
 * Reviews a chain's pages. Each request is a `review` job that can be cancelled by itself. Equal requests share one
 * `critique` job, which makes the model call, so a review is paid for once.
 */
export class Reviewer {
  constructor(
    private readonly jobs: JobManager,
    private readonly cache: ReviewCache,
    private readonly captures: CaptureProvider,
    private readonly sources: SourceLoader,
    private readonly chains: ChainStore,
    private readonly chainEvents: ChainEvents,
    private readonly media: MediaServices,
  ) {}

  /**
   * Starts a review that belongs to no other job, and emits a `chain-job` event when it ends. With `fresh`, a stored
   * review is not reused, and is replaced once the new one has succeeded.
   */
  startReview(
    source: PageSource,
    settings: Settings,
    { fresh = false, isFollowUpReview }: { fresh?: boolean; isFollowUpReview?: true },
  ): ReviewJob {
    const { chain } = source;
    const job = this.#startJob(source, { onSpend: (spend) => addChainSpend(this.chains, chain.id, spend) }, (context) =>
      this.#captureAndReview(source, settings, context, { fresh, isFollowUpReview }),
    );
    const eventFields = { jobId: job.id, isFollowUpReview };
    job.done.then(
      () => this.chainEvents.emitJobEnded(chain, eventFields),
      (error: unknown) => this.chainEvents.emitJobEnded(chain, { ...eventFields, error: normalizeError(error) }),
    );
    return job;
  }

  /** Starts the review of a new card with the card's own settings, unless its page already has one. */
  startFollowUpReview(cardId: string): void {
    const source = this.sources.loadCard(cardId);
    if (!this.cache.hasReview(source)) this.startReview(source, source.settings, { isFollowUpReview: true });
  }

  /** Reviews `source.page` in a child job of `parent`. */
  reviewPage(source: PageSource, settings: Settings, parent: JobContext): Promise<ReviewResult> {
    return this.#startJob(source, { parent }, (job) => this.#captureAndReview(source, settings, job)).done;
  }

  /** Like `reviewPage`, for a caller that already has the page and its capture. */
  critiquePage(source: PageSource, subject: CritiqueSubject, parent: JobContext): Promise<ReviewResult> {
    return this.#startJob(source, { parent }, (job) => this.#resolveReview(source, subject, job)).done;
  }

  listPendingSubjectIds(chainId: string): string[] {
    return [...new Set(this.#listJobs(chainId).map(({ state }) => state.subjectId))];
  }

  /** Cancels the chain's reviews, or only those of `subjectId`, and resolves when they have ended. */
  async cancel(chainId: string, subjectId?: string): Promise<void> {
    const jobs = this.#listJobs(chainId).filter(
      ({ state }) => subjectId === undefined || state.subjectId === subjectId,
    );
    for (const job of jobs) job.cancel();
    await Promise.allSettled(jobs.map(({ done }) => done));
  }

  #listJobs(chainId: string): ReviewJob[] {
    return this.jobs
      .list<ReviewJobState, ReviewResult>("review")
      .filter(({ state, status }) => state.chainId === chainId && status !== "ended");
  }

  /** Emits a `chain` event at the job's start and end, because the chain's `reviewing` field lists the job. */
  #startJob(
    { chain, cardId }: PageSource,
    options: Pick<JobOptions, "parent" | "onSpend">,
    work: (job: JobContext) => Promise<ReviewResult>,
  ): ReviewJob {
    const state = { chainId: chain.id, subjectId: cardId ?? chain.id };
    return this.jobs.start({ ...options, type: "review", workflowId: chain.workflowId, state }, async (job) => {
      this.chainEvents.emitChanged(chain);
      try {
        return await work(job);
      } finally {
        job.release();
        this.chainEvents.emitChanged(chain);
      }
    });
  }

  async #captureAndReview(
    source: PageSource,
    settings: Settings,
    context: JobContext,
    { fresh = false, isFollowUpReview = false } = {},
  ): Promise<ReviewResult> {
    const [page, capture] = await Promise.all([
      loadPage(this.media.assets, source.page, source.path),
      this.captures.getCapture(source, context),
    ]);
    this.media.audits.scheduleAudit(page, "visible");
    // Nobody waits for a follow-up review. A step that needs it sooner makes the call itself, and this job reuses that.
    if (isFollowUpReview) await this.media.audits.waitForAudit(page, context.signal);
    return this.#resolveReview(source, { page, capture, settings }, context, { fresh });
  }

  /** Waits for an equal call that is in flight, or else reuses a stored review, or else calls the model. */
  async #resolveReview(
    source: PageSource,
    subject: CritiqueSubject,
    context: JobContext,
    { fresh = false } = {},
  ): Promise<ReviewResult> {
    const { page, capture } = subject;
    const request = buildCritiqueRequest(subject);
    const key = createReviewKey(source, capture, request);
    // The built-in review is never reused: it is free, and depends on findings that are not part of `key`.
    if (request.model === BUILTIN_AUDIT) {
      reportStage(context, "critiquing");
      const audit = await this.media.audits.getAudit(page, context.signal);
      const result = { review: createAuditReview(audit, capture), call: null };
      this.cache.saveIfChanged(key, result);
      return result;
    }

    const lockKey = `critique ${key.chainId} ${key.promptHash} ${key.screenshotHash}`;
    const activeJob = this.jobs.findByLock(lockKey);
    if (activeJob) {
      reportStage(context, "critiquing");
      await raceWithSignal(activeJob.done, context.signal).catch((error: unknown) => {
        // If only the other request was cancelled, this request makes the call itself.
        if (context.signal.aborted || toErrorInfo(error).code !== "cancelled") throw error;
      });
      return this.#resolveReview(source, subject, context);
    }

    const storedResult = fresh ? undefined : this.cache.findReusable(key, source, capture);
    if (storedResult) {
      this.cache.saveIfChanged(key, storedResult);
      return storedResult;
    }

    // Journal rows are stored under this string, so its format must not change.
    const journalScope = `chain ${key.chainId} review ${key.page} ${key.promptHash}`;
    const { workflowId } = source.chain;
    return this.jobs.start<undefined, ReviewResult>(
      { type: "critique", workflowId, lockKey, parent: context },
      async (job) => {
        // The call is journaled because `save` can fail after the call was paid for.
        const result = await job.runTask({ journalScope }, (task) =>
          requestCritique(subject, this.cache.findReviewedRequest(source), this.media, task),
        );
        this.cache.save(key, result, () => job.clearJournal(journalScope));
        return result;
      },
    ).done;
  }
}
