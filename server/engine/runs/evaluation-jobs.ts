import { type Estimate, hasEnded, type Run } from "../../../src/core/workflow/run";
import type { Job } from "../../jobs/job";
import type { JobOptions } from "../../jobs/types";
import { normalizeError } from "../../storage/normalize-error";
import { parseRunCheckpoint } from "../../storage/repositories/runs";
import { StepCache } from "../cache/step-cache";
import { ChoiceResolver } from "../choices/choice-resolver";
import { PinResolver } from "../choices/pin-resolver";
import { Evaluator, type EvaluatorFactory } from "../evaluator";
import type { EngineServices } from "../services";
import type { LoadedWorkflow } from "../workflow-loader";
import { CostEstimator } from "./cost-estimator";
import { Preview } from "./preview";
import { ResultWriter } from "./result-writer";
import { RunInputs } from "./run-inputs";
import { createRunJobOptions, getRunLockKey } from "./run-lifecycle";
import { RunLog } from "./run-log";
import { RunRequests } from "./run-selection";
import { WorkflowRun } from "./workflow-run";

/** A job that evaluates a workflow in `Mode`. */
type EvaluationJob<Mode, Outcome = void> = Job<{ mode: Mode }, Outcome>;

/** Starts and finds the jobs of runs, previews and estimates. A workflow has at most one run and one preview. */
export class EvaluationJobs {
  /** The ids of the workflows whose preview skipped nodes that a run was writing. It is repeated after that run. */
  readonly #pendingPreviews = new Set<string>();
  /** By run id: the ended runs that could not be stored because the disk was full. They are served from memory. */
  readonly #unsavedRuns = new Map<string, RunLog>();

  constructor(private readonly services: EngineServices) {}

  getRun(runId: string): Run {
    return (this.findJob(runId)?.state.mode ?? this.#unsavedRuns.get(runId))?.toRun() ?? this.services.runs.get(runId);
  }

  /** Also cancels a preview that was to be repeated after the active run. */
  cancelPreview(workflowId: string): void {
    this.findPreviewJob(workflowId)?.state.mode.cancel();
    this.#pendingPreviews.delete(workflowId);
  }

  /** Also finds a run or preview that was cancelled and whose steps are still ending. */
  findJob(runId: string): EvaluationJob<WorkflowRun | Preview> | undefined {
    return this.services.jobs
      .list<{ mode: WorkflowRun | Preview }, void>("run", "preview")
      .find(({ id }) => id === runId);
  }

  findPreviewJob(workflowId: string): EvaluationJob<Preview> | undefined {
    return this.services.jobs.findByLock(getPreviewLockKey(workflowId));
  }

  findRun(workflowId: string): WorkflowRun | undefined {
    return this.services.jobs.findByLock<{ mode: WorkflowRun }>(getRunLockKey(workflowId))?.state.mode;
  }

  /** Returns the workflow's active run. If an earlier process left one waiting for a choice, it is resumed first. */
  findOrResumeRun(workflowId: string): WorkflowRun | undefined {
    const activeRun = this.findRun(workflowId);
    const suspendedJob = activeRun ? undefined : this.services.jobs.findSuspended(getRunLockKey(workflowId));
    if (!suspendedJob) return activeRun;
    const run = this.services.runs.get(suspendedJob.id);
    if (hasEnded(run.status)) {
      // The process ended after it stored the run's end, and before it deleted the job.
      this.services.jobs.start({ type: "run", id: run.id, workflowId, isSuspended: true }, async (job) =>
        job.release(),
      );
      return undefined;
    }
    const { workflow, request, choices } = parseRunCheckpoint(suspendedJob);
    const runInputs = request.inputs && new RunInputs(request.inputs, workflow.inputs, choices);
    const loadedWorkflow = this.services.loader.loadWorkflow(workflow, runInputs);
    const requests = new RunRequests(request, loadedWorkflow.graph);
    return this.startRunJob(loadedWorkflow, requests, { ...run, status: "waiting" });
  }

  startRunJob(loadedWorkflow: LoadedWorkflow, requests: RunRequests, run: Run): WorkflowRun {
    const { id, workflowId } = run;
    const log = new RunLog(run, this.services.db, this.services.runs, this.services.latestSteps, this.services.events);
    const writer = this.#createResultWriter();
    const { renderer } = this.services.tools;
    const job = this.#startJob(
      { ...createRunJobOptions(log), agent: requests.request.agent },
      (job) =>
        new WorkflowRun(
          job,
          loadedWorkflow,
          requests,
          log,
          this.#createEvaluator,
          writer,
          this.services.loader,
          renderer,
        ),
    );
    job.done
      .then(() => {
        if (log.hasUnsavedChanges()) this.#unsavedRuns.set(id, log);
        if (job.isInterrupted || this.findRun(workflowId)) return;
        if (this.#pendingPreviews.delete(workflowId)) this.startPreview(workflowId);
      })
      .catch(normalizeError);
    return job.state.mode;
  }

  startPreview(workflowId: string): EvaluationJob<Preview> {
    const loadedWorkflow = this.services.loader.loadSavedWorkflow(workflowId);
    const activeRun = this.findOrResumeRun(workflowId);
    if (activeRun) this.#pendingPreviews.add(workflowId);
    activeRun?.log.flush();
    this.findPreviewJob(workflowId)?.state.mode.cancel();
    const writer = this.#createResultWriter();
    const isNodeBusy = (nodeId: string): boolean => this.findRun(workflowId)?.isNodeBusy(nodeId) ?? false;
    return this.#startJob(
      { type: "preview", workflowId, lockKey: getPreviewLockKey(workflowId) },
      (job) =>
        new Preview(
          job,
          loadedWorkflow,
          this.#createEvaluator,
          writer,
          this.services.latestSteps,
          this.services.events,
          isNodeBusy,
        ),
    );
  }

