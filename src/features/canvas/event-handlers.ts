import type { EdgeChangeset, NodeChangeset } from "@xyflow/react";
import type { DragEvent, FocusEvent, MouseEvent } from "react";
import { PALETTE_ENTRY_MIME_TYPE, paletteEntries } from "../../editor/commands/palette-entries";
import { addText } from "../../editor/document/clipboard";
import { useDocument } from "../../editor/document/document";
import { insertWorkflow } from "../../editor/document/insert";
import { addFiles, readDataTransfer } from "../../editor/file-import/drop";
import { FIRST_PORT_OFFSET } from "../../editor/layout/node-bounds";
import { translateShape } from "../../editor/layout/rects";
import { canvasApi } from "../../editor/session/canvas-api";
import { revealNodes, setSelection, useView } from "../../editor/session/view";
import { getClientPoint } from "./drag";
import { findWireById } from "./edges/connection";
import { getFlowIds, parseNoteId } from "./flow-nodes";
import { useMeasuredSizes } from "./use-flow-elements";

const DOCUMENT_NODE_SELECTOR = ".react-flow__node-workflow, .react-flow__node-note";
const WIRE_SELECTOR = ".react-flow__edge-wire";

let isMarqueeActive = false;

export function setMarqueeActive(isActive: boolean): void {
  isMarqueeActive = isActive;
}

function applySelectionChanges(selectedIds: string[], changes: { id: string; selected: boolean }[]): string[] {
  const nextIds = new Set(selectedIds);
  for (const { id, selected } of changes) selected ? nextIds.add(id) : nextIds.delete(id);
  return [...nextIds];
}

function selectFlowIds(flowIds: string[], selectedWires: string[] = []): void {
  const { nodes } = useDocument.getState().graph;
  setSelection({
    selectedNodeIds: flowIds.filter((id) => nodes.has(id)),
    selectedNoteIds: flowIds.filter((id) => !nodes.has(id)).map(parseNoteId),
    selectedWireIds: selectedWires,
  });
}

/** Applies size and selection changes. It ignores `position` changes, because `beginDrag` computes snapped ones. */
export function handleNodesChange(changes: NodeChangeset): void {
  const newSizes = changes
    .getByType("dimensions")
    .flatMap(({ id, dimensions }) => (dimensions ? [[id, dimensions] as const] : []));
  if (newSizes.length > 0) useMeasuredSizes.setState((sizes) => new Map([...sizes, ...newSizes]), true);
  const selectionChanges = changes.getByType("select");
  const view = useView.getState();
  if (selectionChanges.length > 0)
    selectFlowIds(applySelectionChanges(getFlowIds(view), selectionChanges), view.selectedWireIds);
}

/** Applies selection changes, except those in which a marquee selects a wire of an already selected node. */
export function handleEdgesChange(changes: EdgeChangeset): void {
  const { selectedNodeIds, selectedWireIds } = useView.getState();
  const selectionChanges = changes.getByType("select").filter((change) => {
    const wire = change.selected ? findWireById(change.id) : undefined;
    return !wire || !(isMarqueeActive && selectedNodeIds.some((id) => id === wire.source || id === wire.target));
  });
  if (selectionChanges.length > 0)
    useView.setState({ selectedWireIds: applySelectionChanges(selectedWireIds, selectionChanges), selectedCard: null });
}

function findClosestId({ target }: { target: EventTarget }, selector: string): string | undefined {
  return (target as Element).closest(selector)?.getAttribute("data-id") ?? undefined;
}

/** Opens the node search if `event.target` is the empty canvas or a wire. A wire receives the chosen node. */
export function openSearchAtPointer(event: MouseEvent): void {
  const wire = findWireById(findClosestId(event, WIRE_SELECTOR));
  if (!wire && !(event.target as Element).matches(".react-flow__pane")) return;
  event.preventDefault();
  useView.setState({ search: { scope: "nodes", screenPosition: getClientPoint(event), targetWire: wire } });
}

export function handleContextMenu(event: MouseEvent): void {
  const target = event.target as Element;
  const flowId = findClosestId(event, DOCUMENT_NODE_SELECTOR);
  if (target.closest("input, textarea, [contenteditable]") || !(flowId || target.closest("[data-group]")))
    return void openSearchAtPointer(event);
  event.preventDefault();
  if (flowId && !getFlowIds(useView.getState()).includes(flowId)) selectFlowIds([flowId]);
  useView.setState({ menuPosition: getClientPoint(event) });
}

/** Selects a node that receives keyboard focus, and pans it into view. */
export function handleFocus({ target }: FocusEvent): void {
  const flowId = target.matches(`:is(${DOCUMENT_NODE_SELECTOR}):focus-visible`) ? target.getAttribute("data-id") : null;
  if (!flowId || target.matches(":active") || getFlowIds(useView.getState()).includes(flowId)) return;
  selectFlowIds([flowId]);
  revealNodes([flowId]);
}

export async function handleDrop(event: DragEvent): Promise<void> {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const { dataTransfer } = event;
  const position = translateShape(canvasApi.toCanvasPosition(getClientPoint(event)), {
    x: -FIRST_PORT_OFFSET,
    y: -FIRST_PORT_OFFSET,
  });
  const paletteEntry = paletteEntries.find(({ id }) => id === dataTransfer.getData(PALETTE_ENTRY_MIME_TYPE));
  if (paletteEntry) {
    const wire = findWireById(findClosestId(event, WIRE_SELECTOR));
    insertWorkflow(paletteEntry.createWorkflow(), wire ? { targetWire: wire } : { position });
    canvasApi.focus();
  } else if (dataTransfer.types.includes("Files")) await addFiles(await readDataTransfer(dataTransfer), position);
  else addText(dataTransfer.getData("text/plain"), position);
}
