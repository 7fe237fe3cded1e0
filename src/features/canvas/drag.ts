import type { InternalNode } from "@xyflow/react";
import type { Point, Wire } from "../../core/workflow/document";
import { insertNodeIntoEdge } from "../../editor/document/connect";
import { commitEdit, useDocument } from "../../editor/document/document";
import { createRandomId } from "../../editor/document/ids";
import { duplicateSelection, type MovableSelection, moveSelection } from "../../editor/document/selection";
import { doRectsOverlap, getBounds, getOffset, ORIGIN, translateShape } from "../../editor/layout/rects";
import { defineSessionStore } from "../../editor/session/active-session";
import { canvasApi } from "../../editor/session/canvas-api";
import { useView } from "../../editor/session/view";
import { createWireHitTest } from "./edges/wire-hit-test";
import { getFlowIds, getNodeRect } from "./flow-nodes";
import { type Guide, snapRect } from "./snap";

/** The snap distance in screen pixels. */
const SNAP_THRESHOLD_PX = 6;

interface DragState {
  /** The React Flow ids of the dragged nodes and notes. The set is empty when no drag is active. */
  draggedIds: ReadonlySet<string>;
  /** `useFlowElements` adds this to the position of each of `draggedIds`. The document changes only on drop. */
  offset: Point;
  guides: Guide[];
  /** The wire into which a drop at `offset` would insert the dragged node. */
  targetWire?: Wire;
}

const IDLE_STATE: DragState = { draggedIds: new Set(), offset: ORIGIN, guides: [] };
export const useDrag = defineSessionStore<DragState>(() => IDLE_STATE);

type PointerState = Pick<MouseEvent, "clientX" | "clientY" | "shiftKey" | "ctrlKey" | "metaKey">;

export interface DragGesture {
  moveTo(pointer: PointerState): void;
  commitDrop(): void;
}

export type StartDrag = (shouldDuplicate: boolean) => DragGesture;

export function isDragActive(): boolean {
  return useDrag.getState().draggedIds.size > 0;
}

export function getClientPoint({ clientX, clientY }: Pick<MouseEvent, "clientX" | "clientY">): Point {
  return { x: clientX, y: clientY };
}

/** Returns the id of the only selected node if it has no wires. Moving a connected node must never change its wires. */
function findInsertableNodeId({ selectedNodeIds, selectedNoteIds }: MovableSelection): string | undefined {
  const [nodeId] = selectedNodeIds;
  const hasWires = useDocument.getState().graph.wires.some((wire) => wire.source === nodeId || wire.target === nodeId);
  return selectedNodeIds.length === 1 && selectedNoteIds.length === 0 && !hasWires ? nodeId : undefined;
}

/** Starts to drag the selection, or its duplicate if `shouldDuplicate`. `startPoint` is in canvas coordinates. */
export function beginDrag(
  startPoint: Point,
  shouldDuplicate: boolean,
  nodes: InternalNode[],
  zoom: number,
): DragGesture {
  // The duplication and the move share this key, which makes them one undo entry.
  const undoKey = createRandomId();
  const rectsById = new Map(nodes.map((node) => [node.id, getNodeRect(node)]));
  const startBounds = getBounds(getFlowIds(useView.getState()).flatMap((id) => rectsById.get(id) ?? []));
  if (shouldDuplicate) duplicateSelection(undefined, undoKey);
  const selection = useView.getState();
  const draggedIds = new Set(getFlowIds(selection));
  const visibleRect = canvasApi.getVisibleRect();
  const snapTargets = nodes
    .filter(({ id, parentId = "" }) => !draggedIds.has(id) && !draggedIds.has(parentId))
    .map(getNodeRect)
    .filter((rect) => doRectsOverlap(rect, visibleRect));
  const insertableNodeId = findInsertableNodeId(selection);
  const findTargetWire = insertableNodeId ? createWireHitTest(insertableNodeId, rectsById) : undefined;
  useDrag.setState({ ...IDLE_STATE, draggedIds });

  return {
    moveTo(pointer: PointerState): void {
      const pointerOffset = getOffset(startPoint, canvasApi.toCanvasPosition(getClientPoint(pointer)));
      if (pointer.shiftKey) pointerOffset[Math.abs(pointerOffset.x) > Math.abs(pointerOffset.y) ? "y" : "x"] = 0;
      const { offset: snapOffset, guides } = snapRect(
        translateShape(startBounds, pointerOffset),
        pointer.ctrlKey || pointer.metaKey ? [] : snapTargets,
        SNAP_THRESHOLD_PX / zoom,
      );
      const offset = translateShape(pointerOffset, snapOffset);
      useDrag.setState({ offset, guides, targetWire: findTargetWire?.(translateShape(startBounds, offset)) });
    },
    commitDrop(): void {
      const { offset, targetWire } = useDrag.getState();
      const workflow = moveSelection(useDocument.getState().workflow, selection, offset);
      const insertion =
        targetWire && insertableNodeId ? insertNodeIntoEdge(workflow, targetWire, insertableNodeId) : undefined;
      commitEdit(insertion && "workflow" in insertion ? insertion.workflow : workflow, undoKey);
      useDrag.setState(IDLE_STATE, true);
    },
  };
}
