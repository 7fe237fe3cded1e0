import { AppError } from "../../../src/core/errors";
import type { JobContext } from "../../jobs/types";
import { raceWithSignal } from "../../render/timeout";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { ChainSlot, ChainStore, StoredChain } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { CacheAddress } from "../../storage/repositories/results";
import { resolvePagePath } from "../pages/page-path";
import type { CaptureProvider } from "../review/capture-provider";
import type { ChainAssigner, ChainInput } from "./chain-assigner";
import type { ChainJobFactory } from "./chain-job-factory";
import type { ActiveChainJob, ChainJobs } from "./chain-jobs";
import { getChainOutput, type SourceLoader } from "./iteration-source";

export interface NodeOutput {
  chainId: string;
  page: string;
  flags: string[];
}

/** `path` is the node's parameter. If it is empty, the chain starts on the entry page. */
export type StepInput = Omit<ChainInput, "originalPath"> & { path: string };

interface StepOptions {
  rounds: number;
  targetScore?: number;
  /** Whether the step bypasses the cache, in which case an unpinned chain is replaced. */
  fresh: boolean;
  /** Whether to review the new card. Auto ignores it, because Auto reviews its own cards. */
  shouldReview: boolean;
}

/** Implements the Iterate node for runs, estimates and previews. */
export class IterateNodeService {
  constructor(
    private readonly assigner: ChainAssigner,
    private readonly jobFactory: ChainJobFactory,
    private readonly chainJobs: ChainJobs,
    private readonly captures: CaptureProvider,
    private readonly sources: SourceLoader,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly assets: AssetStore,
  ) {}

  /** Executes the node's step for one item. Its iteration or Auto is a child job of `parent`. */
  async runStep(input: StepInput, options: StepOptions, parent: JobContext): Promise<NodeOutput> {
    const originalPath = await resolvePagePath(this.assets, input.original, input.path);
    // If the designer is iterating on the chain, the step waits and then outputs the new card.
    for (let job = this.#findJob(input.slot); job; job = this.#findJob(input.slot))
      await raceWithSignal(Promise.allSettled([job.done]), parent.signal);
    const chain = this.assigner.assignForRun({ ...input, originalPath }, options.fresh);
    if (!chain.pinned && !chain.isStepComplete) {
      await this.#runRemainingRounds(chain, options, parent);
      this.chains.update(chain.id, { isStepComplete: true });
    }
    return this.#getOutput(this.chains.get(chain.id), input.key);
  }

  /** Returns the output that the step would give without any work, if there is one. */
  peekOutput(slot: ChainSlot, key: string): NodeOutput | undefined {
    const chain = this.assigner.findReusableChain(slot, key);
    return chain && (chain.pinned || chain.isStepComplete) ? this.#getOutput(chain, key) : undefined;
  }

  /** Moves every chain of `previous.item` to `slot.item`, and replaces `previous.key` with `key`. */
  moveChains(slot: ChainSlot, key: string, previous: CacheAddress): void {
    for (const chain of this.chains.listByItem({ ...slot, item: previous.item })) {
      if (chain.key === previous.key) this.chains.update(chain.id, { key });
    }
    if (previous.item !== slot.item) this.chains.renameItem(slot, previous.item);
  }

  /** Assigns a chain and renders its Original, without any model call. */
  async previewStep(input: StepInput, signal: AbortSignal): Promise<void> {
    const originalPath = await resolvePagePath(this.assets, input.original, input.path).catch((error: unknown) => {
      // The chain gets the invalid path too, so that its first card is refused instead of made on the earlier page.
      if (input.path && !signal.aborted) this.assigner.assignForPreview({ ...input, originalPath: input.path });
      throw error;
    });
    signal.throwIfAborted();
    const source = this.sources.loadRoot(this.assigner.assignForPreview({ ...input, originalPath }).id);
    return raceWithSignal(this.captures.prefetchOriginal(source), signal);
  }

  #findJob(slot: ChainSlot): ActiveChainJob | undefined {
    const chain = this.assigner.getCurrentChain(slot);
    return chain && this.chainJobs.findByChain(chain.id);
  }

  /** The rounds that an interrupted run completed are not repeated. */
  async #runRemainingRounds(
    chain: StoredChain,
    { rounds, targetScore, shouldReview }: StepOptions,
    parent: JobContext,
  ): Promise<void> {
    const remainingRounds = rounds - this.#countCompletedRounds(chain);
    if (remainingRounds <= 0) return;
    const source = this.sources.loadLatest(chain.id);
    const job =
      rounds > 1 || targetScore !== undefined
        ? this.jobFactory.startAuto(source, { settings: {}, rounds: remainingRounds, targetScore }, parent)
        : this.jobFactory.startIteration(source, { settings: {}, takes: [{}], review: shouldReview }, { parent });
    await job.done;
  }

  /** Counts the active cards and the takes that lost against them. An undone or unjudged card is not a round. */
  #countCompletedRounds({ id: chainId }: StoredChain): number {
    const activeIds = this.iterations.getActiveBranch(chainId).map(({ id }) => id);
    const lostTakeIds = [null, ...activeIds]
      .flatMap((parentId) => this.iterations.listTakeIds(chainId, parentId))
      .filter((id) => this.iterations.getCard(id).verdict?.won === false);
    return new Set([...activeIds, ...lostTakeIds]).size;
  }

  #getOutput(chain: StoredChain, key: string): NodeOutput {
    const output = getChainOutput(this.iterations, chain);
    if (!output)
      throw new AppError("invalid", `Chain "${chain.id}" has no page yet. Choose Start over, and run it again.`);
    const hasInputChanged = chain.latestInputPage !== chain.original || (chain.key !== null && chain.key !== key);
    const flags = [
      ...(output.cardId ? this.iterations.getCard(output.cardId).artifacts.warnings : []),
      !output.cardId && `The supplied page is passed on unchanged. ${chain.autoOutcome ?? ""}`.trim(),
      chain.pinned &&
        hasInputChanged &&
        "The node's input or settings have changed, but this chain was iterated by hand, so it is kept. Choose Start over to use them.",
    ].filter((flag) => flag !== false);
    return { chainId: chain.id, page: output.page, flags };
  }
}
