import { isRecord } from "../../core/parse";
import { type Edge, getEdgeId, type Workflow } from "../../core/workflow/document";
import { normalizeInputs, withInputs } from "../../core/workflow/inputs";
import { getReachableNodeIds } from "../../core/workflow/plan";
import { allocateNodeIds, replaceNodeIds } from "./ids";
import { isDeepEqual } from "./structural-sharing";

interface MergeResult {
  workflow: Workflow;
  /** Whether a change of one side was dropped in favor of the other. */
  hasConflict: boolean;
}

/** Removes the wires, inputs and group members that reference a missing node, and then the empty groups. */
export function removeDanglingEdges(workflow: Workflow): Workflow {
  const ids = new Set(workflow.nodes.map(({ id }) => id));
  const edges = workflow.edges.filter(({ source, target }) => ids.has(source) && ids.has(target));
  const groups = workflow.groups
    .map((group) => ({ ...group, nodes: group.nodes.filter((id) => ids.has(id)) }))
    .filter(({ nodes }) => nodes.length > 0);
  if (edges.length === workflow.edges.length && isDeepEqual(workflow.groups, groups)) return normalizeInputs(workflow);
  return normalizeInputs({ ...workflow, edges, groups });
}

/** Returns the wires of `side` at nodes that `remover` deleted. They are restored if such a node survives the merge. */
function listOrphanedEdges(base: Workflow, side: Workflow, remover: Workflow): Edge[] {
  const remainingIds = new Set(remover.nodes.map(({ id }) => id));
  const removedIds = new Set(base.nodes.map(({ id }) => id).filter((id) => !remainingIds.has(id)));
  return side.edges.filter(({ source, target }) => removedIds.has(source) || removedIds.has(target));
}

/**
 * A three-way merge in which `winner` decides a value that both sides changed. If one side edited an item and the
 * other removed it, the item is retained, and a node retains its wires. `hasOverriddenRemoval` is true if `ours` removed
 * such an item.
 */
function mergeSides(
  { base, ours, theirs }: Record<"base" | "ours" | "theirs", Workflow>,
  winner: "ours" | "theirs",
): MergeResult & { hasOverriddenRemoval: boolean } {
  let hasConflict = false;
  let hasOverriddenRemoval = false;

  function mergeValue(baseValue: unknown, ourValue: unknown, theirValue: unknown, key?: string): unknown {
    if (isDeepEqual(baseValue, ourValue)) return theirValue;
    if (isDeepEqual(baseValue, theirValue) || isDeepEqual(ourValue, theirValue)) return ourValue;
    hasOverriddenRemoval ||= ourValue === undefined;
    if (ourValue === undefined || theirValue === undefined) return ourValue ?? theirValue;
    const winningValue = winner === "ours" ? ourValue : theirValue;
    if (key === "position" || key === "size") return winningValue;
    if (!isRecord(ourValue) || !isRecord(theirValue)) {
      hasConflict = true;
      return winningValue;
    }
    const names = [...new Set([...Object.keys(theirValue), ...Object.keys(ourValue)])];
    const mergedEntries = names.map((name) => [
      name,
      mergeValue(isRecord(baseValue) ? baseValue[name] : undefined, ourValue[name], theirValue[name], name),
    ]);
    return Object.fromEntries(mergedEntries.filter(([, value]) => value !== undefined));
  }

  function mergeList<Item>(getItems: (workflow: Workflow) => Item[], getKey: (item: Item) => string): Item[] {
    const [baseItems, ourItems, theirItems] = [base, ours, theirs].map(
      (side) => new Map(getItems(side).map((item) => [getKey(item), item])),
    );
    const orderedItems = isDeepEqual(getItems(base), getItems(ours))
      ? getItems(theirs)
      : [...getItems(ours), ...getItems(theirs)];
    return [...new Set(orderedItems.map(getKey))].flatMap(
      (key) => (mergeValue(baseItems?.get(key), ourItems?.get(key), theirItems?.get(key)) as Item | undefined) ?? [],
    );
  }

  function mergeEdges(nodeIds: ReadonlySet<string>): Edge[] {
    const allEdges = [
      ...mergeList(({ edges }) => edges, getEdgeId),
      ...listOrphanedEdges(base, theirs, ours),
      ...listOrphanedEdges(base, ours, theirs),
    ].filter(({ source, target }) => nodeIds.has(source) && nodeIds.has(target));
    const candidateEdges = [...new Map(allEdges.map((edge) => [getEdgeId(edge), edge])).values()];
    const theirEdgeIds = new Set(theirs.edges.map(getEdgeId));
    const acceptedEdges = new Set(candidateEdges.filter((edge) => theirEdgeIds.has(getEdgeId(edge))));
    for (const edge of candidateEdges.filter((edge) => !acceptedEdges.has(edge))) {
      if (getReachableNodeIds([edge.target], [...acceptedEdges], "downstream").has(edge.source)) hasConflict = true;
      else acceptedEdges.add(edge);
    }
    return candidateEdges.filter((edge) => acceptedEdges.has(edge));
  }

  const getId = ({ id }: { id: string }): string => id;
  const nodes = mergeList(({ nodes }) => nodes, getId);
  const inputs = mergeList(
    ({ inputs = [] }) => inputs,
    ({ nodeId, field }) => JSON.stringify([nodeId, field]),
  );
  const mergedWorkflow: Workflow = {
    version: theirs.version,
    name: mergeValue(base.name, ours.name, theirs.name) as string,
    context: mergeValue(base.context, ours.context, theirs.context) as Workflow["context"],
    fonts: mergeList(
      ({ fonts }) => fonts,
      ({ asset }) => asset,
    ),
    nodes,
    edges: mergeEdges(new Set(nodes.map(getId))),
    groups: mergeList(({ groups }) => groups, getId),
    notes: mergeList(({ notes }) => notes, getId),
  };
  const workflow = removeDanglingEdges(withInputs(mergedWorkflow, inputs));
  return { workflow, hasConflict, hasOverriddenRemoval };
}

/**
 * Merges this tab's unsaved edits (`ours`) with the server's document (`theirs`). `ours` wins a conflict. If both added
 * different nodes under one id, ours is renamed, and `newNodeIds` maps its old id to the new one.
 */
export function mergeWorkflows(
  base: Workflow,
  ours: Workflow,
  theirs: Workflow,
): MergeResult & { newNodeIds: ReadonlyMap<string, string> } {
  const baseIds = new Set(base.nodes.map(({ id }) => id));
  const theirNewNodes = new Map(theirs.nodes.filter(({ id }) => !baseIds.has(id)).map((node) => [node.id, node]));
  const collidingNodes = ours.nodes.filter(
    (node) => theirNewNodes.has(node.id) && !isDeepEqual(node, theirNewNodes.get(node.id)),
  );
  const newNodeIds = allocateNodeIds(
    collidingNodes.map(({ id }) => id),
    [...ours.nodes, ...theirs.nodes].map(({ id }) => id),
  );
  const { workflow, hasConflict } = mergeSides({ base, ours: replaceNodeIds(ours, newNodeIds), theirs }, "ours");
  return { workflow, hasConflict, newNodeIds };
}

/** Applies the change from `from` to `to` on `current`, for Undo and Redo. Values that changed after `from` are preserved. */
export function applyHistoryChange(from: Workflow, to: Workflow, current: Workflow): MergeResult {
  const { workflow, hasConflict, hasOverriddenRemoval } = mergeSides(
    { base: from, ours: to, theirs: current },
    "theirs",
  );
  return { workflow, hasConflict: hasConflict || hasOverriddenRemoval };
}
