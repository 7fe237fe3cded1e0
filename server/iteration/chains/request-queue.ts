import { isDeepStrictEqual } from "node:util";
import { AppError } from "../../../src/core/errors";
import type { ChainJob } from "../../../src/core/iteration/chain";
import { createId } from "../../storage/ids";
import type { ChainStore } from "../../storage/repositories/chains";
import type { ChainEvents, ChainRef } from "./chain-events";
import type { ChainJobFactory, IterationRequest } from "./chain-job-factory";
import { type ActiveChainJob, type ChainJobs, createCheckpoint, toChainFailure } from "./chain-jobs";
import type { SourceLoader } from "./iteration-source";

const MAX_QUEUED_REQUESTS = 8;

/** An iteration that is running or waiting. `done` resolves when the card `id` is stored. */
export interface PendingIteration {
  id: string;
  chain: ChainRef;
  done: Promise<unknown>;
}

interface QueuedIteration extends PendingIteration {
  parentId: string;
  request: IterationRequest;
}

/** Holds iterate requests that name a card which is still being made, and starts each when that card is stored. */
export class RequestQueue {
  readonly #queuedIterations = new Map<string, QueuedIteration>();

  constructor(
    private readonly chainJobs: ChainJobs,
    private readonly jobFactory: ChainJobFactory,
    private readonly sources: SourceLoader,
    private readonly chains: ChainStore,
    private readonly chainEvents: ChainEvents,
  ) {}

  find(id: string): PendingIteration | undefined {
    return this.#queuedIterations.get(id);
  }

  /** Returns the running job that has the id `id`, or that the queued request `id` waits for. */
  findRunningJob(id: string): ActiveChainJob | undefined {
    const chain = this.#queuedIterations.get(id)?.chain;
    const job = chain ? this.chainJobs.findByChain(chain.id) : this.chainJobs.findById(id);
    return job?.status === "ended" ? undefined : job;
  }

  /** Returns undefined if `parentId` is neither a running job nor a queued request. */
  enqueue(parentId: string, request: IterationRequest): PendingIteration | undefined {
    const job = this.findRunningJob(parentId);
    if (!job) return undefined;
    const sibling = [...this.#queuedIterations.values()].find((iteration) => iteration.parentId === parentId);
    if (sibling && isDeepStrictEqual(sibling.request, request)) return sibling;
    const { chain, progress, source } = job.state;
    assertCanQueue(job, sibling?.id);
    // This refuses an unknown model or image now, while the designer still has the request.
    this.jobFactory.resolveTakes({ ...source, page: source.page ?? parentId }, request);

    const id = createId();
    const { queued } = progress;
    job.saveCheckpoint(
      createCheckpoint({ ...job.state, progress: { ...progress, queued: [...queued, { id, request }] } }),
    );
    queued.push({ id, request });
    const done = (this.#queuedIterations.get(parentId) ?? job).done
      .then(
        () => this.#startIteration(iteration, queued),
        (error: unknown) => this.#rejectIteration(iteration, toChainFailure(error).message),
      )
      .finally(() => this.#queuedIterations.delete(id));
    done.catch(() => {});
    const iteration: QueuedIteration = { id, chain, done, parentId, request };
    this.#queuedIterations.set(id, iteration);
    this.chainEvents.emitChanged(chain);
    return iteration;
  }

  /** Starts the job in the tick in which its parent ended, so that no other request can take the chain's lock first. */
  #startIteration(iteration: QueuedIteration, queued: ChainJob["queued"]): Promise<unknown> {
    const { id, chain, parentId, request } = iteration;
    // The job empties the list if it was stopped after storing its card.
    if (queued[0]?.id !== id) return this.#rejectIteration(iteration, "Stopped.");
    queued.shift();
    try {
      const source = this.sources.loadCard(parentId, request.path);
      return this.jobFactory.startIteration(source, request, { id, queued }).done;
    } catch (error) {
      const failure = { ...toChainFailure(error), from: parentId, retry: request };
      this.chains.updateOrBuffer(chain.id, { failure: { ...failure, queued: queued.map((entry) => entry.request) } });
      this.chainEvents.emitChanged(chain);
      this.chainJobs.reportError(chain, id, { code: failure.code, message: failure.message });
      throw error;
    }
  }

  #rejectIteration({ id, chain, parentId }: QueuedIteration, reason: string): never {
    const message = `The request was not started, because the job "${parentId}" that it waited for did not finish. It is kept with the chain's failure. ${reason}`;
    this.chainJobs.reportError(chain, id, { code: "cancelled", message });
    throw new AppError("cancelled", message, { chain_id: chain.id, workflow_id: chain.workflowId });
  }
}

function assertCanQueue({ id, state: { progress, hasCard } }: ActiveChainJob, siblingId: string | undefined): void {
  const reason = progress.auto
    ? "is Auto, whose last card is not known yet"
    : progress.takes.length > 1 && !hasCard
      ? "has several takes, so its card is not known yet"
      : siblingId
        ? `is already followed by the request "${siblingId}". Name that id to continue after it`
        : progress.queued.length >= MAX_QUEUED_REQUESTS && `already has ${MAX_QUEUED_REQUESTS} requests waiting`;
  if (reason) throw new AppError("busy", `The running job "${id}" ${reason}. Wait for it to finish, or stop it first.`);
}
