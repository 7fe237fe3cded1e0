import type { Change } from "../../core/workflow/change";
import type { Workflow } from "../../core/workflow/document";
import { isDeepEqual } from "../../editor/document/structural-sharing";

/** The values that a change affects, as they were when the request was sent. */
export type Baseline = Pick<Workflow, "name" | "nodes" | "context">;

export function selectBaseline({ name, nodes, context }: Workflow, change: Change): Baseline {
  const nodeIds = new Set([...change.updateNodes.map(({ id }) => id), ...change.removeNodes]);
  return { name, context, nodes: nodes.filter(({ id }) => nodeIds.has(id)) };
}

/** Splits `record` by key into the entries for which `isConflicting` is false and those for which it is true. */
function partitionEntries<Value>(
  record: Record<string, Value>,
  isConflicting: (key: string) => boolean,
): [Record<string, Value>, Record<string, Value>] {
  const entries = Object.entries(record);
  return [
    Object.fromEntries(entries.filter(([key]) => !isConflicting(key))),
    Object.fromEntries(entries.filter(([key]) => isConflicting(key))),
  ];
}

/** Separates the part of `change` that would overwrite or remove values which were edited since `baseline`. */
export function splitChange(
  change: Change,
  baseline: Baseline,
  current: Workflow,
): { applicable: Change; conflicting: Change } {
  const findNode = ({ nodes }: Baseline, nodeId: string): Workflow["nodes"][number] | undefined =>
    nodes.find(({ id }) => id === nodeId);
  const isNodeEdited = (id: string): boolean => {
    const [before, after] = [findNode(baseline, id), findNode(current, id)];
    return after !== undefined && !(isDeepEqual(before?.data, after.data) && before?.title === after.title);
  };
  const [safeBlocks, conflictingBlocks] = partitionEntries(
    change.contextBlocks,
    (key) => !isDeepEqual(baseline.context.blocks[key], current.context.blocks[key]),
  );
  const isRenamed = baseline.name !== current.name;
  const applicable: Change = {
    ...change,
    name: isRenamed ? undefined : change.name,
    updateNodes: [],
    removeNodes: change.removeNodes.filter((id) => !isNodeEdited(id)),
    contextBlocks: safeBlocks,
  };
  const conflicting: Change = {
    name: isRenamed ? change.name : undefined,
    addNodes: [],
    updateNodes: [],
    removeNodes: change.removeNodes.filter(isNodeEdited),
    addEdges: [],
    removeEdges: [],
    contextBlocks: conflictingBlocks,
  };
  for (const { id, title, data } of change.updateNodes) {
    const [before, after = before] = [findNode(baseline, id), findNode(current, id)];
    const [applicableData, conflictingData] = partitionEntries(
      data,
      (name) => !isDeepEqual(before?.data[name], after?.data[name]),
    );
    const parts = [
      { target: applicable, data: applicableData, hasTitle: title !== undefined && before?.title === after?.title },
      { target: conflicting, data: conflictingData, hasTitle: title !== undefined && before?.title !== after?.title },
    ];
    for (const { target, data, hasTitle } of parts) {
      if (hasTitle || Object.keys(data).length > 0) target.updateNodes.push({ id, data, ...(hasTitle && { title }) });
    }
  }
  return { applicable, conflicting };
}
