import type { Workflow } from "../../core/workflow/document";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Problem } from "../../core/workflow/problem";
import { checkStructure } from "../../core/workflow/structure";
import { fillMissingHandles } from "../../core/workflow/wiring";
import { nodeRegistry } from "../../nodes";
import { showToast } from "../../ui/toast";
import { positionNewNodes } from "../layout/position-nodes";
import { createSessionHook, getSession } from "../session/active-session";
import { removeDanglingEdges } from "./merge";
import { shareStructure, withField } from "./structural-sharing";

const NO_PROBLEMS: Problem[] = [];

export const useDocument = createSessionHook(({ document }) => document);

export function useGraphNode(nodeId: string): GraphNode | undefined {
  return useDocument((state) => state.graph.nodes.get(nodeId));
}

export function useProblems(nodeId: string): Problem[] {
  return useDocument((state) => state.problemsByNode.get(nodeId) ?? NO_PROBLEMS);
}

/**
 * Replaces the document with `workflow` as one undoable edit. Nodes without a position are laid out, and wires to removed
 * nodes are removed. Returns false if nothing changed, or if the server would reject the workflow.
 */
export function commitEdit(workflow: Workflow, gesture?: string): boolean {
  const { document, history, autosave, trashStatus } = getSession();
  if (trashStatus.isTrashed) return false;
  const prunedWorkflow = removeDanglingEdges(workflow);
  const [problem] = checkStructure(prunedWorkflow).problems;
  if (problem) {
    showToast(problem.message);
    return false;
  }
  const hasAllHandles = prunedWorkflow.edges.every((edge) => edge.sourceHandle && edge.targetHandle);
  const completeWorkflow = hasAllHandles ? prunedWorkflow : fillMissingHandles(prunedWorkflow, nodeRegistry);
  const before = document.getState().workflow;
  const after = shareStructure(before, positionNewNodes(completeWorkflow));
  if (after === before) return false;
  history.recordEdit({ before, after }, gesture);
  document.setWorkflow(after);
  autosave.scheduleSave();
  return true;
}

/** Replaces the fields that `getChanges` returns. Consecutive edits with the same `gesture` share one undo entry. */
export function editWorkflow(getChanges: (workflow: Workflow) => Partial<Workflow>, gesture?: string): void {
  const { workflow } = useDocument.getState();
  commitEdit({ ...workflow, ...getChanges(workflow) }, gesture);
}

/** Replaces the node, group or note `id` with the result of `updateItem`. */
export function editItem<Collection extends "nodes" | "groups" | "notes">(
  collection: Collection,
  id: string,
  updateItem: (item: Workflow[Collection][number]) => Workflow[Collection][number],
  gesture?: string,
): void {
  editWorkflow(
    (workflow) => ({ [collection]: workflow[collection].map((item) => (item.id === id ? updateItem(item) : item)) }),
    gesture,
  );
}

/** A `value` of undefined restores the parameter's default. */
export function setParam(nodeId: string, name: string, value: unknown): void {
  editItem("nodes", nodeId, (node) => ({ ...node, data: withField(node.data, name, value) }), `${nodeId}.${name}`);
}
