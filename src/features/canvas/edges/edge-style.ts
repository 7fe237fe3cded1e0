import type { Wire } from "../../../core/workflow/document";
import type { Graph } from "../../../core/workflow/graph";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { OutputPort, PortType } from "../../../core/workflow/ports";
import { getOutputScope } from "../../../core/workflow/scopes";

/** Returns the color of the port's value type, or gray for context and for a port with more than two `types`. */
export function getPortColor(types: readonly PortType[]): string {
  const [type] = types;
  return !type || type === "context" || types.length > 2 ? "var(--muted-foreground)" : `var(--${type})`;
}

/** Returns true if `port` outputs a list, or one value for each item of a fan-out. */
export function isMultiValueOutput(node: GraphNode, port: OutputPort): boolean {
  return Boolean(port.shape.depth) || getOutputScope(node, port).some(({ kind }) => kind === "items");
}

export type EdgeStyle = { color: string; isDashed: boolean };

export function getEdgeStyle(graph: Graph, { source, sourceHandle, target, targetHandle }: Partial<Wire>): EdgeStyle {
  const sourceNode = graph.nodes.get(source ?? "");
  const outputPort = sourceNode?.outputs.find(({ id }) => id === sourceHandle);
  const inputPort = graph.nodes.get(target ?? "")?.inputs.find(({ id }) => id === targetHandle);
  return {
    color: getPortColor(outputPort?.shape.types ?? inputPort?.types ?? []),
    isDashed:
      Boolean(sourceNode && outputPort && isMultiValueOutput(sourceNode, outputPort)) ||
      outputPort?.mode === "indexed" ||
      inputPort?.mode === "indexed",
  };
}
