import { type Group, getEdgeId, type Point, type Workflow } from "../../core/workflow/document";
import { autoLayoutNodes } from "../layout/position-nodes";
import { ORIGIN, translateShape } from "../layout/rects";
import { getSession } from "../session/active-session";
import { canvasApi } from "../session/canvas-api";
import { type Selection, setSelection, useView } from "../session/view";
import { removeNodesAndReconnect } from "./connect";
import { commitEdit, editWorkflow, useDocument } from "./document";
import { createRandomId } from "./ids";
import { getTopLeft, insertWorkflow } from "./insert";
import { removeDanglingEdges } from "./merge";

export type MovableSelection = Pick<Selection, "selectedNodeIds" | "selectedNoteIds">;

export function selectAll(): void {
  const { nodes, notes } = useDocument.getState().workflow;
  setSelection({ selectedNodeIds: nodes.map(({ id }) => id), selectedNoteIds: notes.map(({ id }) => id) });
}

/** Returns a workflow with only the selected nodes and notes, and the wires and groups among them. */
export function getSelectedSubgraph(
  { selectedNodeIds, selectedNoteIds }: MovableSelection = useView.getState(),
): Workflow {
  const { workflow } = useDocument.getState();
  const ids = new Set(selectedNodeIds);
  return removeDanglingEdges({
    ...workflow,
    nodes: workflow.nodes.filter(({ id }) => ids.has(id)),
    notes: workflow.notes.filter(({ id }) => selectedNoteIds.includes(id)),
    groups: workflow.groups.filter(({ nodes }) => nodes.every((id) => ids.has(id))),
  });
}

export function removeSelection({ rejoin = false } = {}): void {
  const { selectedNodeIds, selectedNoteIds, selectedWireIds } = useView.getState();
  const { workflow } = useDocument.getState();
  const ids = new Set(selectedNodeIds);
  const prunedWorkflow = rejoin
    ? removeNodesAndReconnect(workflow, ids)
    : { ...workflow, nodes: workflow.nodes.filter(({ id }) => !ids.has(id)) };
  const isCommitted = commitEdit({
    ...prunedWorkflow,
    notes: prunedWorkflow.notes.filter(({ id }) => !selectedNoteIds.includes(id)),
    edges: prunedWorkflow.edges.filter((edge) => !selectedWireIds.includes(getEdgeId(edge))),
  });
  if (isCommitted && selectedNodeIds.length + selectedNoteIds.length > 0)
    getSession().autosave.queueVersion("delete", workflow);
}

export function moveSelection(
  workflow: Workflow,
  { selectedNodeIds, selectedNoteIds }: MovableSelection,
  offset: Point,
): Workflow {
  const moveItems = <Item extends { id: string; position?: Point }>(items: Item[], selectedIds: Set<string>): Item[] =>
    items.map((item) =>
      selectedIds.has(item.id) ? { ...item, position: translateShape(item.position ?? ORIGIN, offset) } : item,
    );
  return {
    ...workflow,
    nodes: moveItems(workflow.nodes, new Set(selectedNodeIds)),
    notes: moveItems(workflow.notes, new Set(selectedNoteIds)),
  };
}

export function nudgeSelection(offset: Point): void {
  const view = useView.getState();
  commitEdit(
    moveSelection(useDocument.getState().workflow, view, offset),
    `nudge ${view.selectedNodeIds} ${view.selectedNoteIds}`,
  );
}

/**
 * The copies retain their incoming wires, because a copy is usually another branch. With `gesture`, they get the
 * positions of the originals, so that a drag can move them.
 */
export function duplicateSelection(originals: MovableSelection = useView.getState(), gesture?: string): void {
  const subgraph = getSelectedSubgraph(originals);
  const edges = useDocument
    .getState()
    .workflow.edges.filter(({ target }) => originals.selectedNodeIds.includes(target));
  insertWorkflow(
    { ...subgraph, edges },
    gesture ? { position: getTopLeft(subgraph) } : { belowPosition: getTopLeft(subgraph) },
    gesture,
  );
}

/** Returns the groups whose nodes are all selected. */
function getSelectedGroups(): Group[] {
  const selected = new Set(useView.getState().selectedNodeIds);
  return useDocument.getState().workflow.groups.filter(({ nodes }) => nodes.every((id) => selected.has(id)));
}

function removeSelectedMembers(groups: Group[]): Group[] {
  const { selectedNodeIds } = useView.getState();
  return groups.map((group) => ({
    ...group,
    nodes: group.nodes.filter((member) => !selectedNodeIds.includes(member)),
  }));
}

/** A node belongs to at most one group, so the selected nodes are removed from their previous groups. */
export function groupSelection(): void {
  const group = { id: createRandomId(), title: "Group", nodes: useView.getState().selectedNodeIds };
  editWorkflow(({ groups }) => ({ groups: [...removeSelectedMembers(groups), group] }));
}

export function ungroupSelection(): void {
  editWorkflow(({ groups }) => ({ groups: removeSelectedMembers(groups) }));
}

/** Returns the selected element if the selection is exactly one group, node or note. */
export function getSingleSelection(): { part: "node" | "group" | "note"; id: string } | undefined {
  const { selectedNodeIds, selectedNoteIds } = useView.getState();
  const [nodeId] = selectedNodeIds;
  const [noteId] = selectedNoteIds;
  if (selectedNodeIds.length + selectedNoteIds.length === 1)
    return nodeId ? { part: "node", id: nodeId } : { part: "note", id: noteId ?? "" };
  const group = getSelectedGroups().find(({ nodes }) => nodes.length === selectedNodeIds.length);
  return group && { part: "group", id: group.id };
}

export function addNote(at?: Point): void {
  insertWorkflow({ nodes: [], edges: [], notes: [{ id: "", text: "", position: ORIGIN }] }, { position: at });
  useView.setState({ editedElement: getSingleSelection() });
}

/** Lays out the selected nodes if there are at least two, and otherwise all nodes. */
export function autoLayoutSelection(): void {
  const { workflow } = useDocument.getState();
  const { selectedNodeIds } = useView.getState();
  if (selectedNodeIds.length > 1) return void commitEdit(autoLayoutNodes(workflow, new Set(selectedNodeIds)));
  commitEdit(autoLayoutNodes(workflow, new Set(workflow.nodes.map(({ id }) => id))));
  canvasApi.fitView("all");
}
