import type { EditRequest } from "../../src/core/api/endpoints/iterations";
import { AppError } from "../../src/core/errors";
import type { AllPagesEstimate } from "../../src/core/iteration/pages";
import type { Review } from "../../src/core/iteration/record";
import type { SettingsEdits } from "../../src/core/iteration/settings";
import type { AssetStore } from "../storage/assets/asset-store";
import type { AllPagesRunner } from "./all-pages/all-pages-runner";
import type { AutoPlan } from "./auto/auto-runner";
import type { ChainRef } from "./chains/chain-events";
import type { ChainJobFactory, IterationRequest } from "./chains/chain-job-factory";
import type { ActiveChainJob, ChainJobs } from "./chains/chain-jobs";
import { hasPage, type SourceLoader, type SourceRef } from "./chains/iteration-source";
import type { NodeSynchronizer } from "./chains/node-synchronizer";
import type { PendingIteration, RequestQueue } from "./chains/request-queue";
import type { SettingsResolver } from "./chains/settings-resolver";
import { resolvePagePath } from "./pages/page-path";
import type { Reviewer } from "./review/reviewer";

/** Starts and cancels the jobs that the API requests on a chain. */
export class IterationController {
  constructor(
    private readonly jobFactory: ChainJobFactory,
    private readonly chainJobs: ChainJobs,
    private readonly reviewer: Reviewer,
    private readonly sources: SourceLoader,
    private readonly settingsResolver: SettingsResolver,
    private readonly synchronizer: NodeSynchronizer,
    private readonly requestQueue: RequestQueue,
    private readonly allPagesRunner: AllPagesRunner,
    private readonly assets: AssetStore,
  ) {}

  /** Applies δ to `ref`. The cards that followed it are deactivated only after δ has succeeded. */
  async startIteration(ref: SourceRef, request: IterationRequest): Promise<PendingIteration> {
    const queuedIteration = "card" in ref ? await this.#enqueueIteration(ref.card, request) : undefined;
    if (queuedIteration) return queuedIteration;
    const source = await this.sources.loadAtPath(await this.#synchronizeSource(ref), request.path);
    const job = this.jobFactory.startIteration(source, request);
    const done = waitUnlessPaused(job);
    done.catch(() => {});
    return { id: job.id, chain: source.chain, done };
  }

  estimateAllPages(cardId: string, codeModel?: string): Promise<AllPagesEstimate> {
    return this.allPagesRunner.estimate(this.sources.loadCard(cardId), codeModel);
  }

  /** Starts Auto from the last active card, or from the chain's start. */
  async startAuto(chainId: string, plan: AutoPlan): Promise<ActiveChainJob> {
    const startsAtRoot = this.sources.loadLatest(chainId).cardId === null;
    const targetChainId = startsAtRoot ? await this.synchronizer.synchronizeChain(chainId) : chainId;
    const source = await this.sources.loadAtPath(this.sources.getLatestRef(targetChainId), plan.path);
    return this.jobFactory.startAuto(source, plan);
  }

  /** Stores the edited files as the next card, which passes the request's `settings` on to its children. */
  async startManualEdit(ref: SourceRef, request: EditRequest): Promise<PendingIteration> {
    const { path, files = {} } = request;
    const synchronizedRef = await this.#synchronizeSource(ref);
    // The edit can create the page that it is on.
    const isPathEdited = path !== undefined && Object.hasOwn(files, path);
    const source = isPathEdited
      ? this.sources.load(synchronizedRef, path)
      : await this.sources.loadAtPath(synchronizedRef, path);
    const { id, done } = await this.jobFactory.startManualEdit(source, request);
    return { id, chain: source.chain, done };
  }

  async startReview(
    ref: SourceRef,
    edits: SettingsEdits,
    { fresh, path }: { fresh: boolean; path?: string },
  ): Promise<{ id: string; chain: ChainRef; done: Promise<{ review: Review }> }> {
    const source = await this.sources.loadAtPath(ref, path);
    const { chain } = source;
    if (!hasPage(source))
      throw new AppError("invalid", `Chain "${chain.id}" starts from a goal, so it has no Original to review.`);
    const { id, done } = this.reviewer.startReview(source, this.settingsResolver.resolveReview(source, edits), {
      fresh,
    });
    return { id, chain, done };
  }

  /** Cancels the review of one page, and so any job that waits for it. Returns the chain's id. */
  async cancelReview(ref: SourceRef): Promise<string> {
    const { chain, cardId } = this.sources.load(ref);
    await this.reviewer.cancel(chain.id, cardId ?? chain.id);
    return chain.id;
  }

  /** Cancels the chain's job and all of its reviews. */
  async cancel(chainId: string): Promise<void> {
    await Promise.all([this.chainJobs.cancel(chainId), this.reviewer.cancel(chainId)]);
  }

  /** Allows a job that is paused at the spending cap to spend the cap's amount again. */
  raiseSpendLimit(chainId: string): void {
    this.chainJobs.findByChain(chainId)?.raiseSpendLimit();
  }

  /** A card has its own settings. The start of a chain uses the saved settings of its node. */
  async #synchronizeSource(ref: SourceRef): Promise<SourceRef> {
    return "card" in ref ? ref : { chain: await this.synchronizer.synchronizeChain(ref.chain) };
  }

  /** Returns undefined if `parentId` is not being made any more, so that the request can start at once. */
  async #enqueueIteration(parentId: string, request: IterationRequest): Promise<PendingIteration | undefined> {
    const source = this.requestQueue.findRunningJob(parentId)?.state.source;
    const path = source && request.path && (await resolvePagePath(this.assets, source.page, request.path));
    const queuedIteration = this.requestQueue.enqueue(parentId, { ...request, path });
    const error = this.chainJobs.getError(parentId);
    if (!error) return queuedIteration;
    throw new AppError("conflict", `The job "${parentId}" made no card to continue from. ${error.message}`);
  }
}

/** Throws if the job pauses at the spending cap, because a client that waits could not let it continue. */
async function waitUnlessPaused(job: ActiveChainJob): Promise<unknown> {
  await job.waitWhileRunning();
  if (job.status !== "paused") return job.done;
  const { id: chain_id, workflowId: workflow_id } = job.state.chain;
  const message = `The job "${job.id}" has paused at the spending cap. Continue it with POST /chains/${chain_id}/continue, or stop it.`;
  throw new AppError("limit", message, { id: job.id, chain_id, workflow_id });
}
