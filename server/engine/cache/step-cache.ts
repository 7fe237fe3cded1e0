import { flattenValue, type ListValue } from "../../../src/core/values";
import type { Result } from "../../../src/core/workflow/run";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Database } from "../../storage/database";
import type { LatestStepStore } from "../../storage/repositories/latest-steps";
import type { Pin } from "../../storage/repositories/pins";
import type { CacheAddress, ResultStore } from "../../storage/repositories/results";
import { getJudgedCandidates, mapIndexes } from "../choices/candidates";
import { getChoiceCandidates } from "../choices/choice-resolver";
import { getRestoredVerdictKey, isVerdict, rebaseVerdict } from "../choices/verdicts";
import type { CacheEntry, StepPolicy } from "../plan-step";
import { isItemPresent } from "../scheduler/scope-frame";
import type { ReadyStep, StepLocation, StepResult } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import { computeRequestKey } from "./request-key";
import { getResultSlot, type ResolvedStep } from "./resolved-step";

/** Whether every asset of `result` exists. Intermediate assets may have been evicted. */
export function hasAllAssets(
  { outputs, details }: Pick<Result, "outputs" | "details">,
  assets: Pick<AssetStore, "hasWithOwnFiles">,
): boolean {
  const values = [...Object.values(outputs).flatMap(flattenValue), ...(details.files ?? [])];
  return values.every((value) => !("asset" in value) || assets.hasWithOwnFiles(value.asset));
}

/** Looks up stored results for `planStep`. Use one instance for each evaluation. */
export class StepCache {
  /** Prevents two items with identical requests from adopting one cache entry. */
  readonly #adoptedKeys = new Set<string>();

  constructor(
    private readonly loadedWorkflow: LoadedWorkflow,
    private readonly db: Pick<Database, "transaction">,
    private readonly results: ResultStore,
    private readonly latestSteps: Pick<LatestStepStore, "getAtPath">,
    private readonly assets: AssetStore,
  ) {}

  /** Returns undefined if an asset of the pinned result was evicted, or its winner is no longer a candidate. */
  findPinnedResult(step: ReadyStep, { resultId }: Pin): StepResult | undefined {
    const storedResult = this.results.get(this.loadedWorkflow.workflow.id, step.node.id, resultId);
    // The winner of a verdict whose candidates were not recorded cannot be identified.
    if (isVerdict(step, this.loadedWorkflow) && !getJudgedCandidates(storedResult.details)) return undefined;
    const result = this.#toReusableResult(storedResult, step);
    return result && withCurrentCandidates(result, step);
  }

  /** `policy` only avoids the queries whose answers `planStep` would not read. */
  lookUpStep(step: ResolvedStep, { mode, mayCallModel }: StepPolicy): CacheEntry {
    const { slot, key, callsModel } = step;
    const { result: entryResult, failure: error } = this.results.getCacheEntry(slot, key);
    const restoredKey = getRestoredVerdictKey(step);
    const storedResult = (restoredKey && this.results.getCacheEntry(slot, restoredKey).result) || entryResult;
    const result = storedResult && this.#toReusableResult(storedResult, step);
    const mayDisplayError = !callsModel && !step.runner.isInstant && (!result || step.definition.alwaysRuns);
    return {
      resultId: entryResult?.id,
      result,
      isDraft: storedResult?.draft,
      error,
      isRerunPending: callsModel && mayCallModel && this.results.isRerunPending(slot, key),
      sharedResult: step.isShareable && !result ? this.#findSharedResult(key) : undefined,
      displayedError: mode === "estimate" && mayDisplayError ? this.#findDisplayedError(step) : undefined,
    };
  }

  /** Returns the list in the step's latest result, under any cache key. */
  findLatestList(location: StepLocation): ListValue | undefined {
    const result = this.results.getLatest(getResultSlot(this.loadedWorkflow.workflow.id, location));
    const [list] = Object.values(result?.outputs ?? {});
    return list?.type === "list" ? list : undefined;
  }

