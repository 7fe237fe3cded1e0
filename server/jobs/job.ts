import { setMaxListeners } from "node:events";
import { AppError } from "../../src/core/errors";
import { type Cap, costToSpend, type Spend } from "../../src/core/models";
import type { ModelClient, Models } from "../models/types";
import { createId } from "../storage/ids";
import type { JobRecord } from "../storage/repositories/jobs";
import { Budget, type CapSetting } from "./budget";
import type { Journal } from "./journal";
import { interceptCalls, withUsageTracking } from "./metering";
import { type Progress, ProgressBatcher } from "./progress";
import {
  JOB_TYPES,
  type JobContext,
  type JobOptions,
  type JobStatus,
  type TaskContext,
  type TaskOptions,
} from "./types";

/** The parts of the `JobManager` that a job uses. */
interface JobHost {
  models: Pick<Models, "generateText" | "generateImage" | "estimateMaxCost">;
  capSetting: CapSetting;
  agentClient: ModelClient;
  journal: Journal;
  updateRecord(changes: Pick<JobRecord, "status" | "checkpoint">): void;
  onRelease(): void;
}

/** One cancellable unit of work. Only `JobManager.start` creates one. */
export class Job<State = unknown, Result = unknown> implements JobContext {
  readonly id: string;
  readonly state: State;
  readonly signal: AbortSignal;
  /** Metered and held to the cap. `runTask` adds the journal. */
  readonly client: ModelClient;
  /** Settles with the work's outcome, after the lock is released. A rejection need not be handled. */
  done!: Promise<Result>;
  /** Whether the server's shutdown aborted the job. */
  isInterrupted = false;
  #status: JobStatus;
  readonly #abortController = new AbortController();
  readonly #progressBatcher: ProgressBatcher | undefined;
  readonly #budget: Budget | undefined;
  readonly #stopListeners: (() => void)[] = [];
  /** By a call's signal: a function that aborts the signal if the call's task is outdated. */
  readonly #outdatedChecks = new WeakMap<AbortSignal, () => void>();
  #callsInFlightCount = 0;
  #isAtCap = false;
  #hasReachedCap = false;

