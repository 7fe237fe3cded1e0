import type { Edge, Wire } from "../../core/workflow/document";
import { showToast } from "../../ui/toast";
import type { PendingConnection } from "../session/view";
import { type ConnectResult, connectNodes, getCandidateWires, removeEdges } from "./connect";
import { commitEdit, useDocument } from "./document";

export function createEdge(connection: PendingConnection, nodeId: string, port?: string): Edge {
  return connection.side === "source"
    ? { source: connection.nodeId, sourceHandle: connection.port, target: nodeId, targetHandle: port }
    : { source: nodeId, sourceHandle: port, target: connection.nodeId, targetHandle: connection.port };
}

/** Returns the result of removing `replacedWires` and adding `edge`, without changing the document. */
export function previewWire(edge: Edge, replacedWires: Wire[] = []): ConnectResult {
  return connectNodes(removeEdges(useDocument.getState().workflow, replacedWires), edge);
}

/** Adds `edge`, or shows why it is invalid. If the target port is occupied, the toast offers to replace its wire. */
export function addWire(edge: Edge, replacedWires: Wire[] = []): void {
  const result = previewWire(edge, replacedWires);
  if ("workflow" in result) return void commitEdit(result.workflow);
  const { graph } = useDocument.getState();
  const [bestCandidate] = getCandidateWires(graph, edge);
  const blockingWires =
    graph.nodes.get(edge.target)?.wires.filter((wire) => wire.targetHandle === bestCandidate?.targetHandle) ?? [];
  const wiresToRemove = [...replacedWires, ...blockingWires];
  const canReplace =
    blockingWires.some(({ source }) => source !== edge.source) && "workflow" in previewWire(edge, wiresToRemove);
  showToast(
    result.message,
    canReplace ? { label: "Replace it", onClick: () => addWire(edge, wiresToRemove) } : undefined,
  );
}

export function removeWire(wire: Wire): void {
  commitEdit(removeEdges(useDocument.getState().workflow, [wire]));
}
