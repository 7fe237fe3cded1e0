import type { ErrorInfo } from "../../../src/core/errors";
import { addSpend } from "../../../src/core/models";
import { hasEnded, type RunStatus } from "../../../src/core/workflow/run";
import type { Job } from "../../jobs/job";
import type { JobOptions } from "../../jobs/types";
import type { RunCheckpoint } from "../../storage/repositories/runs";
import type { RunLog } from "./run-log";

/** Release 0.1.0's active runs are migrated to jobs with this key, so its format must not change. */
export function getRunLockKey(workflowId: string): string {
  return `workflow ${workflowId}`;
}

/** Returns the options with which a run's job records its spend and status in `log`. */
export function createRunJobOptions(log: RunLog): JobOptions<never> {
  const { id, workflowId, status } = log.summary;
  return {
    type: "run",
    id,
    workflowId,
    lockKey: getRunLockKey(workflowId),
    isSuspended: status === "waiting",
    hasUnsavedResult: () => log.hasUnsavedChanges(),
    onSpend: (callSpend) => log.updateSummary({ spend: addSpend(log.summary.spend, callSpend) }),
    onPause: (pausedAtCap) => log.updateSummary({ pausedAtCap }),
    onStatusChange: (jobStatus) => {
      const runStatus = jobStatus === "running" ? "running" : "waiting";
      if (runStatus !== log.summary.status) log.setStatus({ status: runStatus });
    },
  };
}

/** Suspends a run's job when all of its remaining steps wait for a choice, and stores how the run ends. */
export class RunLifecycle {
  /** By step key: resumes a step that waits for a choice. */
  readonly #choiceWaiters = new Map<string, () => void>();
  /** Includes the steps in `#choiceWaiters`. */
  #activeStepCount = 0;

  constructor(
    private readonly job: Job,
    private readonly log: RunLog,
    private readonly getCheckpoint: () => RunCheckpoint,
  ) {
    job.signal.addEventListener("abort", () => {
      // At shutdown, a suspended run stays stored as waiting, so that the next process can continue it.
      if (job.isInterrupted && job.status !== "suspended") this.#storeEnd("interrupted");
      this.#resumeWaitingSteps();
    });
  }

  async trackStep<Result>(evaluation: Promise<Result>): Promise<Result> {
    this.#activeStepCount += 1;
    const result = await evaluation;
    this.#activeStepCount -= 1;
    if (this.#choiceWaiters.size > 0) this.#scheduleSuspensionCheck();
    return result;
  }

  /** Call it from a step that `trackStep` counts. It also resolves when the run ends or is reloaded. */
  async waitForChoice(stepKey: string): Promise<void> {
    this.#scheduleSuspensionCheck();
    await new Promise<void>((resolve) => this.#choiceWaiters.set(stepKey, resolve));
    this.#choiceWaiters.delete(stepKey);
  }

  /** Returns false if the step was not waiting for a choice. */
  resumeStep(stepKey: string): boolean {
    if (this.log.findStep(stepKey)?.status !== "waiting") return false;
    this.job.resume();
    this.#choiceWaiters.get(stepKey)?.();
    return true;
  }

  /** Cancels the steps that are queued or waiting, so that a reloaded workflow can queue its own. */
  cancelIdleSteps(): void {
    for (const step of this.log.steps) {
      if (step.status === "queued" || step.status === "waiting") this.log.setStep({ ...step, status: "cancelled" });
    }
    this.#resumeWaitingSteps();
    this.#scheduleSuspensionCheck();
  }

  /** Does nothing if the run has already ended. The lock is released at once, while aborted steps are still ending. */
  endRun(status: RunStatus, error?: ErrorInfo): void {
    if (this.job.signal.aborted) return;
    this.#storeEnd(status, error);
    this.job.cancel();
    this.job.release();
  }

  #storeEnd(status: RunStatus, error?: ErrorInfo): void {
    const endedAt = Date.now();
    for (const step of this.log.steps) {
      if (!hasEnded(step.status)) this.log.setStep({ ...step, status: "cancelled", endedAt });
    }
    this.log.setStatus({ status, endedAt, error, pausedAtCap: undefined });
    this.log.emitResultsChanged();
  }

  #resumeWaitingSteps(): void {
    for (const resumeStep of this.#choiceWaiters.values()) resumeStep();
  }

  /** The check is deferred, because the end of one step starts the next step in a later microtask. */
  #scheduleSuspensionCheck(): void {
    setImmediate(() => {
      const isOnlyWaiting = this.#choiceWaiters.size > 0 && this.#choiceWaiters.size === this.#activeStepCount;
      if (!isOnlyWaiting || this.job.signal.aborted) return;
      // The run is stored before its job, so that a crash between the two leaves an interrupted run.
      if (this.log.summary.status === "running") this.log.setStatus({ status: "waiting" });
      this.job.suspend(this.getCheckpoint());
    });
  }
}
