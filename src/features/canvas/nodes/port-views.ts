import { Position } from "@xyflow/react";
import type { Wire } from "../../../core/workflow/document";
import type { Graph } from "../../../core/workflow/graph";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { groupEdges } from "../../../core/workflow/plan";
import type { InputPort, OutputPort, PortType } from "../../../core/workflow/ports";
import { FIRST_PORT_OFFSET, PORT_SPACING } from "../../../editor/layout/node-bounds";
import { isMultiValueOutput } from "../edges/edge-style";

interface PortState {
  port: InputPort | OutputPort;
  types: readonly PortType[];
  isMultiValue: boolean;
  isConnected: boolean;
  /** The last wire into this input port. Dragging from the port detaches it. */
  lastWire?: Wire;
}

export interface PortView extends PortState {
  side: "source" | "target";
  position: Position;
  /** The distance from the top of the node to the center of the port. */
  top: number;
  /** A secondary port is shown only on hover. */
  isSecondary: boolean;
}

const outgoingWiresCache = new WeakMap<Graph, Map<string, Wire[]>>();

export function listConnectedOutputIds(graph: Graph, nodeId: string): string[] {
  const outgoingWires = outgoingWiresCache.get(graph) ?? groupEdges(graph.wires, "source");
  outgoingWiresCache.set(graph, outgoingWires);
  return (outgoingWires.get(nodeId) ?? []).map((wire) => wire.sourceHandle);
}

function getInputStates({ inputs, shapes, wires, scope }: GraphNode): PortState[] {
  const isInFanOut = scope.some(({ kind }) => kind === "items");
  return inputs.map((port) => {
    const shape = shapes[port.id];
    const isMultiValue =
      port.cardinality === "list" ||
      port.closesScope === "items" ||
      Boolean(shape && (shape.depth || (isInFanOut && !port.secondary)));
    const lastWire = wires.findLast((wire) => wire.targetHandle === port.id);
    return { port, types: shape?.types ?? port.types, isMultiValue, isConnected: shape !== undefined, lastWire };
  });
}

/** Positions the ports of one side of a node, with the secondary ones last. */
function arrangePorts(side: PortView["side"], states: PortState[]): PortView[] {
  const activeMode = states.find(({ port, isConnected }) => isConnected && port.mode)?.port.mode;
  const isSecondary = ({ port, isConnected }: PortState): boolean =>
    !isConnected && (activeMode && port.mode ? port.mode !== activeMode : port.secondary === true);
  return states
    .toSorted((a, b) => Number(isSecondary(a)) - Number(isSecondary(b)))
    .map((state, index) => ({
      ...state,
      side,
      position: side === "source" ? Position.Right : Position.Left,
      top: FIRST_PORT_OFFSET + index * PORT_SPACING,
      isSecondary: isSecondary(state),
    }));
}

export function getPortViews(node: GraphNode, connectedOutputIds: string[]): PortView[] {
  const outputStates = node.outputs.map((port) => ({
    port,
    types: port.shape.types,
    isMultiValue: isMultiValueOutput(node, port),
    isConnected: connectedOutputIds.includes(port.id),
  }));
  return [...arrangePorts("target", getInputStates(node)), ...arrangePorts("source", outputStates)];
}
