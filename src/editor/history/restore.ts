import type { Workflow } from "../../core/workflow/document";
import { findAvailableInputName } from "../../core/workflow/inputs";
import type { NodeRemoval } from "../../core/workflow/versions";
import { validateConnection } from "../../core/workflow/wiring";
import { nodeRegistry } from "../../nodes";
import { showToast } from "../../ui/toast";
import { commitEdit, useDocument } from "../document/document";
import { getTopLeft, insertWorkflow } from "../document/insert";
import { getSession } from "../session/active-session";
import { createLastEditUndo } from "./undo-history";

/** The name identifies the workflow in the library, so a restore does not change it. */
export function restoreVersion(version: Workflow): void {
  const { workflow: current } = useDocument.getState();
  if (!commitEdit({ ...version, name: current.name })) return;
  getSession().autosave.queueVersion("restore", current);
  showToast("Restored. What it replaced is now among the versions.", { label: "Undo", onClick: createLastEditUndo() });
}

/** Inserts removed nodes with their previous ids, which restores their cards and results, and their still valid wires. */
export function restoreNodes(removal: NodeRemoval): void {
  const { workflow } = useDocument.getState();
  const existingIds = new Set(workflow.nodes.map(({ id }) => id));
  const nodes = removal.nodes.filter(({ id }) => !existingIds.has(id));
  const restoredIds = new Set(nodes.map(({ id }) => id));
  // A wire into a restored node cannot conflict. A wire out of one is validated, because its target port may be occupied.
  const edges = removal.edges.filter(
    ({ source, target }) => restoredIds.has(target) && (restoredIds.has(source) || existingIds.has(source)),
  );
  for (const edge of removal.edges.filter(({ source, target }) => restoredIds.has(source) && existingIds.has(target))) {
    const restoredWorkflow = {
      ...workflow,
      nodes: [...workflow.nodes, ...nodes],
      edges: [...workflow.edges, ...edges],
    };
    if (validateConnection(restoredWorkflow, nodeRegistry, edge).ok) edges.push(edge);
  }
  const inputs = removal.inputs
    .filter(({ nodeId }) => restoredIds.has(nodeId))
    .map((input) => ({ ...input, name: findAvailableInputName(input.name, workflow.inputs ?? []) }));
  if (nodes.length > 0)
    insertWorkflow(
      { nodes, edges, inputs },
      { belowPosition: getTopLeft({ nodes, notes: [] }), reusesRemovedIds: true },
    );
}
