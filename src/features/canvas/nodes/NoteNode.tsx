import type { NodeProps } from "@xyflow/react";
import clsx from "clsx";
import { memo, type PointerEvent, type ReactElement } from "react";
import type { Note } from "../../../core/workflow/document";
import { editItem, useDocument } from "../../../editor/document/document";
import { getOffset, ORIGIN } from "../../../editor/layout/rects";
import { canvasApi } from "../../../editor/session/canvas-api";
import { useView } from "../../../editor/session/view";
import styles from "../Canvas.module.css";
import { getClientPoint } from "../drag";
import { parseNoteId } from "../flow-nodes";
import { focusAfterRender, stopEditing, useIsEditing } from "./RenameInput";

const MIN_NOTE_SIZE = { width: 120, height: 56 };

function updateNote(id: string, fields: Partial<Note>): void {
  editItem("notes", id, (note) => ({ ...note, ...fields }), `${id} ${Object.keys(fields)}`);
}

function resizeNote(id: string, pointer: PointerEvent): void {
  const topLeft = useDocument.getState().workflow.notes.find((note) => note.id === id)?.position ?? ORIGIN;
  const { x, y } = getOffset(topLeft, canvasApi.toCanvasPosition(getClientPoint(pointer)));
  updateNote(id, { size: { width: Math.max(MIN_NOTE_SIZE.width, x), height: Math.max(MIN_NOTE_SIZE.height, y) } });
}

const NoteContent = memo(function NoteContent({ id, selected }: { id: string; selected: boolean }): ReactElement {
  const text = useDocument(({ workflow }) => workflow.notes.find((note) => note.id === id)?.text ?? "");
  const isEditing = useIsEditing("note", id);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Enter is the keyboard equivalent.
    <div
      className={clsx(styles.note, selected && styles.selected)}
      onDoubleClick={() => useView.setState({ editedElement: { part: "note", id } })}
    >
      {isEditing ? (
        <textarea
          ref={focusAfterRender}
          className="nodrag nowheel"
          aria-label="Note"
          placeholder="Write a note"
          value={text}
          onChange={(event) => updateNote(id, { text: event.target.value })}
          onBlur={stopEditing}
        />
      ) : (
        <p data-empty={text === ""}>{text || "Double-click to write"}</p>
      )}
      {selected && (
        <div
          className={`${styles.resizeHandle} nodrag nopan`}
          data-resize-handle
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resizeNote(id, event)}
        />
      )}
    </div>
  );
});

export function NoteNode({ id, selected }: NodeProps): ReactElement {
  return <NoteContent id={parseNoteId(id)} selected={selected} />;
}
