import { AppError } from "../../src/core/errors";
import type { ListValue, Value } from "../../src/core/values";
import { getAllFonts } from "../../src/core/workflow/document";
import { isBlockingProblem } from "../../src/core/workflow/problem";
import { resolveNode } from "../../src/core/workflow/resolve";
import type { StepDetails } from "../../src/core/workflow/run";
import type { ModelClient, Models } from "../models/types";
import { normalizeError } from "../storage/normalize-error";
import type { Pin } from "../storage/repositories/pins";
import { type ResolvedStep, resolveStep } from "./cache/resolved-step";
import type { StepCache } from "./cache/step-cache";
import type { ChoiceResolver } from "./choices/choice-resolver";
import type { PinResolver } from "./choices/pin-resolver";
import { alignSelection, isVerdict } from "./choices/verdicts";
import { EventLoopThrottle, NodeConcurrencyLimiter } from "./concurrency";
import { type ExecutePlan, planStep, planWithoutCacheKey, type StepPlan, type StepPolicy } from "./plan-step";
import type { RunnerServices, StepContext } from "./runner";
import { getFrameAtDepth } from "./scheduler/scope-frame";
import {
  createFailedResult,
  createSkippedResult,
  PENDING,
  type ReadyStep,
  type StepExecutor,
  type StepLocation,
  type StepResult,
} from "./scheduler/step";
import type { LoadedWorkflow } from "./workflow-loader";

/** The behavior in which a run, a preview and an estimate differ. */
export interface EvaluationMode {
  readonly id: string;
  readonly startedAt: number;
  /** Once it is aborted, every step resolves as pending and is not recorded. */
  readonly signal: AbortSignal;
  getPolicy(location: StepLocation): StepPolicy;
  /** Applies an `execute` plan, through `evaluator.callRunner` or `evaluator.prepareRunner`. */
  executeStep(step: ResolvedStep, plan: ExecutePlan, evaluator: Evaluator): Promise<StepResult>;
  /** Adds `result` to the history of the step's node, and returns it with its `resultId`. */
  saveResult(step: ResolvedStep, result: StepResult): Promise<StepResult>;
  recordStep(step: ReadyStep, result: StepResult): void;
  /** Whether the new result of a pinned node replaces `pin`, which is undefined for an item without one. */
  mayPin(pin: Pin | undefined): boolean;
  queueStep?(location: StepLocation): void;
  /** Wraps the evaluation of each step, from its start until it is recorded. */
  trackStep?(evaluation: Promise<StepResult>): Promise<StepResult>;
  /** Returns the step to plan in place of `step`. */
  adjustStep?(step: ReadyStep): ReadyStep;
  /** Resolves when the step should be planned again. Without this method, the step ends as `waiting`. */
  waitForChoice?(step: ReadyStep, result: StepResult): Promise<void>;
  /** See `StepExecutor.estimateItemCount`. The default is 0. */
  estimateItemCount?(location: StepLocation): number;
}

export type EvaluatorFactory = (loadedWorkflow: LoadedWorkflow, mode: EvaluationMode) => Evaluator;

type ResolvedContext = StepContext<ResolvedStep["params"]>;

const STALE_CHOICE_FLAG = "The candidates have changed, so your earlier choice no longer applies.";
const STALE_VERDICT_FLAG = "The pinned verdict's winner is no longer a candidate, so these were judged again.";

function rejectModelCall(): never {
  throw new AppError("internal", "A runner called a model in a preview or an estimate. Only a run may call one.");
}

const DISABLED_CLIENT: ModelClient = { generateText: rejectModelCall, generateImage: rejectModelCall };

/** Evaluates the steps of one loaded workflow: gathers each step's facts, calls `planStep` and applies the plan. */
export class Evaluator implements StepExecutor {
  invalidNodeIds: ReadonlySet<string>;
  /** The ids of the nodes that open a scope whose items or rounds are not all known. */
  readonly pendingScopeIds = new Set<string>();
  readonly #throttle = new EventLoopThrottle();
  readonly #limiter = new NodeConcurrencyLimiter();

