import type { ErrorInfo } from "../../../src/core/errors";
import { NO_SPEND } from "../../../src/core/models";
import { flattenValue, type Value } from "../../../src/core/values";
import type { Path, StepDetails } from "../../../src/core/workflow/run";
import type { Database } from "../../storage/database";
import { GroupCommit } from "../../storage/group-commit";
import { createId } from "../../storage/ids";
import type { LatestStepStore } from "../../storage/repositories/latest-steps";
import type { ResultStore } from "../../storage/repositories/results";
import type { WorkflowStore } from "../../storage/repositories/workflows";
import { hashJson } from "../cache/hash";
import type { ResolvedStep } from "../cache/resolved-step";
import { getRestoredVerdictKey } from "../choices/verdicts";
import type { Evaluator } from "../evaluator";
import type { StepLocation, StepResult } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";

/** Stores the results of one run or preview, and updates what the canvas displays when it ends. */
export class ResultWriter {
  readonly #groupCommit: GroupCommit;
  readonly #resultIdPrefix = createId();
  #resultCount = 0;
  readonly #pathsByNode = new Map<string, Path[]>();
  readonly #pendingNodeIds = new Set<string>();
  /** By node id: the first asset in the outputs of the node's steps. */
  readonly #firstAssets = new Map<string, string>();

  constructor(
    private readonly db: Database,
    private readonly results: ResultStore,
    private readonly latestSteps: Pick<LatestStepStore, "listByNode" | "deleteOtherPaths">,
    private readonly workflows: Pick<WorkflowStore, "setCover">,
  ) {
    this.#groupCommit = new GroupCommit(db);
  }

  /** Returns `result` with its `resultId`. A draft is deleted once no node displays it. */
  async saveResult(
    step: ResolvedStep,
    result: StepResult,
    { isDraft, keepsDisplayedEntry }: { isDraft: boolean; keepsDisplayedEntry?: boolean },
  ): Promise<StepResult> {
    const { results } = this;
    const { node, frame, params, definition, slot, key } = step;
    const { outputs = {}, details = {}, spend = NO_SPEND } = result;
    const lastResult = definition.alwaysRuns ? results.getCacheEntry(slot, key).result : undefined;
    if (lastResult && hashJson([lastResult.outputs, lastResult.details]) === hashJson([outputs, details])) {
      if (!isDraft && lastResult.draft) results.clearDraftFlag(lastResult.id);
      // An identical rerun inserts no result, so its pending rerun is cleared by updating the cache entry.
      if (!isDraft && step.callsModel) results.setCacheEntry(slot, key, lastResult.id);
      return { ...result, resultId: lastResult.id };
    }
    // Sequential ids keep 1,000 results on few pages of the database index.
    const id = this.#resultIdPrefix + (this.#resultCount++).toString(36).padStart(3, "0");
    const record = { id, createdAt: Date.now(), nodeId: node.id, path: frame.path, outputs, params, details, spend };
    const forwardsInputs = definition.family === "flow" || definition.family === "input";
    const galleryAsset = forwardsInputs ? undefined : findFirstAsset(outputs);
    const restoredKey = getRestoredVerdictKey(step);
    await this.#groupCommit.write(() => {
      if (restoredKey && !keepsDisplayedEntry) results.deleteCacheEntries(slot, restoredKey);
      results.add(slot, key, record, { draft: isDraft, shared: step.isShareable, galleryAsset, keepsDisplayedEntry });
    });
    return { ...result, resultId: id };
  }

  cacheError({ slot, key }: ResolvedStep, error: ErrorInfo): void {
    this.results.cacheError(slot, key, error);
  }

  updateDetails(changes: { resultId: string; details: StepDetails }[]): void {
    this.db.transaction(() => {
      for (const { resultId, details } of changes) this.results.updateDetails(resultId, details);
    });
  }

  /** Marks the calls that run `runId` will repeat, so that the next run makes them if this one is interrupted. */
  markRerunsPending(
    { workflow, graph }: LoadedWorkflow,
    runId: string,
    willRepeat: (nodeId: string, path: Path) => boolean,
  ): void {
    this.db.transaction(() => {
      for (const { id: nodeId, definition } of graph.nodes.values()) {
        for (const { step, item, key } of definition?.getPlannedCalls
          ? this.latestSteps.listByNode(workflow.id, nodeId)
          : []) {
          const slot = { workflowId: workflow.id, nodeId, item };
          if (key && willRepeat(nodeId, step.path)) this.results.markRerunPending(slot, key, runId);
        }
      }
    });
  }

  /** Records a step that has ended, for `deleteRemovedSteps` and `updateCover`. */
  trackStep({ node, frame }: StepLocation, result: StepResult): void {
    const paths = this.#pathsByNode.get(node.id) ?? [];
    this.#pathsByNode.set(node.id, paths);
    paths.push(frame.path);
    if (result.status === "pending") this.#pendingNodeIds.add(node.id);
    const asset = this.#firstAssets.get(node.id) ?? findFirstAsset(result.outputs);
    if (asset) this.#firstAssets.set(node.id, asset);
  }

  clearTrackedSteps(): void {
    for (const collection of [this.#pathsByNode, this.#pendingNodeIds, this.#firstAssets]) collection.clear();
  }

  /** Deletes the displayed steps of removed items, for the nodes whose items are all known. Returns whether any existed. */
  deleteRemovedSteps(
    { loadedWorkflow: { workflow, graph }, pendingScopeIds }: Evaluator,
    isExcluded: (nodeId: string) => boolean = () => false,
  ): boolean {
    const completeNodes = [...graph.nodes.values()].filter(
      ({ id, scope }) =>
        !isExcluded(id) && !this.#pendingNodeIds.has(id) && !scope.some(({ opener }) => pendingScopeIds.has(opener)),
    );
    const deleteSteps = ({ id }: { id: string }): boolean =>
      this.latestSteps.deleteOtherPaths(workflow.id, id, this.#pathsByNode.get(id) ?? []);
    return this.db.transaction(() => completeNodes.map(deleteSteps)).includes(true);
  }

  deleteUnusedDrafts(workflowId: string): void {
    this.results.deleteUnusedDrafts(workflowId);
  }

  /** Sets the workflow's cover to an asset of the last node in wave order that has one. */
  updateCover({ workflow, graph }: LoadedWorkflow): void {
    const cover = this.#firstAssets.get(graph.waves.flat().findLast((id) => this.#firstAssets.has(id)) ?? "");
    if (cover) this.workflows.setCover(workflow.id, cover);
  }
}

function findFirstAsset(outputs: Record<string, Value> = {}): string | undefined {
  return Object.values(outputs)
    .flatMap(flattenValue)
    .find((value) => "asset" in value)?.asset;
}
