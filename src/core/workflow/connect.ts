import { type ConnectionError, checkPortMode, checkPortOccupancy, checkPortShape } from "./connection-rules";
import { type Edge, getEdgeId, type Wire } from "./document";
import type { GraphNode } from "./graph-node";
import type { InputPort, OutputPort } from "./ports";
import type { Problem } from "./problem";
import { findScopeConflict, getOutputScope, type Scope } from "./scopes";

interface PortPair {
  from: OutputPort;
  to: InputPort;
}

export type Connections = Pick<GraphNode, "wires" | "shapes" | "scope" | "closedScope"> & { problems: Problem[] };

/** Validates the incoming `edges` of `target` in order, and derives its wires, input shapes and scope. */
export function resolveConnections(
  target: Pick<GraphNode, "id" | "title" | "inputs">,
  edges: readonly Edge[],
  upstreamNodes: ReadonlyMap<string, GraphNode>,
  usedOutputs: Map<string, Set<OutputPort>>,
): Connections {
  const result: Connections = { wires: [], shapes: {}, scope: [], problems: [] };
  const usedInputs: InputPort[] = [];
  let deepestScope: Scope = [];

  for (const edge of edges) {
    const source = upstreamNodes.get(edge.source);
    if (!source) continue;
    const addProblem = (error: ConnectionError): void => {
      result.problems.push({ level: "wire", nodeId: target.id, edgeId: getEdgeId(edge), ...error });
    };
    const portPair = resolvePorts(edge, source, target, usedInputs);
    if ("message" in portPair) {
      addProblem(portPair);
      continue;
    }
    const { from, to } = portPair;
    const wire: Wire = { source: source.id, sourceHandle: from.id, target: target.id, targetHandle: to.id };
    const usedSourcePorts = usedOutputs.get(source.id) ?? new Set();
    const incomingScope = getOutputScope(source, from);
    const scopeConflict = findScopeConflict(deepestScope, incomingScope, to);
    const error =
      checkPortOccupancy(wire, to, result.wires) ??
      checkPortShape(from.shape, to) ??
      checkPortMode(from, [...usedSourcePorts]) ??
      checkPortMode(to, usedInputs) ??
      (scopeConflict ? { message: scopeConflict } : undefined);
    if (error) addProblem(error);

    result.wires.push(wire);
    result.shapes[to.id] ??= from.shape;
    usedInputs.push(to);
    usedOutputs.set(source.id, usedSourcePorts.add(from));
    if (!scopeConflict && incomingScope.length > deepestScope.length) deepestScope = incomingScope;
  }

  const closes = usedInputs.some((port) => port.closesScope) ? deepestScope.at(-1) : undefined;
  return { ...result, closedScope: closes, scope: closes ? deepestScope.slice(0, -1) : deepestScope };
}

/** Resolves the two ports of `edge`, which may omit a handle if only one port is compatible. */
function resolvePorts(
  edge: Edge,
  source: GraphNode,
  target: Pick<GraphNode, "title" | "inputs">,
  usedInputs: readonly InputPort[],
): PortPair | ConnectionError {
  const outputs = source.outputs.filter((port) => (edge.sourceHandle ?? port.id) === port.id);
  const inputs = target.inputs.filter((port) => (edge.targetHandle ?? port.id) === port.id);
  if (outputs.length === 0) return createUnknownPortError(source.title, "output", edge.sourceHandle, source.outputs);
  if (inputs.length === 0) return createUnknownPortError(target.title, "input", edge.targetHandle, target.inputs);

  const preferences: ((portPair: PortPair) => boolean)[] = [
    ({ from, to }) => from.shape.types.some((type) => to.types.includes(type)),
    ({ from, to }) => !checkPortShape(from.shape, to),
    ({ to }) => to.multiple === true || !usedInputs.includes(to),
    ({ from }) => !from.secondary,
    ({ to }) => !to.secondary,
  ];
  let pairs = outputs.flatMap((from) => inputs.map((to) => ({ from, to })));
  for (const isPreferred of preferences) if (pairs.some(isPreferred)) pairs = pairs.filter(isPreferred);

  const [firstPair] = pairs;
  if (firstPair && (pairs.length === 1 || checkPortShape(firstPair.from.shape, firstPair.to))) return firstPair;
  const choices = pairs.slice(0, 4).map(({ from, to }) => `${from.id} → ${to.id}`);
  return { message: `${source.title} fits ${target.title} in several ways (${choices.join(", ")}). Name the ports.` };
}

function createUnknownPortError(
  title: string,
  side: string,
  handle: string | undefined,
  ports: { id: string }[],
): ConnectionError {
  if (ports.length === 0) return { message: `${title} has no ${side}.` };
  return { message: `${title} has no ${side} “${handle}”. It has ${ports.map((port) => port.id).join(", ")}.` };
}