  constructor(
    readonly loadedWorkflow: LoadedWorkflow,
    private readonly mode: EvaluationMode,
    private readonly cache: StepCache,
    private readonly pinResolver: PinResolver,
    private readonly choiceResolver: ChoiceResolver,
    private readonly models: Pick<Models, "resolveModel">,
    private readonly tools: RunnerServices,
  ) {
    const blockingProblems = loadedWorkflow.graph.problems.filter(isBlockingProblem);
    this.invalidNodeIds = new Set(blockingProblems.flatMap(({ nodeId }) => nodeId ?? []));
  }

  queueStep(location: StepLocation): void {
    this.mode.queueStep?.(location);
  }

  evaluateStep(step: ReadyStep): Promise<StepResult> {
    const evaluation = this.#evaluateAndRecord(step);
    return this.mode.trackStep?.(evaluation) ?? evaluation;
  }

  getParams({ node, readOutput }: ReadyStep): Record<string, unknown> {
    if (Object.keys(node.templates).length === 0) return node.params;
    try {
      return resolveNode(node, { blocks: this.loadedWorkflow.graph.blocks, readOutput }).params;
    } catch {
      // `evaluateStep` reports the invalid template variable as the step's error.
      return node.params;
    }
  }

  estimateItemCount(location: StepLocation): number {
    this.pendingScopeIds.add(location.node.id);
    return this.mode.estimateItemCount?.(location) ?? 0;
  }

  getNextRoundInputs(step: ReadyStep, roundValues: Record<string, Value>): Record<string, Value> | undefined {
    if (this.#isStopped) return undefined;
    return this.loadedWorkflow.runners[step.node.node.type]?.getNextRoundInputs?.(this.getParams(step), roundValues);
  }

  getLastCollectedList(location: StepLocation): ListValue | undefined {
    if (this.#isStopped || this.mode.getPolicy(location).cacheBypass) return undefined;
    return this.cache.findLatestList(location);
  }

  /** Resolves the parameters and the cache key of `step`, without a stored choice. */
  resolveStep(step: ReadyStep): ResolvedStep {
    return resolveStep(step, this.loadedWorkflow, this.models);
  }

  /** Calls the step's runner once a concurrency slot is free. `overrides` replaces fields of its context. */
  async callRunner(step: ResolvedStep, overrides: Partial<ResolvedContext> = {}): Promise<StepResult> {
    const output = await this.#limiter.runWithLimit(step, async () => {
      this.mode.signal.throwIfAborted();
      // The workflow may have been edited or reloaded while the step waited for its slot.
      const policy = step.callsModel ? this.mode.getPolicy(step) : undefined;
      if (policy?.isSuperseded || policy?.isOutdated?.()) return undefined;
      return step.runner({ ...this.createStepContext(step), ...overrides });
    });
    this.mode.signal.throwIfAborted();
    if (!output) return PENDING;
    const { outputs, details } = output;
    const needsCandidates = outputs.output?.type === "data" && !details?.choice;
    const candidates = needsCandidates ? step.runner.verdict?.getCandidates(step.inputs)?.items : undefined;
    return { status: "done", cached: false, outputs, details: candidates ? { ...details, candidates } : details };
  }

  /** Calls the runner's `preparePreview` hook, and returns the output that the runner has stored for the step. */
  async prepareRunner(step: ResolvedStep): Promise<StepResult> {
    await step.runner.preparePreview?.(this.createStepContext(step));
    return this.#peekRunner(step) ?? PENDING;
  }

