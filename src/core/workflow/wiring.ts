import type { ConnectionError } from "./connection-rules";
import { type Edge, getEdgeId, type Wire, type Workflow } from "./document";
import { analyzeWires } from "./graph";
import type { NodeRegistry } from "./node-definition";
import { getReachableNodeIds, groupEdges } from "./plan";

export type ConnectionResult = { ok: true; wire: Wire } | ({ ok: false } & ConnectionError);

/** Checks whether `edge` can be added. It is rejected if it is invalid, or if it makes a downstream wire invalid. */
export function validateConnection(workflow: Workflow, registry: NodeRegistry, edge: Edge): ConnectionResult {
  if (getReachableNodeIds([edge.target], workflow.edges, "downstream").has(edge.source)) {
    return { ok: false, message: "This would form a cycle. To repeat steps, put them between Loop and Until." };
  }
  const invalidEdgeIds = new Set(analyzeWires(workflow, registry).problems.map((problem) => problem.edgeId));
  const newGraph = analyzeWires({ ...workflow, edges: [...workflow.edges, edge] }, registry);
  const edgeProblems = newGraph.problems.filter((problem) => problem.edgeId !== undefined);

  const ownProblem = edgeProblems.find((problem) => problem.edgeId === getEdgeId(edge));
  if (ownProblem) return { ok: false, message: ownProblem.message, needsFanOut: ownProblem.needsFanOut };
  const downstreamProblem = edgeProblems.find((problem) => !invalidEdgeIds.has(problem.edgeId));
  if (downstreamProblem) {
    return {
      ok: false,
      message: `At ${newGraph.nodes.get(downstreamProblem.nodeId ?? "")?.title}: ${downstreamProblem.message}`,
    };
  }
  const wire = newGraph.nodes.get(edge.target)?.wires.at(-1);
  return wire
    ? { ok: true, wire }
    : { ok: false, message: `The node “${edge.source}” or “${edge.target}” no longer exists.` };
}

/** Stores the inferred handles in edges that omit them, so that later edits cannot change the inference. */
export function fillMissingHandles(workflow: Workflow, registry: NodeRegistry): Workflow {
  const incomingWires = groupEdges(analyzeWires(workflow, registry).wires, "target");
  const edges = workflow.edges.map((edge) => {
    const wires = incomingWires.get(edge.target) ?? [];
    const index = wires.findIndex(
      (wire) =>
        wire.source === edge.source &&
        (edge.sourceHandle ?? wire.sourceHandle) === wire.sourceHandle &&
        (edge.targetHandle ?? wire.targetHandle) === wire.targetHandle,
    );
    return (index >= 0 && wires.splice(index, 1)[0]) || edge;
  });
  return { ...workflow, edges };
}
