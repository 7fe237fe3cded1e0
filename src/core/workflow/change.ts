import { z } from "zod";
import { isAssetWidget } from "./asset-fields";
import { blockSchema, type Edge, edgeSchema, type InheritingWorkflow, type Workflow } from "./document";
import { getFieldHints } from "./fields";
import { analyzeWorkflow, type Graph } from "./graph";
import { normalizeInputs } from "./inputs";
import type { NodeRegistry } from "./node-definition";
import type { Problem } from "./problem";
import { fillMissingHandles } from "./wiring";

const edgesSchema = z.array(edgeSchema).default([]);
const dataSchema = z.record(z.string(), z.unknown()).default({});

/** A patch to a workflow. A null value removes a setting or a context block. */
export const changeSchema = z.strictObject({
  name: z.string().optional(),
  addNodes: z
    .array(
      z.strictObject({
        id: z.string().min(1),
        type: z.string(),
        title: z.string().optional(),
        data: dataSchema,
      }),
    )
    .default([]),
  updateNodes: z.array(z.strictObject({ id: z.string(), title: z.string().optional(), data: dataSchema })).default([]),
  removeNodes: z.array(z.string()).default([]),
  addEdges: edgesSchema,
  removeEdges: edgesSchema,
  contextBlocks: z.record(z.string(), blockSchema.nullable()).default({}),
});
export type Change = z.output<typeof changeSchema>;

export interface ChangeResult {
  workflow: Workflow;
  /** The errors in the change and the problems that it introduces. Existing problems are excluded. */
  errors: string[];
  /** One message for each node that needs a file from the designer. */
  missingFiles: string[];
}

/** Applies `change` and validates the result. Nodes that `change` does not mention keep their object identity. */
export function applyChange(
  { inherited, ...sourceWorkflow }: InheritingWorkflow,
  change: Change,
  registry: NodeRegistry,
): ChangeResult {
  const baseWorkflow = fillMissingHandles(sourceWorkflow, registry);
  const removedIds = new Set(change.removeNodes);
  const nodes = new Map(baseWorkflow.nodes.filter(({ id }) => !removedIds.has(id)).map((node) => [node.id, node]));
  for (const { data, ...fields } of change.updateNodes) {
    const node = nodes.get(fields.id);
    if (node) nodes.set(node.id, { ...node, ...fields, data: mergeEntries(node.data, data) });
  }
  // Clears the position of a final node that now follows an added node. Otherwise its wire would point backward.
  const addedIds = new Set(change.addNodes.map(({ id }) => id));
  for (const { source, target } of change.addEdges) {
    const node = nodes.get(target);
    const isRewired = addedIds.has(source) && change.removeEdges.some((edge) => edge.target === target);
    if (node && isRewired && !baseWorkflow.edges.some((edge) => edge.source === target))
      nodes.set(target, { ...node, position: undefined });
  }
  const remainingEdges = baseWorkflow.edges.filter(
    (edge) =>
      !removedIds.has(edge.source) &&
      !removedIds.has(edge.target) &&
      !change.removeEdges.some((edgePattern) => matchesEdge(edgePattern, edge)),
  );
  const workflow: Workflow = {
    ...normalizeInputs({ ...baseWorkflow, nodes: [...nodes.values()] }),
    name: change.name?.trim() || baseWorkflow.name,
    context: { ...baseWorkflow.context, blocks: mergeEntries(baseWorkflow.context.blocks, change.contextBlocks) },
    nodes: [...nodes.values(), ...change.addNodes.map((node) => ({ ...node, data: mergeEntries({}, node.data) }))],
    edges: [...remainingEdges, ...change.addEdges],
    groups: baseWorkflow.groups
      .map((group) => ({ ...group, nodes: group.nodes.filter((id) => !removedIds.has(id)) }))
      .filter(({ nodes }) => nodes.length > 0),
  };

  const existingProblems = new Set(
    analyzeWorkflow({ ...baseWorkflow, inherited }, registry).problems.map(formatProblem),
  );
  const graph = analyzeWorkflow({ ...workflow, inherited }, registry);
  const problems = graph.problems.filter((problem) => !existingProblems.has(formatProblem(problem)));
  const fileProblems = problems.filter((problem) => isMissingFile(problem, graph));
  return {
    workflow: fillMissingHandles(workflow, registry),
    errors: [
      ...checkReferences(baseWorkflow, change),
      ...problems.filter((problem) => !fileProblems.includes(problem)).map(formatProblem),
    ],
    missingFiles: fileProblems.map(({ nodeId = "", message }) => `${graph.nodes.get(nodeId)?.title}: ${message}`),
  };
}

function mergeEntries<T>(base: Record<string, T>, changes: Record<string, T | null>): Record<string, T> {
  const entries = Object.entries({ ...base, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== null));
}

function matchesEdge({ source, target, sourceHandle, targetHandle }: Edge, edge: Edge): boolean {
  const hasSameHandles =
    (sourceHandle ?? edge.sourceHandle) === edge.sourceHandle &&
    (targetHandle ?? edge.targetHandle) === edge.targetHandle;
  return source === edge.source && target === edge.target && hasSameHandles;
}

function formatProblem({ nodeId, edgeId, message }: Problem): string {
  if (!edgeId) return nodeId ? `Node “${nodeId}”: ${message}` : message;
  const [source, , target] = JSON.parse(edgeId) as string[];
  return `The edge from “${source}” to “${target}”: ${message}`;
}

function isMissingFile({ nodeId = "", level, field }: Problem, graph: Graph): boolean {
  const { definition, inputs } = graph.nodes.get(nodeId) ?? {};
  if (!definition || inputs?.length || level !== "setup" || field) return false;
  return getFieldHints(definition.params).some(([, { widget }]) => isAssetWidget(widget));
}

function checkReferences({ nodes, edges }: Workflow, change: Change): string[] {
  const ids = new Set(nodes.map(({ id }) => id));
  return [
    // Results are keyed by node id, so the id of a node that this change removes cannot be reused either.
    ...change.addNodes
      .filter(({ id }) => ids.has(id))
      .map(({ id }) => `The id “${id}” is taken. Give the new node another.`),
    ...[...change.updateNodes.map(({ id }) => id), ...change.removeNodes]
      .filter((id) => !ids.has(id))
      .map((id) => `There is no node “${id}” to update or remove.`),
    ...change.removeEdges
      .filter((edgePattern) => !edges.some((edge) => matchesEdge(edgePattern, edge)))
      .map(({ source, target }) => `There is no such edge from “${source}” to “${target}” to remove.`),
  ];
}