  createStepContext(step: ResolvedStep): ResolvedContext {
    const { node, frame } = step;
    const { workflow, affectedNodeIds } = this.loadedWorkflow;
    const getFrameCount = (openerId: string, depth: number): number =>
      getFrameAtDepth(frame, depth).childScopes.get(openerId)?.maxFrameCount ?? 0;
    return {
      params: step.params,
      inputs: step.inputs,
      context: step.context,
      wiredText: step.wiredText,
      wiredOutputs: step.wiredOutputs,
      occurrences: step.occurrences,
      key: step.key,
      fonts: getAllFonts(workflow),
      templates: node.templates,
      choice: step.choice?.chosenIndex ?? undefined,
      identity: {
        workflowId: workflow.id,
        workflowName: workflow.name,
        runId: this.mode.id,
        runStartedAt: this.mode.startedAt,
        nodeId: node.id,
        path: frame.path,
        totals: node.scope.map(({ opener }, depth) => getFrameCount(opener, depth)),
        item: step.slot.item,
        runInputs: affectedNodeIds && { affectsNode: affectedNodeIds.has(node.id) },
      },
      bypassesCache: false,
      signal: this.mode.signal,
      client: DISABLED_CLIENT,
      tools: this.tools,
      reportProgress: () => {},
    };
  }

