import type { InternalNode } from "@xyflow/react";
import type { MovableSelection } from "../../editor/document/selection";
import type { Rect } from "../../editor/layout/rects";

/** A workflow node uses its own id in React Flow, so a note's id needs a prefix to stay unique. */
const NOTE_ID_PREFIX = "note:";

export function toNoteFlowId(noteId: string): string {
  return NOTE_ID_PREFIX + noteId;
}

export function parseNoteId(flowId: string): string {
  return flowId.slice(NOTE_ID_PREFIX.length);
}

/** Returns the React Flow ids of the selected nodes and notes. */
export function getFlowIds({ selectedNodeIds, selectedNoteIds }: MovableSelection): string[] {
  return [...selectedNodeIds, ...selectedNoteIds.map(toNoteFlowId)];
}

/** Returns the node's bounds in canvas coordinates. `width` and `height` are 0 until React Flow has measured it. */
export function getNodeRect({ internals, measured, width, height }: InternalNode): Rect {
  return { ...internals.positionAbsolute, width: measured.width ?? width ?? 0, height: measured.height ?? height ?? 0 };
}
