import type { AppError } from "../../src/core/errors";
import type { Cap, Spend } from "../../src/core/models";
import type { ModelClient, TextRequest } from "../models/types";
import type { Progress } from "./progress";

/**
 * `isPersistent`: the job has a row in the `jobs` table, so its interruption is detected after a restart.
 * `isCapped`: its calls pause at the spending cap. `writesAssets`: garbage collection waits for it.
 */
export const JOB_TYPES = {
  run: { isPersistent: true, isCapped: true, writesAssets: true },
  preview: { isPersistent: false, isCapped: false, writesAssets: true },
  estimate: { isPersistent: false, isCapped: false, writesAssets: false },
  iteration: { isPersistent: true, isCapped: false, writesAssets: true },
  edit: { isPersistent: true, isCapped: false, writesAssets: true },
  auto: { isPersistent: true, isCapped: true, writesAssets: true },
  "all-pages": { isPersistent: true, isCapped: true, writesAssets: true },
  "agent-edit": { isPersistent: false, isCapped: false, writesAssets: true },
  review: { isPersistent: false, isCapped: false, writesAssets: true },
  critique: { isPersistent: false, isCapped: false, writesAssets: true },
  capture: { isPersistent: false, isCapped: false, writesAssets: true },
  import: { isPersistent: false, isCapped: false, writesAssets: true },
  audit: { isPersistent: false, isCapped: false, writesAssets: false },
  "page-check": { isPersistent: false, isCapped: false, writesAssets: false },
} as const;

export type JobType = keyof typeof JOB_TYPES;

/** The designer does not wait for these. */
export const BACKGROUND_JOB_TYPES: readonly JobType[] = ["audit", "page-check"];

/** `paused`: at the spending cap with no call in flight. `suspended`: waiting for the designer's choice. */
export type JobStatus = "running" | "paused" | "suspended" | "ended";

/** What the code inside a job uses to observe cancellation, call models and report progress. */
export interface JobContext {
  readonly signal: AbortSignal;
  readonly client: ModelClient;
  reportProgress(progress: Progress): void;
}

export interface JobOptions<State = unknown> {
  type: JobType;
  workflowId: string;
  /** Defaults to a new id. */
  id?: string;
  /** At most one active job has this key. Without it, the job takes no lock. */
  lockKey?: string;
  /** Identifies the request. If the lock's holder has the same `signature`, `start` returns that job. */
  signature?: string;
  /** Creates the error that `start` throws if a different job holds the lock. */
  createBusyError?(activeJobId: string): AppError;
  /** The job inherits the signal of `parent` and calls through its client, so the parent's cap applies. */
  parent?: JobContext;
  /** The name of the agent that started the job. Its calls are then held to `AgentBudget`, and never pause. */
  agent?: string;
  /** The owner's in-memory data, available as `job.state`. */
  state?: State;
  /** The initial value of the row's `checkpoint`. */
  checkpoint?: unknown;
  /** Set with the `id` from `findSuspended` to continue that job. It then starts with the status `suspended`. */
  isSuspended?: boolean;
  /** Checked when the job ends. If it returns true (the disk is full), the row stays and counts as interrupted. */
  hasUnsavedResult?(): boolean;
  /** Receives the spend of each call or billed attempt. */
  onSpend?(callSpend: Spend): void;
  /** Receives the limit at which calls wait, and undefined when none waits any more. */
  onPause?(limit: Cap | undefined): void;
  onStatusChange?(status: Exclude<JobStatus, "ended">): void;
  /** Without it, a child job reports its progress to `parent`. */
  onProgress?(progress: Progress): void;
}

/** A task is the part of a job that produces one stored result: a run's step, a take, a review or a comparison. */
export interface TaskOptions {
  /** The journal scope of the task's calls. It must be equal when the task is repeated. Omit it if there are no calls. */
  journalScope?: string;
  /** Once the job has paused at the cap, this is checked before each call is sent. True aborts the task's signal. */
  isOutdated?(): boolean;
  /** Receives the task's progress in place of the job's `onProgress`. */
  onProgress?(progress: Progress): void;
  onSpend?(callSpend: Spend): void;
}

export interface TaskContext extends JobContext {
  /** Whether `client` would answer `request` from the journal. */
  hasJournaledReply(request: TextRequest): boolean;
  /** Deletes the task's journaled replies that equal one of `texts`, so that their requests are sent again. */
  discardReplies(texts: readonly string[]): void;
}
