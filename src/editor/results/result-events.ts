import type { StudioEvent } from "../../core/events";
import { compareByPath, getStepKey, type NodeResults, type RunSummary, type Step } from "../../core/workflow/run";

export interface Progress {
  stage?: string;
  text: string;
}

export interface ResultsState {
  /** Keyed by node id. Each node's steps are sorted by path. */
  nodes: Record<string, NodeResults>;
  /** The progress of the running steps, keyed by `getStepKey`. */
  progress: Record<string, Progress>;
  run: RunSummary | null;
}

export function isPending({ status }: Step): boolean {
  return status === "queued" || status === "running";
}

/** Gives each pending step the outputs of the previous step at its path, so that nodes do not flicker during a run. */
export function retainPreviousOutputs(steps: readonly Step[], previousSteps: readonly Step[]): Step[] {
  const previousByPath = new Map(previousSteps.map((step) => [step.path.join(), step]));
  return steps.map((step) => {
    const previous = isPending(step) && previousByPath.get(step.path.join());
    return previous && previous !== step ? { ...step, outputs: previous.outputs, details: previous.details } : step;
  });
}

/** Merges by path. Drops steps with a different path length, which date from before the node changed its scope. */
function mergeSteps(previousSteps: readonly Step[], newSteps: readonly Step[]): Step[] {
  const pathLength = newSteps.at(-1)?.path.length;
  const steps = [...previousSteps, ...retainPreviousOutputs(newSteps, previousSteps)].filter(
    ({ path }) => path.length === pathLength,
  );
  return [...new Map(steps.map((step) => [step.path.join(), step])).values()].sort(compareByPath);
}

/** Returns `state` with `events` applied. The entry of a node without a step event keeps its identity. */
export function applyEvents(state: ResultsState, events: readonly StudioEvent[]): ResultsState {
  const newStepsByNode = new Map<string, Step[]>();
  const progress = { ...state.progress };
  let { run } = state;

  for (const event of events) {
    if (event.type === "run" && (!run || event.run.startedAt >= run.startedAt)) run = event.run;
    if (event.type === "step") {
      const steps = newStepsByNode.get(event.step.nodeId) ?? [];
      steps.push(event.step);
      newStepsByNode.set(event.step.nodeId, steps);
      if (event.step.status !== "running") delete progress[getStepKey(event.step)];
    }
    if (event.type === "step-progress") {
      const previous = progress[getStepKey(event)];
      const isSameStage = previous && (event.stage ?? previous.stage) === previous.stage;
      const text = (isSameStage ? previous.text : "") + (event.text ?? "");
      progress[getStepKey(event)] = { stage: event.stage ?? previous?.stage, text };
    }
  }

  const nodes = newStepsByNode.size > 0 ? { ...state.nodes } : state.nodes;
  for (const [nodeId, steps] of newStepsByNode) {
    nodes[nodeId] = { pinned: false, ...nodes[nodeId], steps: mergeSteps(nodes[nodeId]?.steps ?? [], steps) };
  }
  return { nodes, progress, run };
}

/** Returns `nodeIds` without the nodes that have a step in `events`. Returns the same set if there are none. */
export function removeEvaluatedNodes(
  nodeIds: ReadonlySet<string>,
  events: readonly StudioEvent[],
): ReadonlySet<string> {
  const evaluatedIds = new Set(events.flatMap((event) => (event.type === "step" ? event.step.nodeId : [])));
  const remainingIds = [...nodeIds].filter((nodeId) => !evaluatedIds.has(nodeId));
  return remainingIds.length < nodeIds.size ? new Set(remainingIds) : nodeIds;
}
