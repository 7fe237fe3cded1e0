import { AppError } from "../../src/core/errors";
import type { Models } from "../models/types";
import type { Database } from "../storage/database";
import { createShutdownError } from "../storage/normalize-error";
import { type JobRecord, JobStore } from "../storage/repositories/jobs";
import { AgentBudget } from "./agent-budget";
import type { CapSetting } from "./budget";
import { Job } from "./job";
import { Journal } from "./journal";
import { BACKGROUND_JOB_TYPES, JOB_TYPES, type JobOptions, type JobType } from "./types";

type InterruptionHandler = (record: JobRecord) => void;

/** Starts, locks, cancels and recovers all long-running work: runs, iterations, edits, Auto, reviews and audits. */
export class JobManager {
  readonly agentBudget: AgentBudget;
  readonly #store: JobStore;
  readonly #journal: Journal;
  /** By id: the jobs whose work has not returned. A job that was released early is still included. */
  readonly #jobs = new Map<string, Job>();
  readonly #lockHolders = new Map<string, Job>();
  readonly #interruptionHandlers = new Map<string, InterruptionHandler>();
  /** The ended jobs whose rows could not be deleted because the disk was full. */
  readonly #undeletedIds = new Set<string>();
  #isClosed = false;

  constructor(
    db: Database,
    private readonly models: Pick<Models, "generateText" | "generateImage" | "estimateMaxCost">,
    private readonly capSetting: CapSetting,
  ) {
    this.#store = new JobStore(db);
    this.#journal = new Journal(db);
    this.agentBudget = new AgentBudget(db, models, capSetting);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /**
   * Calls `work` synchronously with a new job, or returns the lock's holder if it has the same `signature`. Throws a
   * `busy` error if another job holds the lock, and a storage error if the job's row cannot be written.
   */
  start<State, Result>(
    options: JobOptions<State>,
    work: (job: Job<State, Result>) => Promise<Result>,
  ): Job<State, Result> {
    if (this.#isClosed) throw createShutdownError();
    const { type, workflowId, lockKey, signature, checkpoint = null } = options;
    const activeJob = lockKey === undefined ? undefined : this.findByLock<State, Result>(lockKey);
    if (activeJob) {
      if (signature !== undefined && signature === activeJob.options.signature) return activeJob;
      const message = `Lock "${lockKey}" is held by job "${activeJob.id}". Wait for it to finish, or stop it first.`;
      throw options.createBusyError?.(activeJob.id) ?? new AppError("busy", message);
    }

    const job: Job<State, Result> = new Job(options, {
      models: this.models,
      capSetting: this.capSetting,
      agentClient: this.agentBudget.client,
      journal: this.#journal,
      updateRecord: (changes) => this.#store.update(job.id, changes),
      onRelease: () => this.#releaseJob(job),
    });
    if (JOB_TYPES[type].isPersistent && !options.isSuspended) {
      this.#recoverInterruptedJobs(lockKey ?? job.id);
      // The row is written first, because a process that is killed cannot write anything.
      this.#store.insert({ id: job.id, workflowId, type, lockKey: lockKey ?? job.id, status: "running", checkpoint });
    }
    this.#jobs.set(job.id, job);
    if (lockKey !== undefined) this.#lockHolders.set(lockKey, job);
    job.done = this.#execute(job, work);
    job.done.catch(() => {});
    return job;
  }

  /** The caller names the `State` and `Result` with which it starts the jobs of `lockKey`. */
  findByLock<State, Result = unknown>(lockKey: string): Job<State, Result> | undefined {
    return this.#lockHolders.get(lockKey) as Job<State, Result> | undefined;
  }

  /** Returns the jobs of `types` whose work has not returned, oldest first. */
  list<State, Result = unknown>(...types: JobType[]): Job<State, Result>[] {
    return [...this.#jobs.values()].filter((job) => types.includes(job.options.type)) as Job<State, Result>[];
  }

  /** Returns the suspended job that an earlier process left with `lockKey`. Continue it with `isSuspended`. */
  findSuspended(lockKey: string): JobRecord | undefined {
    return this.#store.list("suspended", lockKey).find(({ id }) => !this.#jobs.has(id) && !this.#undeletedIds.has(id));
  }

  /**
   * Calls `handler` for each job of `types` that did not store its end: now for those of earlier processes, and later
   * before a job with the same lock starts. `handler` records the interruption, and must be idempotent.
   */
  onInterrupted(types: JobType[], handler: InterruptionHandler): void {
    for (const type of types) this.#interruptionHandlers.set(type, handler);
    this.#recoverInterruptedJobs();
  }

  /** Whether no job can be writing assets. A suspended job has stored all of its results. */
  isIdle(): boolean {
    return [...this.#jobs.values()].every(
      (job) => job.status === "suspended" || !JOB_TYPES[job.options.type].writesAssets,
    );
  }

  /** Whether a job that the designer waits for is running. */
  hasForegroundWork(): boolean {
    return [...this.#jobs.values()].some(
      ({ status, options }) => status === "running" && !BACKGROUND_JOB_TYPES.includes(options.type),
    );
  }

  /** Aborts all jobs and waits for their work. Their rows stay, so the next process reports or resumes them. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const jobs = [...this.#jobs.values()];
    // A child job is cancelled through its parent's signal, and only the parent is reported as interrupted.
    for (const job of jobs.filter(({ options }) => !options.parent)) {
      job.isInterrupted = true;
      job.cancel();
    }
    await Promise.allSettled(jobs.map(({ done }) => done));
    for (const id of this.#undeletedIds) this.#deleteRecord(id);
  }

  async #execute<State, Result>(
    job: Job<State, Result>,
    work: (job: Job<State, Result>) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await work(job);
    } finally {
      job.release();
      this.#jobs.delete(job.id);
    }
  }

  #releaseJob({ id, options, isInterrupted }: Job): void {
    if (options.lockKey !== undefined) this.#lockHolders.delete(options.lockKey);
    if (JOB_TYPES[options.type].isPersistent && !isInterrupted && !options.hasUnsavedResult?.()) this.#deleteRecord(id);
  }

  #recoverInterruptedJobs(lockKey?: string): void {
    for (const id of this.#undeletedIds) this.#deleteRecord(id);
    for (const record of this.#store.list("running", lockKey)) {
      const handler = this.#interruptionHandlers.get(record.type);
      const isActive = this.#lockHolders.get(record.lockKey)?.id === record.id;
      if (!handler || isActive || this.#undeletedIds.has(record.id)) continue;
      handler(record);
      this.#deleteRecord(record.id);
    }
  }

  /** A full disk must not fail a job that has ended, so a failed deletion is retried later. */
  #deleteRecord(id: string): void {
    try {
      this.#store.delete(id);
      this.#undeletedIds.delete(id);
    } catch {
      this.#undeletedIds.add(id);
    }
  }
}