  get #isStopped(): boolean {
    return this.mode.signal.aborted;
  }

  async #evaluateAndRecord(step: ReadyStep): Promise<StepResult> {
    await this.#throttle.yieldPeriodically();
    while (!this.#isStopped) {
      const result = await this.#computeResult(this.mode.adjustStep?.(step) ?? step);
      if (this.#isStopped) break;
      if (result.status !== "waiting" || !this.mode.waitForChoice) {
        this.mode.recordStep(step, result);
        return result;
      }
      await this.mode.waitForChoice(step, result);
    }
    return PENDING;
  }

  async #computeResult(readyStep: ReadyStep): Promise<StepResult> {
    let step: ResolvedStep | undefined;
    let result: StepResult;
    try {
      const policy = this.mode.getPolicy(readyStep);
      const isPinned = this.loadedWorkflow.pinnedNodeIds.has(readyStep.node.id);
      const pin = isPinned ? this.pinResolver.findPin(readyStep, policy.mayWrite) : undefined;
      const pinnedResult = pin && !pin.superseded ? this.cache.findPinnedResult(readyStep, pin) : undefined;
      const earlyPlan = planWithoutCacheKey(policy, { pinnedResult, blockedResult: readyStep.blockedResult });
      if (earlyPlan) return toStepResult(earlyPlan, readyStep);

      step = this.#resolveWithChoice(readyStep, policy);
      result = await (this.cache.needsRequestKey(step) ? this.#adoptAndApplyPlan(step) : this.#applyPlan(step, policy));
      if (isPinned) result = this.#updatePin(readyStep, result, pin, policy);
    } catch (error) {
      result = this.#isStopped ? PENDING : createFailedResult(normalizeError(error));
    }
    return step ? withChoiceDetails({ ...result, key: step.key }, step) : result;
  }

  #resolveWithChoice(readyStep: ReadyStep, { mode, mayWrite, resetsChoice }: StepPolicy): ResolvedStep {
    let choice = this.choiceResolver.findChoice(readyStep, mayWrite);
    if (resetsChoice && readyStep.node.definition?.choice?.waits) {
      this.choiceResolver.clearChoice(readyStep);
      choice = this.choiceResolver.findChoice(readyStep, mayWrite);
    }
    const alignedStep = alignSelection(readyStep, this.loadedWorkflow);
    const step = resolveStep(alignedStep, this.loadedWorkflow, this.models, choice);
    if (choice?.isStale && mode === "run") this.choiceResolver.markStale(step, choice.candidates);
    return step;
  }

  /** `step.key` covers all inputs, so a paid step that misses the cache may adopt an entry with its request key. */
  async #adoptAndApplyPlan(step: ResolvedStep): Promise<StepResult> {
    const requestKey = await this.cache.computeRequestKey(step);
    this.mode.signal.throwIfAborted();
    const policy = this.mode.getPolicy(step);
    const adoptedStep = this.cache.adoptEntry(step, requestKey, policy.mayWrite, (source) =>
      step.runner.adoptResults?.(this.createStepContext(step), source),
    );
    const result = await this.#applyPlan(adoptedStep ?? step, policy);
    if (!adoptedStep && result.status !== "pending") this.cache.setRequestKey(step, requestKey);
    return result;
  }

  #applyPlan(step: ResolvedStep, policy: StepPolicy): StepResult | Promise<StepResult> {
    const { definition, runner, choice } = step;
    const entry = this.cache.lookUpStep(step, policy);
    const plan = planStep(policy, {
      callsModel: step.callsModel,
      alwaysRuns: definition.alwaysRuns,
      isInstant: runner.isInstant,
      canPrepare: runner.preparePreview !== undefined,
      storesOwnResults: runner.peekOutput !== undefined,
      waitsForChoice: definition.choice?.waits,
      chosenIndex: choice?.chosenIndex,
      runnerResult: this.#peekRunner(step),
      entry,
    });
    if (plan.action === "execute") return this.mode.executeStep(step, plan, this);
    if (plan.action === "reuse") {
      if (plan.source === "shared" || plan.source === "runner") return this.mode.saveResult(step, plan.result);
      if (plan.source === "cache" && entry.isDraft && policy.mode === "run") this.cache.clearDraftFlag(plan.result);
    }
    return toStepResult(plan, step);
  }

  #peekRunner(step: ResolvedStep): StepResult | undefined {
    const output = step.runner.peekOutput?.(this.createStepContext(step));
    return output && { status: "done", cached: true, ...output };
  }

  /** Pins the new result of a pinned node's step. Returns `result`, with a flag if it replaces a pinned verdict. */
  #updatePin(step: ReadyStep, result: StepResult, pin: Pin | undefined, { cacheBypass }: StepPolicy): StepResult {
    const { resultId } = result;
    if (!resultId) return result;
    const wasPinActive = pin !== undefined && !pin.superseded && cacheBypass !== "all";
    const isStaleVerdict = wasPinActive && resultId !== pin.resultId && isVerdict(step, this.loadedWorkflow);
    // The pinned winner may be a failed candidate, which returns when its branch is retried.
    const verdict = this.loadedWorkflow.runners[step.node.node.type]?.verdict;
    const keepsPin = isStaleVerdict && verdict?.getCandidates(step.inputs)?.items.includes(null);
    if (!keepsPin && !this.#isStopped && this.mode.mayPin(pin)) this.pinResolver.setPin(step, resultId);
    return isStaleVerdict ? withFlag(result, STALE_VERDICT_FLAG) : result;
  }
}

function toStepResult(plan: Exclude<StepPlan, ExecutePlan>, { node, blockedResult }: ReadyStep): StepResult {
  switch (plan.action) {
    case "reuse":
      return plan.result;
    case "wait":
      return { status: "waiting" };
    case "skip":
      return blockedResult ?? createSkippedResult(`You rejected every candidate at ${node.title}.`);
    case "pending":
      return plan.isRetry ? { status: "pending", isRetry: true } : PENDING;
  }
}

function withFlag(result: StepResult, flag: string): StepResult {
  return { ...result, details: { ...result.details, flags: [...new Set([...(result.details?.flags ?? []), flag])] } };
}

/** Adds the candidates to every result of a Router or Pick, so that the designer can choose after a failure too. */
function withChoiceDetails(result: StepResult, { choice, definition }: ResolvedStep): StepResult {
  if (!choice) return result;
  const by = definition.choice?.waits ? "designer" : "model";
  const details: StepDetails = { choice: { candidates: choice.candidates, chosen: [], by }, ...result.details };
  return choice.isStale ? withFlag({ ...result, details }, STALE_CHOICE_FLAG) : { ...result, details };
}
