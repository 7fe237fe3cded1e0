import { z } from "zod";
import { AppError, type ErrorInfo } from "../../../src/core/errors";
import {
  type ChainFailure,
  type ChainJob,
  chainFailureSchema,
  STAGE_NAMES,
  type Stage,
} from "../../../src/core/iteration/chain";
import type { CallRecord } from "../../../src/core/iteration/record";
import { addSpend, type Spend } from "../../../src/core/models";
import type { Job } from "../../jobs/job";
import type { JobManager } from "../../jobs/job-manager";
import type { Progress } from "../../jobs/progress";
import type { JobContext } from "../../jobs/types";
import { createId } from "../../storage/ids";
import { normalizeError } from "../../storage/normalize-error";
import type { ChainStore } from "../../storage/repositories/chains";
import type { ChainEvents, ChainRef } from "./chain-events";
import type { IterationSource } from "./iteration-source";

const CHAIN_JOB_TYPES = ["iteration", "edit", "auto", "all-pages"] as const;

const INTERRUPTION_ERROR: ErrorInfo = {
  code: "cancelled",
  message: "Burnish was closed during this step. Try again: calls that had finished are not paid for twice.",
};

const STOP_ERROR: ErrorInfo = { code: "cancelled", message: "Stopped." };

/** The failure to store if the job is interrupted. It is null if nothing would remain to be done. */
const checkpointSchema = z.object({ chainId: z.string(), failure: chainFailureSchema }).nullable();

/** How a job is linked to other work. */
export interface ChainJobLinks {
  /** The run step that the job belongs to, if a run started it. */
  parent?: JobContext;
  /** For a request that was queued: the id that it was given, and the requests that wait for it in turn. */
  id?: string;
  queued?: ChainJob["queued"];
}

interface ChainJobRequest extends ChainJobLinks {
  type: (typeof CHAIN_JOB_TYPES)[number];
  source: IterationSource;
  /** The request's parameters. A request with the same `source` and `params` joins the running job. */
  params: unknown;
  /** The code model of each take. */
  codeModels: string[];
  /** The name of the agent that sent the request. */
  agent?: string;
  /** Set for Auto only. */
  rounds?: number;
  /** Returns the request that resumes the job if it fails at `progress`. */
  getRetry?(progress: ChainJob): Pick<ChainFailure, "retry" | "retryAuto">;
}

interface ChainJobState extends Pick<ChainJobRequest, "getRetry" | "source"> {
  chain: ChainRef;
  /** Whether the card with the job's id is stored. */
  hasCard: boolean;
  /** The value that the API returns as the chain's `job`. */
  progress: ChainJob;
}

export interface ChainJobResult {
  iterationId?: string;
  /** The errors of the takes or pages that failed, if the job still made a card. `from` defaults to the job's. */
  partialFailure?: Omit<ChainFailure, "from"> & { from?: string };
}

export type ActiveChainJob = Job<ChainJobState, ChainJobResult>;

export function toChainFailure(error: unknown): Omit<ChainFailure, "from"> {
  const calls = error instanceof AppError ? (error.details.calls as CallRecord[] | undefined) : undefined;
  return { ...normalizeError(error), calls: calls ?? [] };
}

export function createCheckpoint(state: ChainJobState): z.input<typeof checkpointSchema> {
  const remainingWork = getRemainingWork(state);
  return remainingWork && { chainId: state.chain.id, failure: { ...INTERRUPTION_ERROR, calls: [], ...remainingWork } };
}

/** Returns the requests that would be lost if the job ended now. Its own is not among them once it has its card. */
function getRemainingWork(state: ChainJobState): Pick<ChainFailure, "from" | "retry" | "retryAuto" | "queued"> | null {
  const { progress, hasCard, getRetry } = state;
  const requests = progress.queued.map(({ request }) => request);
  if (!hasCard)
    return { from: progress.from, ...getRetry?.(progress), ...(requests.length > 0 && { queued: requests }) };
  const [retry, ...queued] = requests;
  return retry ? { from: progress.id, retry, queued } : null;
}

/** Adds `callSpend` to the chain's total immediately, so that it is counted even if its job then fails. */
export function addChainSpend(chains: ChainStore, chainId: string, callSpend: Spend): void {
  chains.updateOrBuffer(chainId, { spend: addSpend(chains.get(chainId).spend, callSpend) });
}

/** Runs the jobs that create cards, one at a time on each chain, and maps their state to the chain and its events. */
export class ChainJobs {
  /** By job id, for a client that received the id and then requests the job's iteration. */
  readonly #errors = new Map<string, ErrorInfo>();

  constructor(
    private readonly jobs: JobManager,
    private readonly chains: ChainStore,
    private readonly chainEvents: ChainEvents,
  ) {
    jobs.onInterrupted([...CHAIN_JOB_TYPES], ({ checkpoint }) => {
      const interruption = checkpointSchema.safeParse(checkpoint).data;
      if (interruption) chains.updateOrBuffer(interruption.chainId, { failure: interruption.failure });
    });
  }

