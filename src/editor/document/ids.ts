import type { Workflow, WorkflowNode } from "../../core/workflow/document";
import { parseParams } from "../../core/workflow/params";
import { findTemplateVariables } from "../../core/workflow/template-variables";
import { nodeRegistry } from "../../nodes";
import { findSession } from "../session/active-session";

/** These have a fixed meaning at the start of a template variable, so no node can have them as its id. */
const TEMPLATE_KEYWORDS = ["input", "context"];

/** Returns whether the open workflow has, or once had, a node with the id `nodeId`. */
export function isNodeIdReserved(nodeId: string): boolean {
  return findSession()?.document.isNodeIdReserved(nodeId) ?? false;
}

/**
 * Returns a function that allocates `preferredId` if it is available, or else a numbered variant: `router`, `router2`,
 * `router3`. It resumes at the last suffix of each prefix, so that n ids take linear time.
 */
function createIdAllocator(usedIds: string[]): (preferredId: string) => string {
  const unavailableIds = new Set([...usedIds, ...TEMPLATE_KEYWORDS]);
  const nextSuffixes = new Map<string, number>();
  return (preferredId) => {
    const prefix = preferredId.replace(/\d+$/, "") || "node";
    let suffix = nextSuffixes.get(prefix) ?? 2;
    let id = preferredId;
    while (unavailableIds.has(id) || isNodeIdReserved(id)) id = `${prefix}${suffix++}`;
    nextSuffixes.set(prefix, suffix);
    unavailableIds.add(id);
    return id;
  };
}

/** Prompts reference nodes by id, so an id is one word: `generate` for the type `generate-image`. */
export function createNodeId(type: string, { nodes }: Pick<Workflow, "nodes">): string {
  return createIdAllocator(nodes.map(({ id }) => id))(type.replace(/^input-/, "").replace(/-.*/, ""));
}

/** Returns an id for something that users never reference by id, such as a note or a group. */
export function createRandomId(): string {
  return Math.random().toString(36).slice(2, 10);
}

export function getNodeTemplates(node: WorkflowNode): Record<string, string> {
  const definition = nodeRegistry.get(node.type);
  return definition ? parseParams(node, definition).templates : {};
}

/** Replaces the path of each `{{…}}` in the node's parameters for which `mapPath` returns a new path. */
export function replaceVariablePaths(
  node: WorkflowNode,
  mapPath: (path: string[]) => string[] | undefined,
): WorkflowNode {
  const templates = Object.entries(getNodeTemplates(node)).map(([field, text]) => [
    field,
    findTemplateVariables(text).reduceRight((result, { raw, start, path }) => {
      const newPath = mapPath(path);
      return newPath ? `${result.slice(0, start)}{{${newPath.join(".")}}}${result.slice(start + raw.length)}` : result;
    }, text),
  ]);
  return { ...node, data: { ...node.data, ...Object.fromEntries(templates) } };
}

/** Maps each of `nodeIds` to a new id that is neither in `usedIds` nor reserved. */
export function allocateNodeIds(nodeIds: string[], usedIds: string[]): Map<string, string> {
  const allocateId = createIdAllocator(usedIds);
  return new Map(nodeIds.map((nodeId) => [nodeId, allocateId(nodeId)]));
}

/** Gives the nodes `nodeIds` new ids that occur neither in `workflow` nor in `excludedIds`. */
export function renameNodes(workflow: Workflow, nodeIds: string[], excludedIds: string[]): Workflow {
  return replaceNodeIds(workflow, allocateNodeIds(nodeIds, [...excludedIds, ...workflow.nodes.map(({ id }) => id)]));
}

/** Replaces node ids in nodes, wires, groups, inputs and template variables. `newIds` maps old ids to new ids. */
export function replaceNodeIds(workflow: Workflow, newIds: ReadonlyMap<string, string>): Workflow {
  if (newIds.size === 0) return workflow;
  const mapId = (id: string): string => newIds.get(id) ?? id;
  return {
    ...workflow,
    nodes: workflow.nodes.map((node) => ({
      ...replaceVariablePaths(node, ([head = "", ...rest]) => (newIds.has(head) ? [mapId(head), ...rest] : undefined)),
      id: mapId(node.id),
    })),
    edges: workflow.edges.map((edge) => ({ ...edge, source: mapId(edge.source), target: mapId(edge.target) })),
    groups: workflow.groups.map((group) => ({ ...group, nodes: group.nodes.map(mapId) })),
    ...(workflow.inputs && { inputs: workflow.inputs.map((input) => ({ ...input, nodeId: mapId(input.nodeId) })) }),
  };
}