  startEstimate(
    loadedWorkflow: LoadedWorkflow,
    options: { keepsFailures: boolean },
  ): EvaluationJob<CostEstimator, Estimate> {
    return this.#startJob(
      { type: "estimate", workflowId: loadedWorkflow.workflow.id },
      (job) =>
        new CostEstimator(
          job,
          loadedWorkflow,
          this.#createEvaluator,
          this.services.latestSteps,
          this.services.models,
          options,
        ),
    );
  }

  /** Starts a job that runs the mode from `createMode`. If the mode fails synchronously, the error is thrown here. */
  #startJob<Mode extends { run(): Promise<Outcome> }, Outcome = Awaited<ReturnType<Mode["run"]>>>(
    options: JobOptions<never>,
    createMode: (job: Job) => Mode,
  ): EvaluationJob<Mode, Outcome> {
    const state = {} as { mode: Mode };
    let startError: unknown;
    const job = this.services.jobs.start({ ...options, state }, (job: EvaluationJob<Mode, Outcome>) => {
      try {
        state.mode = createMode(job);
        return state.mode.run();
      } catch (error) {
        startError = error;
        throw error;
      }
    });
    if (startError) throw startError;
    return job;
  }

  readonly #createEvaluator: EvaluatorFactory = (loadedWorkflow, mode) =>
    new Evaluator(
      loadedWorkflow,
      mode,
      new StepCache(
        loadedWorkflow,
        this.services.db,
        this.services.results,
        this.services.latestSteps,
        this.services.tools.assets,
      ),
      new PinResolver(loadedWorkflow, this.services.pins, this.services.results),
      new ChoiceResolver(loadedWorkflow, this.services.choices, this.services.pins),
      this.services.models,
      this.services.tools,
    );

  #createResultWriter(): ResultWriter {
    return new ResultWriter(
      this.services.db,
      this.services.results,
      this.services.latestSteps,
      this.services.workflows,
    );
  }
}

function getPreviewLockKey(workflowId: string): string {
  return `preview ${workflowId}`;
}
