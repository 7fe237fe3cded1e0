import { type ConnectionError, checkPortShape } from "../../core/workflow/connection-rules";
import { type Edge, getEdgeId, type Wire, type Workflow } from "../../core/workflow/document";
import { analyzeWires, type Graph } from "../../core/workflow/graph";
import { getReachableNodeIds } from "../../core/workflow/plan";
import { getOutputScope } from "../../core/workflow/scopes";
import { validateConnection } from "../../core/workflow/wiring";
import { nodeRegistry } from "../../nodes";
import { getNodeSize } from "../layout/node-bounds";
import { getNodesBetween } from "../layout/regions";
import { NODE_GAP } from "../layout/rows";
import { createNodeId } from "./ids";

/** The updated workflow and its new wire, or the reason why the connection is invalid. */
export type ConnectResult = { workflow: Workflow; wire: Wire } | ConnectionError;

/** `validateConnection` analyzes the entire workflow, so only this many of the best-ranked wires are validated. */
const MAX_CANDIDATE_WIRES = 6;

export function removeEdges(workflow: Workflow, edges: readonly Edge[]): Workflow {
  const ids = new Set(edges.map(getEdgeId));
  return { ...workflow, edges: workflow.edges.filter((edge) => !ids.has(getEdgeId(edge))) };
}

/** Returns a wire for each pair of ports that matches `edge`, sorted from most to least likely. */
export function getCandidateWires(graph: Graph, edge: Edge): Wire[] {
  const [source, target] = [graph.nodes.get(edge.source), graph.nodes.get(edge.target)];
  if (!source || !target) return [];
  const connectedOutputIds = new Set(
    graph.wires.filter((wire) => wire.source === source.id).map((wire) => wire.sourceHandle),
  );
  const outputMode = source.outputs.find((port) => connectedOutputIds.has(port.id))?.mode;
  const inputMode = target.inputs.find((port) => target.shapes[port.id])?.mode;
  const outputs = source.outputs.filter(({ id }) => (edge.sourceHandle ?? id) === id);
  const inputs = target.inputs.filter(({ id }) => (edge.targetHandle ?? id) === id);
  const pairs = outputs.flatMap((from) =>
    inputs.map((to) => {
      const shapeError = checkPortShape(from.shape, to);
      const penalties = [
        shapeError && !shapeError.needsFanOut,
        (outputMode && from.mode !== outputMode) || (inputMode && to.mode !== inputMode),
        target.shapes[to.id] && !to.multiple,
        to.closesScope && getOutputScope(source, from).length === 0,
        from.secondary,
        to.secondary,
        from.mode === "indexed" && connectedOutputIds.has(from.id),
        shapeError,
        to.optional,
        to.types.length > 2,
      ];
      const rank = penalties.reduce((sum: number, penalty) => 2 * sum + (penalty ? 1 : 0), 0);
      return { rank, wire: { source: source.id, sourceHandle: from.id, target: target.id, targetHandle: to.id } };
    }),
  );
  return pairs.sort((a, b) => a.rank - b.rank).map(({ wire }) => wire);
}

/** Adds `edge`, and infers any handle that it omits. Inserts a Fan-out between a list and a single-value port. */
export function connectNodes(workflow: Workflow, edge: Edge): ConnectResult {
  const graph = analyzeWires(workflow, nodeRegistry);
  let firstError: ConnectionError | undefined;
  for (const wire of getCandidateWires(graph, edge).slice(0, MAX_CANDIDATE_WIRES)) {
    const validation = validateConnection(workflow, nodeRegistry, wire);
    if (validation.ok) return { workflow: { ...workflow, edges: [...workflow.edges, wire] }, wire };
    if (validation.needsFanOut) return connectThroughFanOut(workflow, wire);
    firstError ??= validation;
  }
  const [source, target] = [graph.nodes.get(edge.source), graph.nodes.get(edge.target)];
  return (
    firstError ?? {
      message: source?.outputs.length ? `${target?.title} has no input.` : `${source?.title} has no output.`,
    }
  );
}

function connectThroughFanOut(workflow: Workflow, wire: Wire): ConnectResult {
  const id = createNodeId("fanout", workflow);
  return insertNodeIntoEdge({ ...workflow, nodes: [...workflow.nodes, { id, type: "fanout", data: {} }] }, wire, id);
}

/** Replaces `wire` with one wire into `entryNodeId` and one wire out of `exitNodeId`. */
export function insertNodeIntoEdge(
  workflow: Workflow,
  wire: Wire,
  entryNodeId: string,
  exitNodeId = entryNodeId,
): ConnectResult {
  const incomingResult = connectNodes(removeEdges(workflow, [wire]), {
    source: wire.source,
    sourceHandle: wire.sourceHandle,
    target: entryNodeId,
  });
  if (!("workflow" in incomingResult)) return incomingResult;
  const outgoingResult = connectNodes(incomingResult.workflow, {
    source: exitNodeId,
    target: wire.target,
    targetHandle: wire.targetHandle,
  });
  return "workflow" in outgoingResult
    ? { ...outgoingResult, workflow: positionInsertedNodes(outgoingResult.workflow, wire) }
    : outgoingResult;
}

/** Positions the new nodes between `source` and `target` in a row, and shifts the downstream nodes right to fit them. */
function positionInsertedNodes(workflow: Workflow, { source, target }: Wire): Workflow {
  const graph = analyzeWires(workflow, nodeRegistry);
  const positions = new Map(workflow.nodes.map(({ id, position }) => [id, position]));
  const [from, to] = [positions.get(source), positions.get(target)];
  if (!from || !to || to.x < from.x) return workflow;
  const pathNodeIds = getNodesBetween([source], [target], workflow.edges);
  let nextX = from.x;
  for (const node of graph.nodes.values()) {
    if (node.id === target || !pathNodeIds.includes(node.id)) continue;
    const position = positions.get(node.id) ?? { x: nextX, y: to.y };
    positions.set(node.id, position);
    nextX = Math.max(nextX, position.x + getNodeSize(node).width + NODE_GAP);
  }
  for (const id of getReachableNodeIds([target], workflow.edges, "downstream")) {
    const position = positions.get(id);
    if (position && nextX > to.x) positions.set(id, { ...position, x: position.x + Math.round(nextX - to.x) });
  }
  return { ...workflow, nodes: workflow.nodes.map((node) => ({ ...node, position: positions.get(node.id) })) };
}

/** Removes the nodes `ids`, and connects their sources to their targets wherever the resulting wire is valid. */
export function removeNodesAndReconnect(workflow: Workflow, ids: ReadonlySet<string>): Workflow {
  const { wires } = analyzeWires(workflow, nodeRegistry);
  const incomingWires = wires.filter(({ target }) => ids.has(target));
  let result: Workflow = {
    ...removeEdges(
      workflow,
      wires.filter(({ source, target }) => ids.has(source) || ids.has(target)),
    ),
    nodes: workflow.nodes.filter(({ id }) => !ids.has(id)),
  };
  for (const { source, target, targetHandle } of wires.filter(
    (wire) => ids.has(wire.source) && !ids.has(wire.target),
  )) {
    const upstreamIds = getReachableNodeIds([source], incomingWires, "upstream");
    const replacementWire = incomingWires
      .filter((wire) => upstreamIds.has(wire.target) && !ids.has(wire.source))
      .map((wire) => ({ ...wire, target, targetHandle }))
      .find((wire) => validateConnection(result, nodeRegistry, wire).ok);
    if (replacementWire) result = { ...result, edges: [...result.edges, replacementWire] };
  }
  return result;
}