  /** An identical request returns the running job, so that a double click creates one card. */
  start(request: ChainJobRequest, work: (job: ActiveChainJob) => Promise<ChainJobResult>): ActiveChainJob {
    const { type, source, params, parent, getRetry } = request;
    const { chain } = source;
    const progress = createInitialProgress(request);
    const state = { chain, source, progress, getRetry, hasCard: false };
    return this.jobs.start<ChainJobState, ChainJobResult>(
      {
        type,
        id: progress.id,
        workflowId: chain.workflowId,
        lockKey: getLockKey(chain.id),
        signature: JSON.stringify([source.cardId, params]),
        createBusyError: (jobId) => createBusyError(chain.id, jobId),
        parent,
        agent: request.agent,
        state,
        checkpoint: createCheckpoint(state),
        onSpend: (callSpend) => addChainSpend(this.chains, chain.id, callSpend),
        onProgress: (update) => this.#handleProgress(state, update, parent),
        onPause: (limit) => {
          const cappedProgress = progress.auto ?? progress.allPages;
          if (cappedProgress) cappedProgress.pausedAtCap = limit;
          this.chainEvents.emitChanged(chain);
        },
      },
      (job) => this.#runJob(job, work),
    );
  }

  findByChain(chainId: string): ActiveChainJob | undefined {
    return this.jobs.findByLock(getLockKey(chainId));
  }

  findById(jobId: string): ActiveChainJob | undefined {
    return this.jobs.list<ChainJobState, ChainJobResult>(...CHAIN_JOB_TYPES).find(({ id }) => id === jobId);
  }

  getError(jobId: string): ErrorInfo | undefined {
    return this.#errors.get(jobId);
  }

  /** Announces that the job or queued request `jobId` has failed, and keeps `error` for `getError`. */
  reportError(chain: ChainRef, jobId: string, error: ErrorInfo): void {
    this.#errors.set(jobId, error);
    this.chainEvents.emitJobEnded(chain, { jobId, error });
  }

  /** Throws a `busy` error if the chain has a running job. */
  assertIdle(chainId: string): void {
    const job = this.findByChain(chainId);
    if (job) throw createBusyError(chainId, job.id);
  }

  /** Cancels the chain's job, and resolves when it has ended. */
  async cancel(chainId: string): Promise<void> {
    const job = this.findByChain(chainId);
    job?.cancel();
    await job?.done.catch(() => {});
  }

  async #runJob(job: ActiveChainJob, work: (job: ActiveChainJob) => Promise<ChainJobResult>): Promise<ChainJobResult> {
    const { chain, progress } = job.state;
    let result: ChainJobResult;
    try {
      this.chains.update(chain.id, { failure: null, autoOutcome: null });
      this.chainEvents.emitChanged(chain);
      result = await work(job);
    } catch (cause) {
      const { calls, ...error } = toChainFailure(
        job.signal.aborted ? new AppError(STOP_ERROR.code, STOP_ERROR.message) : cause,
      );
      // The code is also `cancelled` if the review that the job waited for was stopped.
      const isSilent = error.code === "cancelled" && progress.queued.length === 0;
      this.#endJob(job, isSilent ? null : { ...error, calls, from: progress.from, ...getRemainingWork(job.state) });
      this.reportError(chain, job.id, error);
      throw new AppError(error.code, error.message, { chain_id: chain.id, workflow_id: chain.workflowId, calls });
    }
    const { iterationId, partialFailure } = result;
    if (job.signal.aborted && progress.queued.length > 0) {
      this.#endJob(job, { ...STOP_ERROR, calls: [], from: job.id, ...getRemainingWork(job.state) });
      progress.queued.length = 0;
    } else {
      this.#endJob(job, partialFailure ? { from: progress.from, ...partialFailure } : null);
    }
    this.chainEvents.emitJobEnded(chain, { jobId: job.id, iterationId });
    return result;
  }

  #endJob(job: ActiveChainJob, failure: ChainFailure | null): void {
    const { chain } = job.state;
    this.chains.updateOrBuffer(chain.id, { failure });
    job.release();
    this.chainEvents.emitChanged(chain);
  }

  #handleProgress({ chain, progress }: ChainJobState, update: Progress, parent?: JobContext): void {
    const { index = 0, stage, text, firstScreen } = update;
    const take = progress.takes[index];
    if (!take) return;
    if (stage) {
      // `reportStage` is the only source of stages in a chain job.
      take.stage = stage as Stage;
      // Any other stage belongs to a repair or to the next round, so the page in `firstScreen` is not the result.
      if (take.stage !== "checking") take.firstScreen = undefined;
      parent?.reportProgress({ stage: STAGE_NAMES[take.stage] });
    }
    if (firstScreen) take.firstScreen = firstScreen;
    this.chainEvents.emitProgress(chain, { take: index, stage: take.stage, text, firstScreen: take.firstScreen });
  }
}

function createInitialProgress({ type, id, source, codeModels, rounds, queued = [] }: ChainJobRequest): ChainJob {
  const stage = source.page === null ? "coding" : source.capture ? "critiquing" : "rendering";
  return {
    id: id ?? createId(),
    from: source.cardId,
    takes: codeModels.map((model) => ({ model, stage })),
    auto: rounds === undefined ? undefined : { round: 1, rounds },
    path: source.path,
    allPages: type === "all-pages" ? { pages: [] } : undefined,
    queued,
    startedAt: Date.now(),
  };
}

function getLockKey(chainId: string): string {
  return `chain ${chainId}`;
}

function createBusyError(chainId: string, jobId: string): AppError {
  const message = `Chain "${chainId}" already has a running job ("${jobId}"). Wait for it to finish, or stop it first.`;
  return new AppError("busy", message);
}
