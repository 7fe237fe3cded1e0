import { addSpend, type Cost, costToSpend, isBuiltin, NO_SPEND, type Spend } from "../../../src/core/models";
import type { PlannedCall } from "../../../src/core/workflow/node-definition";
import type { Estimate } from "../../../src/core/workflow/run";
import type { Job } from "../../jobs/job";
import type { Models } from "../../models/types";
import { normalizeError } from "../../storage/normalize-error";
import type { LatestStepStore } from "../../storage/repositories/latest-steps";
import type { ResolvedStep } from "../cache/resolved-step";
import type { EvaluationMode, Evaluator, EvaluatorFactory } from "../evaluator";
import type { StepPolicy } from "../plan-step";
import { getFanOutItems } from "../scheduler/edge-results";
import { Scheduler } from "../scheduler/scheduler";
import type { ReadyStep, StepLocation, StepResult } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";

/** The assumed length of a list that has never been produced. */
const DEFAULT_ITEM_COUNT = 3;

/** The estimate mode: executes only instant runners, stores no result, and sums the calls that a run would make. */
export class CostEstimator implements EvaluationMode {
  readonly id: string;
  readonly signal: AbortSignal;
  readonly startedAt = Date.now();
  readonly evaluator: Evaluator;
  /** Each step, with its cache key and the result that it would reuse. */
  readonly evaluatedSteps: { step: ReadyStep; key?: string; resultId?: string }[] = [];
  readonly #policy: StepPolicy;
  readonly #outOfDateNodeIds = new Set<string>();
  /** The ids of the nodes that open a scope whose number of items or rounds is assumed. */
  readonly #estimatedScopeIds = new Set<string>();
  #spend: Spend = NO_SPEND;
  #isExact = true;
  #retriesFailures = false;

  /** With `keepsFailures`, it evaluates as if no failed step were retried, which is the state that the canvas displays. */
  constructor(
    private readonly job: Job,
    readonly loadedWorkflow: LoadedWorkflow,
    createEvaluator: EvaluatorFactory,
    private readonly latestSteps: Pick<LatestStepStore, "getAtPath">,
    private readonly models: Pick<Models, "resolveModel" | "estimateCost">,
    { keepsFailures }: { keepsFailures: boolean },
  ) {
    this.id = job.id;
    this.signal = job.signal;
    this.#policy = { mode: "estimate", mayCallModel: true, mayWrite: false, keepsFailures };
    this.evaluator = createEvaluator(loadedWorkflow, this);
  }

  async run(): Promise<Estimate> {
    const { workflow, graph } = this.loadedWorkflow;
    const problems = [...graph.problems];
    await new Scheduler(graph, this.evaluator).run().catch((error: unknown) => {
      this.job.cancel();
      const { message } = normalizeError(error);
      if (!problems.some((problem) => problem.message === message)) problems.push({ level: "setup", message });
    });
    const { pendingScopeIds } = this.evaluator;
    const outOfDate = [...graph.nodes.values()]
      .filter(
        ({ id, scope }) => this.#outOfDateNodeIds.has(id) || scope.some(({ opener }) => pendingScopeIds.has(opener)),
      )
      .map(({ id }) => id);
    return {
      revision: workflow.revision,
      outOfDate,
      retriesFailures: this.#retriesFailures,
      spend: this.#spend,
      exact: this.#isExact && !this.signal.aborted,
      problems,
    };
  }

  getPolicy(): StepPolicy {
    return this.#policy;
  }

  executeStep(step: ResolvedStep): Promise<StepResult> {
    return this.evaluator.callRunner(step);
  }

  async saveResult(_step: ResolvedStep, result: StepResult): Promise<StepResult> {
    return result;
  }

  mayPin(): boolean {
    return false;
  }

  estimateItemCount({ node, frame }: StepLocation): number {
    const declaredCount = node.definition?.getMaxRepeatCount?.(node.params);
    const isFixed =
      Object.keys(node.templates).length === 0 && node.outputs.some(({ opensScope }) => opensScope === "items");
    if (declaredCount === undefined || !isFixed) this.#estimatedScopeIds.add(node.id);
    if (declaredCount !== undefined) return declaredCount;
    const latestStep = this.latestSteps.getAtPath(this.loadedWorkflow.workflow.id, node.id, frame.path);
    return getFanOutItems(node, latestStep?.step.outputs)?.items.length || DEFAULT_ITEM_COUNT;
  }

  recordStep(step: ReadyStep, { status, cached, key, resultId, isRetry }: StepResult): void {
    const { node } = step;
    this.evaluatedSteps.push({ step, key, resultId });
    if (isRetry) this.#retriesFailures = true;
    const isOutOfDate = status === "pending" || status === "waiting" || (status === "done" && !cached);
    if (isOutOfDate) this.#outOfDateNodeIds.add(node.id);
    if (status !== "pending") return;
    for (const call of node.definition?.getPlannedCalls?.(this.evaluator.getParams(step), node.shapes) ?? []) {
      const cost = this.#estimateCost(call);
      if (cost === undefined) continue;
      this.#spend = addSpend(this.#spend, costToSpend(cost));
      if (node.scope.some(({ opener }) => this.#estimatedScopeIds.has(opener))) this.#isExact = false;
    }
  }

  /** Returns undefined for a built-in model, which makes no call. */
  #estimateCost({ model, role, image }: PlannedCall): Cost | undefined {
    try {
      const slug = this.models.resolveModel(model, role);
      return isBuiltin(slug) ? undefined : this.models.estimateCost(slug, role, image);
    } catch {
      // An unavailable model is listed in `problems`, and its cost is unknown.
      return null;
    }
  }
}
