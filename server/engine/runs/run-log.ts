import { getStepKey, type Path, type Run, type RunSummary, type Step } from "../../../src/core/workflow/run";
import type { Progress } from "../../jobs/progress";
import type { Database } from "../../storage/database";
import type { EventLog } from "../../storage/events";
import { normalizeError } from "../../storage/normalize-error";
import type { LatestStep, LatestStepStore } from "../../storage/repositories/latest-steps";
import type { RunStore } from "../../storage/repositories/runs";

const FLUSH_INTERVAL_MS = 25;
/** Limits a timed write, so that it does not block the event loop. */
const MAX_BATCH_STEPS = 400;

interface LogEntry {
  index: number;
  step: Step;
  /** If set, the step also becomes the latest step that its node displays, with this item key and cache key. */
  cacheAddress?: Omit<LatestStep, "step">;
}

/**
 * Stores a run's summary and steps, and emits their events, in batches: a step that ends within one interval causes
 * one event. Results are stored separately, and every read flushes first, so a crash loses nothing that was displayed.
 */
export class RunLog {
  summary: RunSummary;
  readonly #entries = new Map<string, LogEntry>();
  readonly #dirtyEntries = new Set<LogEntry>();
  #isSummaryDirty = false;
  #isClosed = false;
  #flushTimer?: NodeJS.Timeout;

  constructor(
    { steps, ...summary }: Run,
    private readonly db: Pick<Database, "transaction">,
    private readonly runs: Pick<RunStore, "save" | "saveStep">,
    private readonly latestSteps: Pick<LatestStepStore, "set" | "getAtPath">,
    private readonly events: Pick<EventLog, "emit">,
  ) {
    this.summary = summary;
    for (const [index, step] of steps.entries()) this.#entries.set(getStepKey(step), { index, step });
  }

  get steps(): Step[] {
    return Array.from(this.#entries.values(), ({ step }) => step);
  }

  hasUnsavedChanges(): boolean {
    return this.#isSummaryDirty || this.#dirtyEntries.size > 0;
  }

  findStep(stepKey: string): Step | undefined {
    return this.#entries.get(stepKey)?.step;
  }

  /** Returns the step that the node displays at `path`, which may be from another run or a preview. */
  findDisplayedStep(nodeId: string, path: Path): LatestStep | undefined {
    if (this.summary.inputs) return undefined;
    return this.latestSteps.getAtPath(this.summary.workflowId, nodeId, path);
  }

  /** Throws if the run cannot be stored, in which case it must not start. */
  saveNewRun(): void {
    this.#isSummaryDirty = true;
    this.#writeBatch();
  }

  toRun(): Run {
    this.flush();
    return { ...this.summary, steps: this.steps };
  }

  setStep(step: Step, cacheAddress?: LogEntry["cacheAddress"]): void {
    const stepKey = getStepKey(step);
    const entry = this.#entries.get(stepKey) ?? { index: this.#entries.size, step };
    this.#entries.set(stepKey, Object.assign(entry, { step, cacheAddress }));
    this.#dirtyEntries.add(entry);
    this.#scheduleFlush();
  }

  updateSummary(changes: Partial<RunSummary>): void {
    this.summary = { ...this.summary, ...changes };
    this.#isSummaryDirty = true;
    this.#scheduleFlush();
  }

  /** Unlike `updateSummary`, stores the change immediately. */
  setStatus(changes: Partial<RunSummary> & Pick<RunSummary, "status">): void {
    this.updateSummary(changes);
    this.flush();
  }

  emitProgress(nodeId: string, path: Path, progress: Omit<Progress, "index">): void {
    const { workflowId, inputs } = this.summary;
    this.events.emit({ type: "step-progress", workflowId, nodeId, path, hasInputs: inputs && true, ...progress });
  }

  emitResultsChanged(): void {
    this.events.emit({ type: "results", workflowId: this.summary.workflowId });
  }

  /** Returns false if the write fails. A full disk must not end the process, so the error goes into the summary. */
  flush(maxSteps?: number): boolean {
    try {
      this.#writeBatch(maxSteps);
      return true;
    } catch (error) {
      this.summary = { ...this.summary, error: normalizeError(error) };
      return false;
    }
  }

  close(): void {
    clearTimeout(this.#flushTimer);
    this.#isClosed = true;
    this.flush();
  }

  #writeBatch(maxSteps = Number.POSITIVE_INFINITY): void {
    const { db, runs, latestSteps, events } = this;
    const { id: runId, workflowId, inputs } = this.summary;
    const entries: LogEntry[] = [];
    for (const entry of this.#dirtyEntries) if (entries.push(entry) >= maxSteps) break;
    const run = this.#isSummaryDirty ? this.summary : undefined;
    if (entries.length === 0 && !run) return;

    db.transaction(() => {
      if (run) runs.save(run);
      for (const { index, step, cacheAddress } of entries) {
        runs.saveStep(runId, index, step);
        if (cacheAddress && !inputs) latestSteps.set(workflowId, { ...cacheAddress, step });
      }
    });
    this.#isSummaryDirty = false;
    for (const entry of entries) {
      this.#dirtyEntries.delete(entry);
      events.emit({ type: "step", workflowId, runId, step: entry.step, hasInputs: inputs && true });
    }
    if (run) events.emit({ type: "run", workflowId, run });
  }

  #scheduleFlush(delayMs = FLUSH_INTERVAL_MS): void {
    if (this.#isClosed) return;
    this.#flushTimer ??= setTimeout(() => {
      this.#flushTimer = undefined;
      if (this.flush(MAX_BATCH_STEPS) && this.#dirtyEntries.size > 0) this.#scheduleFlush(0);
    }, delayMs);
  }
}