  constructor(
    readonly options: JobOptions<State>,
    private readonly host: JobHost,
  ) {
    const { id, type, state, parent, isSuspended, onSpend, onProgress } = options;
    this.id = id ?? createId();
    this.state = state as State;
    this.#status = isSuspended ? "suspended" : "running";
    this.signal = this.#abortController.signal;
    if (parent) this.signal = AbortSignal.any([parent.signal, this.signal]);
    setMaxListeners(0, this.signal);
    this.#progressBatcher = onProgress && new ProgressBatcher(onProgress);
    const sharedClient = parent?.client ?? (options.agent ? host.agentClient : undefined);
    if (JOB_TYPES[type].isCapped && !sharedClient) this.#budget = this.#createBudget();
    this.client = withSpendListener(sharedClient ?? this.#budget?.client ?? host.models, onSpend);
  }

  get status(): JobStatus {
    return this.#status;
  }

  readonly reportProgress = (progress: Progress): void => {
    if (this.#progressBatcher) this.#progressBatcher.reportProgress(progress);
    else this.options.parent?.reportProgress(progress);
  };

  /**
   * Runs `work` with a client that is also journaled. If `work` fails with an error that its replies would cause
   * again, the scope is cleared. After a success, call `clearJournal` in the transaction that stores the result.
   */
  async runTask<Value>(options: TaskOptions, work: (task: TaskContext) => Promise<Value>): Promise<Value> {
    const { journalScope, isOutdated, onProgress, onSpend } = options;
    const { journal } = this.host;
    const { signal, client } = isOutdated ? this.#withOutdatedCheck(isOutdated) : this;
    const meteredClient = withSpendListener(client, onSpend);
    const taskBatcher = onProgress && new ProgressBatcher(onProgress);
    try {
      return await work({
        signal,
        client: journalScope ? journal.wrapClient(meteredClient, journalScope, this.options.workflowId) : meteredClient,
        reportProgress: taskBatcher ? (progress): void => taskBatcher.reportProgress(progress) : this.reportProgress,
        hasJournaledReply: (request) => journalScope !== undefined && journal.hasReply(journalScope, request),
        discardReplies: (texts) => journalScope && journal.discardReplies(journalScope, texts),
      });
    } catch (error) {
      if (journalScope && !signal.aborted && error instanceof AppError)
        journal.clearIfNotResumable(journalScope, error);
      throw error;
    } finally {
      taskBatcher?.flush();
    }
  }

  clearJournal(journalScope: string): void {
    this.host.journal.clearScope(journalScope);
  }

  /** Replaces the value that the interruption handler receives. Throws if it cannot be stored. */
  saveCheckpoint(checkpoint: unknown): void {
    this.host.updateRecord({ status: "running", checkpoint });
  }

  /** Marks the job as waiting for a choice. After a restart, `findSuspended` returns it with `checkpoint`. */
  suspend(checkpoint: unknown): void {
    if (this.#status === "running") this.#setStatus("suspended", checkpoint);
  }

  resume(): void {
    this.#setStatus("running");
    this.#schedulePauseCheck();
  }

  /** Increases the call and dollar limits by the configured cap, if calls are waiting at the cap. */
  raiseSpendLimit(): void {
    if (!this.#isAtCap) return;
    this.#budget?.raiseSpendLimit();
    this.resume();
  }

  /** Aborts `signal`. The job holds its lock until its work returns or `release` is called. */
  cancel(): void {
    this.#abortController.abort();
  }

  /** Ends the job before its work returns: frees the lock and deletes the row. Call it after storing the outcome. */
  release(): void {
    if (this.#status === "ended") return;
    this.#progressBatcher?.flush();
    this.host.onRelease();
    this.#status = "ended";
    this.#notifyStopListeners();
  }

  /** Resolves when the job is paused, suspended or ended. */
  async waitWhileRunning(): Promise<void> {
    if (this.#status === "running") await new Promise<void>((resolve) => this.#stopListeners.push(resolve));
  }

  #createBudget(): Budget {
    const { models, capSetting } = this.host;
    const countingClient = interceptCalls(models, async (sendCall, options) => {
      this.signal.throwIfAborted();
      if (this.#hasReachedCap) this.#outdatedChecks.get(options.signal)?.();
      options.signal.throwIfAborted();
      this.#callsInFlightCount += 1;
      return sendCall(options).finally(() => {
        this.#callsInFlightCount -= 1;
        this.#schedulePauseCheck();
      });
    });
    return new Budget({ ...models, ...countingClient }, capSetting, { onPause: (limit) => this.#handlePause(limit) });
  }

  #withOutdatedCheck(isOutdated: () => boolean): Pick<JobContext, "signal" | "client"> {
    const taskController = new AbortController();
    const signal = AbortSignal.any([this.signal, taskController.signal]);
    setMaxListeners(0, signal);
    const client = interceptCalls(this.client, (sendCall, options) => {
      const callSignal = AbortSignal.any([options.signal, taskController.signal]);
      this.#outdatedChecks.set(callSignal, () => isOutdated() && taskController.abort());
      return sendCall({ ...options, signal: callSignal });
    });
    return { signal, client };
  }

  #handlePause(limit: Cap | undefined): void {
    if (this.signal.aborted) return;
    this.#hasReachedCap = true;
    this.#isAtCap = limit !== undefined;
    this.options.onPause?.(limit);
    // Raising the cap in Settings admits the waiting calls, which resumes the job.
    if (!limit && this.#status === "paused") this.#setStatus("running");
    this.#schedulePauseCheck();
  }

  /** The check is deferred, because the end of one call can start the next call in a later microtask. */
  #schedulePauseCheck(): void {
    if (!this.#isAtCap) return;
    setImmediate(() => {
      if (this.#isAtCap && this.#callsInFlightCount === 0) this.#setStatus("paused");
    });
  }

  #setStatus(status: Exclude<JobStatus, "ended">, checkpoint: unknown = null): void {
    const previousStatus = this.#status;
    if (status === previousStatus || previousStatus === "ended" || this.signal.aborted) return;
    this.#status = status;
    try {
      if (status === "suspended") this.host.updateRecord({ status, checkpoint });
      else if (previousStatus === "suspended") this.saveCheckpoint(null);
    } catch {
      // On a full disk the job continues in memory, and the row keeps its previous status.
    }
    this.options.onStatusChange?.(status);
    if (status !== "running") this.#notifyStopListeners();
  }

  #notifyStopListeners(): void {
    for (const listener of this.#stopListeners.splice(0)) listener();
  }
}

function withSpendListener(client: ModelClient, onSpend: ((callSpend: Spend) => void) | undefined): ModelClient {
  return onSpend ? withUsageTracking(client, ({ cost }) => onSpend(costToSpend(cost))) : client;
}