  clearDraftFlag({ resultId }: StepResult): void {
    if (resultId) this.results.clearDraftFlag(resultId);
  }

  /** Whether the step's result is paid for, and no request key is stored under its cache key. */
  needsRequestKey({ callsModel, runner, slot, key }: ResolvedStep): boolean {
    return (callsModel || runner.adoptResults !== undefined) && !this.results.getRequestKey(slot, key);
  }

  computeRequestKey(step: ResolvedStep): Promise<string> {
    return computeRequestKey(step, this.loadedWorkflow, this.assets);
  }

  setRequestKey({ slot, key }: ResolvedStep, requestKey: string): void {
    this.results.setRequestKey(slot, key, requestKey);
  }

  /**
   * If the step has no cache entry, finds one with `requestKey` and returns the step under which to look it up. With
   * `mayWrite`, the entry is moved to the step's key and `onMove` is called in the same transaction.
   */
  adoptEntry(
    step: ResolvedStep,
    requestKey: string,
    mayWrite: boolean,
    onMove: (source: CacheAddress) => void,
  ): ResolvedStep | undefined {
    const { slot, key } = step;
    const hasEntry = this.results.getRequestKey(slot, key) !== undefined;
    const source = hasEntry ? undefined : this.#findAdoptableEntry(step, requestKey);
    if (!source) return undefined;
    this.#adoptedKeys.add(source.key);
    if (!mayWrite) return { ...step, slot: { ...slot, item: source.item }, key: source.key };
    this.db.transaction(() => {
      this.results.moveCacheEntry(slot, source, { item: slot.item, key });
      onMove(source);
    });
    return step;
  }

  /** Prefers the entry of the same item, then that of the removed item that was last displayed at the same path. */
  #findAdoptableEntry({ slot, frame }: ResolvedStep, requestKey: string): CacheAddress | undefined {
    const entries = this.results
      .findByRequestKey(slot, requestKey)
      .filter(({ item, key }) => !this.#adoptedKeys.has(key) && (item === slot.item || !isItemPresent(item, frame)));
    if (entries.length < 2) return entries[0];
    const previousItem = this.latestSteps.getAtPath(slot.workflowId, slot.nodeId, frame.path)?.item;
    return (
      entries.find(({ item }) => item === slot.item) ?? entries.find(({ item }) => item === previousItem) ?? entries[0]
    );
  }

  #findSharedResult(key: string): StepResult | undefined {
    const result = this.results.findBySharedKey(key);
    if (!result || !hasAllAssets(result, this.assets)) return undefined;
    return { status: "done", cached: true, outputs: result.outputs, details: result.details };
  }

  #findDisplayedError({ slot, key, frame }: ResolvedStep): CacheEntry["displayedError"] {
    const latestStep = this.latestSteps.getAtPath(slot.workflowId, slot.nodeId, frame.path);
    return latestStep?.key === key && latestStep.step.status === "failed" ? latestStep.step.error : undefined;
  }

  #toReusableResult(result: Result, step: ReadyStep): StepResult | undefined {
    const output = hasAllAssets(result, this.assets) ? rebaseVerdict(result, step, this.loadedWorkflow) : undefined;
    if (!output) return undefined;
    return { status: "done", cached: true, resultId: result.id, outputs: output.outputs, details: output.details };
  }
}

/** A pinned Router or Pick keeps its output, and lists the current candidates. */
function withCurrentCandidates(result: StepResult, step: ReadyStep): StepResult {
  const candidates = step.blockedResult ? undefined : getChoiceCandidates(step);
  const choice = result.details?.choice;
  if (!candidates || !choice) return result;
  const newIndexes = mapIndexes(choice.candidates, candidates);
  const chosen = choice.chosen.flatMap((index) => newIndexes[index] ?? []);
  return { ...result, details: { ...result.details, choice: { ...choice, candidates, chosen } } };
}
