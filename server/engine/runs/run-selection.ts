import { AppError } from "../../../src/core/errors";
import type { Wire } from "../../../src/core/workflow/document";
import type { Graph } from "../../../src/core/workflow/graph";
import { getReachableNodeIds } from "../../../src/core/workflow/plan";
import type { Path, RunRequest } from "../../../src/core/workflow/run";
import type { CacheBypass } from "../plan-step";

type StepPredicate = (nodeId: string, path: Path) => boolean;

/** The steps that one run request covers. */
export interface RunSelection {
  /** Whether the request's `from` and `path` name the step. */
  isTarget: StepPredicate;
  /** Whether the step is inside the target's rounds or branches, and so must repeat for the target's result to change. */
  isInsideTarget: StepPredicate;
  /** Whether the step is the target or is downstream of it. */
  isDownstream: StepPredicate;
  /** Whether the step feeds the target, and is not downstream of it. */
  isUpstream: StepPredicate;
  /** Run from here pays only for downstream steps and their inputs. Retry pays only for those of one item. */
  mayCallModel: StepPredicate;
}

export function createRunSelection({ from, path, free }: RunRequest, graph: Graph): RunSelection {
  if (from === undefined) {
    if (path)
      throw new AppError("invalid", `“path” is [${path}], but “from” is missing. Give the node's id as “from”.`);
    return {
      isTarget: () => false,
      isInsideTarget: () => false,
      isDownstream: () => false,
      isUpstream: () => false,
      mayCallModel: () => !free,
    };
  }
  const targetNode = graph.nodes.get(from);
  if (!targetNode) throw new AppError("not-found", `This workflow has no node “${from}” to run from.`);
  if (path && path.length !== targetNode.scope.length) {
    const message = `Invalid “path” for node “${from}”: expected ${targetNode.scope.length} indexes, received ${path.length}.`;
    throw new AppError("invalid", message);
  }
  const downstreamIds = getReachableNodeIds([from], graph.wires, "downstream");
  const sourceIds = getReachableNodeIds([from], graph.wires, "upstream");
  const upstreamIds = path ? sourceIds : getReachableNodeIds(downstreamIds, graph.wires, "upstream");
  const isSameItem: StepPredicate = (nodeId, stepPath) =>
    !path ||
    (graph.nodes.get(nodeId)?.scope ?? []).every(
      ({ opener, kind }, depth) =>
        kind === "rounds" || targetNode.scope[depth]?.opener !== opener || stepPath[depth] === path[depth],
    );
  const isNumberedBranch = ({ source, sourceHandle }: Wire): boolean =>
    source === from && targetNode.outputs.some(({ id, mode }) => id === sourceHandle && mode === "indexed");
  const isEnclosed = (nodeId: string): boolean => {
    const { scope = [], wires = [] } = graph.nodes.get(nodeId) ?? {};
    return scope.some(({ opener }) => opener === from) || wires.some(isNumberedBranch);
  };
  return {
    isTarget: (nodeId, stepPath) => nodeId === from && (!path || path.join() === stepPath.join()),
    isInsideTarget: (nodeId, stepPath) =>
      isEnclosed(nodeId) && (path ?? []).every((index, depth) => index === stepPath[depth]),
    isDownstream: (nodeId, stepPath) => downstreamIds.has(nodeId) && isSameItem(nodeId, stepPath),
    isUpstream: (nodeId) => sourceIds.has(nodeId) && !downstreamIds.has(nodeId),
    mayCallModel: (nodeId, stepPath) =>
      !free && (downstreamIds.has(nodeId) || upstreamIds.has(nodeId)) && isSameItem(nodeId, stepPath),
  };
}

/** The selections of a run's own request and of each Retry that has joined the run. */
export class RunRequests {
  readonly #selections: [initial: RunSelection, ...retries: RunSelection[]];

  /** `hasTargetInputs` is true if the step that `request.from` names was not skipped, so that no failure blocks it. */
  constructor(
    readonly request: RunRequest,
    graph: Graph,
    private readonly hasTargetInputs = false,
  ) {
    this.#selections = [createRunSelection(request, graph)];
  }

  /** Applies the request to `graph`. If `from` or `path` is invalid there, it covers the same nodes as before. */
  reloadGraph(graph: Graph): void {
    const { from, path } = this.request;
    const targetNode = graph.nodes.get(from ?? "");
    const isValid = from === undefined || (targetNode && (!path || path.length === targetNode.scope.length));
    if (isValid) this.#selections[0] = createRunSelection(this.request, graph);
  }

  addRetry(selection: RunSelection): void {
    this.#selections.push(selection);
  }

  mayCallModel(nodeId: string, path: Path): boolean {
    return this.#selections.some((selection) => selection.mayCallModel(nodeId, path));
  }

  /** Retrying a failure that the target has gone on without would change its inputs, and repeat the calls before it. */
  keepsFailure(nodeId: string, path: Path): boolean {
    return this.hasTargetInputs && this.#selections[0].isUpstream(nodeId, path);
  }

  getCacheBypass(nodeId: string, path: Path): CacheBypass {
    const [initialSelection] = this.#selections;
    if (this.#selections.some((selection) => selection.isTarget(nodeId, path))) return "all";
    if (initialSelection.isInsideTarget(nodeId, path)) return "unpinned";
    return this.request.fresh && initialSelection.mayCallModel(nodeId, path) ? "unpinned" : undefined;
  }
}
