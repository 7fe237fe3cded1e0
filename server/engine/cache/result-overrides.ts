import { AppError } from "../../../src/core/errors";
import type { NodeDefinition, NodeRegistry } from "../../../src/core/workflow/node-definition";
import type { Candidates, ChoiceRequest, Path } from "../../../src/core/workflow/run";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Database } from "../../storage/database";
import type { ChoiceStore } from "../../storage/repositories/choices";
import type { LatestStepStore } from "../../storage/repositories/latest-steps";
import type { PinStore } from "../../storage/repositories/pins";
import type { ResultSlot, ResultStore, StoredResult } from "../../storage/repositories/results";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { findCandidateIndex, getJudgedCandidates } from "../choices/candidates";
import { getChoiceCandidates } from "../choices/choice-resolver";
import { getRestoredVerdictKey, isVerdict, rebaseVerdict } from "../choices/verdicts";
import type { CostEstimator } from "../runs/cost-estimator";
import { getItemKey } from "../scheduler/scope-frame";
import type { ReadyStep } from "../scheduler/step";
import { hashJson } from "./hash";
import { hasAllAssets } from "./step-cache";

/** A step that an earlier result can be restored to. `step` is undefined if its inputs are unknown. */
interface RestoreTarget {
  path: Path;
  item: string;
  key?: string;
  resultId?: string;
  step?: ReadyStep;
}

const WINNER_REMOVED_MESSAGE =
  "The candidate that this result chose is no longer among the node's candidates. Restore that candidate first.";

/** Stores the designer's decisions about a node's results: restoring, pinning and choosing. */
export class ResultOverrides {
  constructor(
    private readonly db: Pick<Database, "transaction">,
    private readonly workflows: Pick<WorkflowStore, "get">,
    private readonly nodeRegistry: NodeRegistry,
    private readonly results: ResultStore,
    private readonly latestSteps: LatestStepStore,
    private readonly pins: PinStore,
    private readonly choices: ChoiceStore,
    private readonly assets: Pick<AssetStore, "hasWithOwnFiles">,
  ) {}

  /**
   * Makes an earlier result the node's output until its parameters or inputs change, and returns the step's path.
   * `evaluateWorkflow` returns a finished estimator, which has the current inputs and cache key of each step.
   */
  async restoreResult(
    workflowId: string,
    nodeId: string,
    resultId: string,
    evaluateWorkflow: () => Promise<CostEstimator>,
  ): Promise<Path> {
    const { db, results, latestSteps, pins } = this;
    this.#assertReusable(workflowId, nodeId);
    const result = results.get(workflowId, nodeId, resultId);
    if (!hasAllAssets(result, this.assets)) {
      const message = "This intermediate image was deleted to save space. Use its settings to make it again.";
      throw new AppError("conflict", message);
    }
    results.clearDraftFlag(resultId);
    const estimator = await evaluateWorkflow();
    const { loadedWorkflow, evaluator } = estimator;

    const { path, item, key, step } = this.#findTarget(result, estimator);
    const slot = { workflowId, nodeId, item };
    const displayedStep = latestSteps.getAtPath(workflowId, nodeId, path)?.step;
    const { choice } = result.details;
    if (choice && this.#getDefinition(workflowId, nodeId).choice) {
      const candidates = (step && getChoiceCandidates(step)) ?? displayedStep?.details?.choice?.candidates ?? [];
      const index = findWinnerIndex(result, candidates);
      if (index === undefined) throw new AppError("conflict", WINNER_REMOVED_MESSAGE);
      this.#storeChoice(slot, path, candidates, index);
      return path;
    }

    const verdictStep = step && isVerdict(step, loadedWorkflow) ? step : undefined;
    if (verdictStep && !getJudgedCandidates(result.details)) {
      const message = "The candidates of this verdict were not recorded. Use Run from here to judge again.";
      throw new AppError("conflict", message);
    }
    const output = verdictStep ? rebaseVerdict(result, verdictStep, loadedWorkflow) : result;
    if (!output) throw new AppError("conflict", WINNER_REMOVED_MESSAGE);
    const verdictKey = verdictStep && key && getRestoredVerdictKey(evaluator.resolveStep(verdictStep));
    const { branchId, branchIndex, totalBranches } = displayedStep ?? {};
    const { outputs, details } = output;
    const fields = { nodeId, path, cached: true, outputs, details, resultId, branchId, branchIndex, totalBranches };
    db.transaction(() => {
      for (const cacheKey of [key, verdictKey]) if (cacheKey) results.setCacheEntry(slot, cacheKey, resultId);
      if (pins.getPinnedNodeIds(workflowId).has(nodeId)) pins.set(slot, path, resultId);
      latestSteps.set(workflowId, { step: { ...fields, status: "done" }, item, key });
    });
    return path;
  }

  setPinned(workflowId: string, nodeId: string, isPinned: boolean): void {
    const { db, results, latestSteps, pins } = this;
    if (isPinned) this.#assertReusable(workflowId, nodeId);
    const stepsWithResults = latestSteps.listByNode(workflowId, nodeId).filter(({ step }) => step.resultId);
    if (isPinned && stepsWithResults.length === 0) {
      throw new AppError("conflict", `Node “${nodeId}” has no result to pin yet. Run it first.`);
    }
    db.transaction(() => {
      pins.clear(workflowId, nodeId);
      for (const { step, item } of isPinned ? stepsWithResults : []) {
        results.clearDraftFlag(step.resultId as string);
        pins.set({ workflowId, nodeId, item }, step.path, step.resultId as string);
      }
    });
  }

