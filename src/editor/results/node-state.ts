import type { Step, StepStatus } from "../../core/workflow/run";
import { getNodeResults, useIsOutOfDate, useResults } from "./result-store";

export type NodeState =
  "idle" | "out-of-date" | "queued" | "running" | "waiting" | "done" | "reused" | "skipped" | "failed";

export type StatusCounts = Record<StepStatus | "reused", number>;

// Every node's selector calls `countStatuses` on every frame of a run, and most `steps` arrays are unchanged.
const statusCountCache = new WeakMap<readonly Step[], StatusCounts>();

export function countStatuses(steps: readonly Step[]): StatusCounts {
  const cachedCounts = statusCountCache.get(steps);
  if (cachedCounts) return cachedCounts;
  const counts = { queued: 0, running: 0, waiting: 0, done: 0, failed: 0, skipped: 0, cancelled: 0, reused: 0 };
  for (const { status, cached } of steps) {
    counts[status] += 1;
    if (status === "done" && cached) counts.reused += 1;
  }
  statusCountCache.set(steps, counts);
  return counts;
}

/** A node is "failed" only if none of its steps succeeded. Otherwise its cells show which items failed. */
function getNodeState(steps: readonly Step[], isOutOfDate: boolean): NodeState {
  const counts = countStatuses(steps);
  if (steps.length === 0) return "idle";
  if (counts.running) return "running";
  if (counts.waiting) return "waiting";
  if (counts.queued) return "queued";
  if (!counts.done) return counts.failed ? "failed" : "skipped";
  if (isOutOfDate) return "out-of-date";
  return counts.reused === counts.done ? "reused" : "done";
}

/** Returns the state that styles a node's outline and its incoming wires. */
export function useNodeState(nodeId: string): NodeState {
  const isOutOfDate = useIsOutOfDate(nodeId);
  return useResults((state) => getNodeState(getNodeResults(state, nodeId).steps, isOutOfDate));
}

/** Returns the number of items that a Fan-out's step produced. */
export function getItemCount({ outputs: { each } }: Step): number | undefined {
  return each?.type === "list" ? each.items.length : undefined;
}

/** Returns the total number of items in the latest steps of the Fan-out `nodeId`. */
export function useBranchCount(nodeId: string): number | undefined {
  return useResults((state) => {
    const itemCounts = getNodeResults(state, nodeId).steps.flatMap((step) => getItemCount(step) ?? []);
    return itemCounts.length > 0 ? itemCounts.reduce((sum, count) => sum + count) : undefined;
  });
}
