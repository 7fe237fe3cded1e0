import type { Connection, FinalConnectionState, Edge as FlowEdge, OnConnectStartParams } from "@xyflow/react";
import { create } from "zustand";
import { type Edge, getEdgeId, type Wire } from "../../../core/workflow/document";
import type { PortType } from "../../../core/workflow/ports";
import { useDocument } from "../../../editor/document/document";
import { addWire, createEdge, previewWire, removeWire } from "../../../editor/document/wires";
import { type PendingConnection, useView } from "../../../editor/session/view";

interface ConnectionState {
  /** The port from which a wire is being dragged, and the value `types` that it outputs or accepts. */
  from?: PendingConnection & { types: readonly PortType[] };
}

export const useConnectionState = create<ConnectionState>(() => ({}));

/** Contains the existing wire that is being reconnected, if there is one. */
let detachedWires: Wire[] = [];
const errorsByEdgeId = new Map<string, string | undefined>();

export function findWireById(id: string | null | undefined): Wire | undefined {
  return useDocument.getState().graph.wires.find((wire) => getEdgeId(wire) === id);
}

/** Returns the reason why `edge` is invalid, if it is. The result is cached because every pointer move requests it. */
export function getConnectionError(edge: Edge): string | undefined {
  const id = getEdgeId(edge);
  if (!errorsByEdgeId.has(id)) {
    const result = previewWire(edge, detachedWires);
    errorsByEdgeId.set(id, "message" in result ? result.message : undefined);
  }
  return errorsByEdgeId.get(id);
}

function completeConnection(
  from: PendingConnection,
  { clientX: x, clientY: y }: MouseEvent | Touch,
  { toHandle }: FinalConnectionState,
): void {
  const elementAtPointer = document.elementFromPoint(x, y);
  const port = toHandle && toHandle.type !== from.side ? toHandle : undefined;
  const nodeId = port?.nodeId ?? elementAtPointer?.closest(".react-flow__node-workflow")?.getAttribute("data-id");
  const [detachedWire] = detachedWires;
  if (nodeId === from.nodeId) return;
  if (nodeId) {
    const edge = createEdge(from, nodeId, port?.id ?? undefined);
    if (!detachedWire || getEdgeId(detachedWire) !== getEdgeId(edge)) addWire(edge, detachedWires);
  } else if (detachedWire) removeWire(detachedWire);
  else if (elementAtPointer?.closest("[data-canvas]"))
    useView.setState({ search: { scope: "nodes", screenPosition: { x, y }, connection: from } });
}

export const connectionHandlers = {
  isValidConnection: ({ source, sourceHandle, target, targetHandle }: Connection | FlowEdge): boolean =>
    !getConnectionError({
      source,
      target,
      sourceHandle: sourceHandle ?? undefined,
      targetHandle: targetHandle ?? undefined,
    }),
  /** React Flow enables reconnection only if `onReconnect` is set. `onConnectEnd` handles every drop. */
  onReconnect(): void {},
  onReconnectStart(_: unknown, { id }: FlowEdge): void {
    detachedWires = [findWireById(id) ?? []].flat();
  },
  onConnectStart(_: unknown, { nodeId, handleId, handleType: side }: OnConnectStartParams): void {
    const node = useDocument.getState().graph.nodes.get(nodeId ?? "");
    const port = (side === "source" ? node?.outputs : node?.inputs)?.find(({ id }) => id === handleId);
    if (!node || !port || !side) return;
    useConnectionState.setState({
      from: { nodeId: node.id, port: port.id, side, types: "shape" in port ? port.shape.types : port.types },
    });
  },
  onConnectEnd(event: MouseEvent | TouchEvent, state: FinalConnectionState): void {
    const { from } = useConnectionState.getState();
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    if (from && pointer) completeConnection(from, pointer, state);
    detachedWires = [];
    errorsByEdgeId.clear();
    useConnectionState.setState({ from: undefined });
  },
};
