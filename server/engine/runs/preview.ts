import { NO_SPEND } from "../../../src/core/models";
import type { Run, RunSummary, Step } from "../../../src/core/workflow/run";
import type { Job } from "../../jobs/job";
import type { EventLog } from "../../storage/events";
import { normalizeError } from "../../storage/normalize-error";
import type { LatestStepStore } from "../../storage/repositories/latest-steps";
import type { Pin } from "../../storage/repositories/pins";
import { hashJson } from "../cache/hash";
import type { ResolvedStep } from "../cache/resolved-step";
import type { EvaluationMode, Evaluator, EvaluatorFactory } from "../evaluator";
import type { StepPolicy } from "../plan-step";
import { Scheduler } from "../scheduler/scheduler";
import { getItemKey } from "../scheduler/scope-frame";
import { PENDING, type ReadyStep, type StepLocation, type StepResult, toStep } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import type { ResultWriter } from "./result-writer";

/** The preview mode: executes the steps that are local and free. It is not stored in the history of runs. */
export class Preview implements EvaluationMode {
  readonly id: string;
  readonly signal: AbortSignal;
  readonly startedAt = Date.now();
  readonly #evaluator: Evaluator;
  readonly #steps: Step[] = [];
  #outcome?: Pick<RunSummary, "status" | "endedAt" | "error">;
  #hasChangedSteps = false;

  /** `isNodeBusy` returns true for a node that an active run may still write. The preview does not write that node. */
  constructor(
    private readonly job: Job,
    private readonly loadedWorkflow: LoadedWorkflow,
    createEvaluator: EvaluatorFactory,
    private readonly writer: ResultWriter,
    private readonly latestSteps: Pick<LatestStepStore, "getAtPath" | "set">,
    private readonly events: Pick<EventLog, "emit">,
    private readonly isNodeBusy: (nodeId: string) => boolean,
  ) {
    this.id = job.id;
    this.signal = job.signal;
    this.#evaluator = createEvaluator(loadedWorkflow, this);
    job.signal.addEventListener("abort", () => {
      this.#outcome ??= { status: "cancelled", endedAt: Date.now() };
    });
  }

  async run(): Promise<void> {
    try {
      const [cause] = await new Scheduler(this.loadedWorkflow.graph, this.#evaluator).run();
      if (this.signal.aborted) return;
      const hasDeletedSteps = this.#deleteRemovedSteps();
      const workflowId = this.loadedWorkflow.workflow.id;
      this.writer.deleteUnusedDrafts(workflowId);
      this.#outcome = { status: cause ? "failed" : "done", endedAt: Date.now(), error: cause?.error };
      if (this.#hasChangedSteps) this.writer.updateCover(this.loadedWorkflow);
      if (this.#hasChangedSteps || hasDeletedSteps) this.events.emit({ type: "results", workflowId });
    } catch (error) {
      this.#outcome = { status: "failed", endedAt: Date.now(), error: normalizeError(error) };
      this.job.cancel();
    }
  }

  toRun(): Run {
    const { id, startedAt } = this;
    const { workflow, graph } = this.loadedWorkflow;
    const summary = { id, workflowId: workflow.id, waves: graph.waves, startedAt, spend: NO_SPEND };
    return { ...summary, status: "running", ...this.#outcome, steps: this.#steps };
  }

  cancel(): void {
    this.job.cancel();
    this.job.release();
  }

  getPolicy({ node }: StepLocation): StepPolicy {
    return { mode: "preview", mayCallModel: false, mayWrite: !this.isNodeBusy(node.id) };
  }

  async executeStep(step: ResolvedStep): Promise<StepResult> {
    const result = await (step.runner.preparePreview
      ? this.#evaluator.prepareRunner(step)
      : this.#evaluator.callRunner(step));
    return result.status === "done" ? this.saveResult(step, result) : result;
  }

  saveResult(step: ResolvedStep, result: StepResult): Promise<StepResult> {
    return this.writer.saveResult(step, result, { isDraft: true });
  }

  /** Only a run pins new items, because a preview also evaluates every partially typed one. */
  mayPin(pin: Pin | undefined): boolean {
    return pin?.superseded === true;
  }

  recordStep(readyStep: ReadyStep, result: StepResult): void {
    const { status, key, ...fields } = result;
    this.writer.trackStep(readyStep, status === "skipped" ? PENDING : result);
    if (status === "pending") return;
    const step = toStep(readyStep, { ...fields, status });
    this.#steps.push(step);
    if (this.isNodeBusy(step.nodeId)) return;

    const workflowId = this.loadedWorkflow.workflow.id;
    const latestStep = this.latestSteps.getAtPath(workflowId, step.nodeId, step.path);
    const item = getItemKey(readyStep.frame);
    // A result stays displayed while an upstream step fails.
    if (latestStep?.step.status === "done" && status === "skipped" && !key) return;
    const hasSameAddress = latestStep?.item === item && latestStep.key === key;
    if (hasSameAddress && hashDisplayedFields(latestStep.step) === hashDisplayedFields(step)) return;
    this.latestSteps.set(workflowId, { step, item, key });
    this.events.emit({ type: "step", workflowId, runId: this.id, step });
    this.#hasChangedSteps = true;
  }

  #deleteRemovedSteps(): boolean {
    const unfinishedIds = new Set(this.#steps.filter(({ status }) => status !== "done").map(({ nodeId }) => nodeId));
    const isInUnopenedScope = (nodeId: string): boolean =>
      this.loadedWorkflow.graph.nodes.get(nodeId)?.scope.some(({ opener }) => unfinishedIds.has(opener)) === true;
    return this.writer.deleteRemovedSteps(this.#evaluator, (id) => this.isNodeBusy(id) || isInUnopenedScope(id));
  }
}

function hashDisplayedFields({ status, resultId, error, details = {}, branchId, totalBranches }: Step): string {
  const { flags, choice, candidates } = details;
  return hashJson([status, resultId, error, flags, choice, candidates, branchId, totalBranches]);
}