  /** Chooses among the candidates that the node displays. A null `index` rejects them all, or clears an override. */
  chooseCandidate(workflowId: string, nodeId: string, { path, index, candidate }: ChoiceRequest): void {
    const { choice, label } = this.#getDefinition(workflowId, nodeId);
    if (!choice) {
      throw new AppError("invalid", `Node “${nodeId}” (${label}) has no candidates. Choose on a Pick or a Router.`);
    }
    const latestStep = this.latestSteps.getAtPath(workflowId, nodeId, path);
    const candidates = latestStep?.step.details?.choice?.candidates;
    if (!latestStep || !candidates) {
      throw new AppError(
        "conflict",
        `Node “${nodeId}” has no candidates at path [${path}] yet. Run the workflow first.`,
      );
    }

    const hasMoved = index !== null && candidate && findCandidateIndex(candidate, [candidates[index] ?? null]) !== 0;
    const chosenIndex = hasMoved ? findCandidateIndex(candidate, candidates) : index;
    if (chosenIndex === undefined)
      throw new AppError("conflict", `Candidate ${index} has been replaced. Choose again.`);
    if (chosenIndex !== null && !candidates[chosenIndex]) {
      const reason = chosenIndex < candidates.length ? "failed" : `is not among the ${candidates.length} candidates`;
      throw new AppError("invalid", `Candidate ${index} ${reason}. Choose another.`);
    }
    this.#storeChoice({ workflowId, nodeId, item: latestStep.item }, path, candidates, chosenIndex);
  }

  /** The latest choice takes precedence over the item's pin and any result that was restored to it. */
  #storeChoice(slot: ResultSlot, path: Path, candidates: Candidates, chosenIndex: number | null): void {
    const { db, choices, pins, results } = this;
    const clearsOverride = chosenIndex === null && !this.#getDefinition(slot.workflowId, slot.nodeId).choice?.waits;
    db.transaction(() => {
      if (clearsOverride) choices.clear(slot);
      else choices.add(slot, { path, candidates, candidatesHash: hashJson(candidates), chosen: chosenIndex });
      pins.supersedePins(slot);
      results.deleteCacheEntries(slot);
    });
  }

  /** Finds the step of the item that `result` was produced for. A path index identifies only a copy or a round. */
  #findTarget(result: StoredResult, { loadedWorkflow, evaluatedSteps }: CostEstimator): RestoreTarget {
    const { workflow, graph } = loadedWorkflow;
    const { nodeId } = result;
    const targets: RestoreTarget[] = [
      ...evaluatedSteps
        .filter(({ step }) => step.node.id === nodeId && !step.blockedResult)
        .map((record) => ({ ...record, path: record.step.frame.path, item: getItemKey(record.step.frame) })),
      ...this.latestSteps
        .listByNode(workflow.id, nodeId)
        .map(({ step: { path, resultId }, item, key }) => ({ path, resultId, item, key })),
    ];
    const sameItemTarget = targets.find(({ item }) => item === result.item);
    if (sameItemTarget) return sameItemTarget;

    const isRenamedItem = ({ resultId }: RestoreTarget): boolean =>
      resultId !== undefined && this.results.get(workflow.id, nodeId, resultId).item === result.item;
    const scope = graph.nodes.get(nodeId)?.scope ?? [];
    const isSameCopy = ({ path, item }: RestoreTarget): boolean =>
      path.length === result.path.length &&
      scope.every(({ opener }, depth) => {
        const node = graph.nodes.get(opener);
        if (node?.definition?.getMaxRepeatCount?.(node.params)) return path[depth] === result.path[depth];
        return item.split("/")[depth] === result.item.split("/")[depth];
      });
    const winnerTargets = targets.filter(
      ({ step }) => findWinnerIndex(result, (step && getChoiceCandidates(step)) ?? []) !== undefined,
    );
    const target =
      targets.find(isRenamedItem) ?? targets.find(isSameCopy) ?? (winnerTargets.length === 1 && winnerTargets[0]);
    if (target) return target;
    const message = "The item that this result was made for is no longer in the workflow. Add the item again first.";
    throw new AppError("conflict", message);
  }

  #assertReusable(workflowId: string, nodeId: string): void {
    const { alwaysRuns, label } = this.#getDefinition(workflowId, nodeId);
    if (alwaysRuns) {
      throw new AppError("invalid", `Every run executes ${label} again, so its results cannot be pinned or restored.`);
    }
  }

  #getDefinition(workflowId: string, nodeId: string): NodeDefinition {
    const node = this.workflows.get(workflowId).nodes.find(({ id }) => id === nodeId);
    const definition = this.nodeRegistry.get(node?.type ?? "");
    if (!definition) throw new AppError("not-found", `This workflow has no node “${nodeId}” that Burnish can run.`);
    return definition;
  }
}

/** Returns the index in `candidates` of the first candidate that `result` chose. */
function findWinnerIndex({ details: { choice } }: StoredResult, candidates: Candidates): number | undefined {
  return findCandidateIndex(choice?.candidates[choice.chosen[0] ?? -1], candidates);
}
