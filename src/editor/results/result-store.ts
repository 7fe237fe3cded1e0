import { useShallow } from "zustand/react/shallow";
import type { Value } from "../../core/values";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Problem } from "../../core/workflow/problem";
import type { NodeResults, Path, Step } from "../../core/workflow/run";
import { useDocument, useProblems } from "../document/document";
import { createSessionHook } from "../session/active-session";
import type { ResultsState } from "./result-events";

const EMPTY_NODE_RESULTS: NodeResults = { steps: [], pinned: false };

export const useResults = createSessionHook(({ results }) => results.resultsQuery);

export const useRunEstimate = createSessionHook(({ results }) => results.estimateQuery);

export function getNodeResults({ nodes }: Pick<ResultsState, "nodes">, nodeId: string): NodeResults {
  return (Object.hasOwn(nodes, nodeId) && nodes[nodeId]) || EMPTY_NODE_RESULTS;
}

export function useSteps(nodeId: string): Step[] {
  return useResults((state) => getNodeResults(state, nodeId).steps);
}

export function usePinned(nodeId: string): boolean {
  return useResults((state) => getNodeResults(state, nodeId).pinned);
}

export function useIsOutOfDate(nodeId: string): boolean {
  return useRunEstimate(({ outOfDateIds }) => outOfDateIds.has(nodeId));
}

export function useNodeProblems(nodeId: string): Problem[] {
  const serverProblems = useRunEstimate(
    useShallow((state) => state.serverProblems.filter((problem) => problem.nodeId === nodeId)),
  );
  return [...useProblems(nodeId), ...serverProblems];
}

export function useWorkflowProblems(): Problem[] {
  return [...useDocument(({ graph }) => graph.problems), ...useRunEstimate((state) => state.serverProblems)];
}

/** Returns the step whose outputs a step at `path` reads: the one whose path is a prefix of `path`. */
export function findStepAtPath(steps: readonly Step[], path: Path): Step | undefined {
  return steps.find((step) => step.path.every((index, depth) => path[depth] === index));
}

/** Returns the value that a step at `path` would read from the port. A Fan-out's step holds all items as one list. */
export function readOutput(state: ResultsState, source: GraphNode, portId: string, path: Path): Value | undefined {
  const step = findStepAtPath(getNodeResults(state, source.id).steps, path);
  const value = step?.outputs[portId];
  const isFanOutPort = source.outputs.find((port) => port.id === portId)?.opensScope === "items";
  if (!isFanOutPort || value?.type !== "list") return value;
  return value.items[path[source.scope.length] ?? 0] ?? undefined;
}

/** Returns the values at the node's input port `portId`, in the order of its wires. */
export function useInputs(nodeId: string, portId: string, path: Path): Value[] {
  const wires = useDocument((state) => state.graph.nodes.get(nodeId)?.wires) ?? [];
  return useResults(
    useShallow((state) =>
      wires.flatMap((wire) => {
        const source = wire.targetHandle === portId && useDocument.getState().graph.nodes.get(wire.source);
        return (source && readOutput(state, source, wire.sourceHandle, path)) || [];
      }),
    ),
  );
}
