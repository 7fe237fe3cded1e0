import { resolveConnections } from "./connect";
import {
  type Blocks,
  type Edge,
  getAllBlocks,
  type InheritingWorkflow,
  type Wire,
  type WorkflowNode,
} from "./document";
import type { GraphNode } from "./graph-node";
import type { NodeRegistry } from "./node-definition";
import { type ParsedParams, parseParams } from "./params";
import { groupEdges } from "./plan";
import { ANY_TYPE, type InputPort, type OutputPort, UNKNOWN_SHAPE } from "./ports";
import type { Problem } from "./problem";
import { checkReadiness } from "./readiness";
import { checkStructure } from "./structure";

export interface Graph {
  /** In topological order. */
  nodes: ReadonlyMap<string, GraphNode>;
  wires: Wire[];
  waves: string[][];
  blocks: Blocks;
  problems: Problem[];
}

/** Validates a workflow. The canvas, the server, file import and the assistant all use this function. */
export function analyzeWorkflow(workflow: InheritingWorkflow, registry: NodeRegistry): Graph {
  const graph = analyzeWires(workflow, registry);
  return { ...graph, problems: [...graph.problems, ...checkReadiness(graph)] };
}

/** Infers ports, shapes and scopes, and reports the problems in the structure, wires and parameters. */
export function analyzeWires(workflow: InheritingWorkflow, registry: NodeRegistry): Graph {
  const { edges, waves, problems } = checkStructure(workflow);
  const nodesById = new Map(workflow.nodes.map((node) => [node.id, node]));
  const edgesByTarget = groupEdges(edges, "target");
  const edgesBySource = groupEdges(edges, "source");
  const usedOutputs = new Map<string, Set<OutputPort>>();
  const nodes = new Map<string, GraphNode>();

  for (const node of waves.flat().flatMap((id) => nodesById.get(id) ?? [])) {
    const { id } = node;
    const definition = registry.get(node.type);
    const title = node.title || definition?.label || node.type;
    const incomingEdges = edgesByTarget.get(id) ?? [];
    const inputHandles = getHandles(incomingEdges, "targetHandle");
    const outputHandles = getHandles(edgesBySource.get(id) ?? [], "sourceHandle");

    const {
      params,
      templates,
      problems: paramProblems,
    } = definition ? parseParams(node, definition) : getUnknownTypeParams(node);
    const inputs = definition?.getInputPorts(params, inputHandles) ?? [...inputHandles].map(createPlaceholderInput);
    const { problems: wireProblems, ...connections } = resolveConnections(
      { id, title, inputs },
      incomingEdges,
      nodes,
      usedOutputs,
    );
    const outputs =
      definition?.getOutputPorts(params, connections.shapes, outputHandles) ??
      [...outputHandles].map(createPlaceholderOutput);

    nodes.set(id, { id, node, definition, title, params, templates, inputs, outputs, ...connections });
    problems.push(...paramProblems, ...wireProblems);
  }
  const wires = [...nodes.values()].flatMap((node) => node.wires);
  return { nodes, wires, waves, blocks: getAllBlocks(workflow), problems };
}

function getHandles(edges: readonly Edge[], end: "sourceHandle" | "targetHandle"): Set<string> {
  return new Set(edges.map((edge) => edge[end] ?? (end === "sourceHandle" ? "output" : "input")));
}

function getUnknownTypeParams(node: WorkflowNode): ParsedParams {
  const message = `This Burnish has no node of the type “${node.type}”. Update Burnish, or remove the node.`;
  return { params: {}, templates: {}, problems: [{ level: "setup", nodeId: node.id, message }] };
}

function createPlaceholderInput(id: string): InputPort {
  return { id, label: id, types: [...ANY_TYPE, "context"], cardinality: "either", multiple: true };
}

function createPlaceholderOutput(id: string): OutputPort {
  return { id, label: id, shape: UNKNOWN_SHAPE };
}
