import { type ReactElement, useEffectEvent, useLayoutEffect, useRef } from "react";
import { canvasApi } from "../../../editor/session/canvas-api";
import { useView } from "../../../editor/session/view";
import styles from "../Canvas.module.css";

export function useIsEditing(itemType: "node" | "group" | "note", id: string): boolean {
  return useView(({ editedElement }) => editedElement?.part === itemType && editedElement.id === id);
}

export function stopEditing(): void {
  useView.setState({ editedElement: null });
}

/**
 * Focuses `field` and retries on each frame, because an unmeasured node is hidden and a closing menu takes the focus.
 */
export function focusAfterRender(field: HTMLInputElement | HTMLTextAreaElement | null): void {
  field?.focus({ preventScroll: true });
  field?.select();
  if (field?.isConnected && document.activeElement !== field) requestAnimationFrame(() => focusAfterRender(field));
}

/** An inline editor for `title`. Enter or blur calls `onRename` with the new value, and Escape discards it. */
export function RenameInput({ title, onRename }: { title: string; onRename(title: string): void }): ReactElement {
  const inputRef = useRef<HTMLInputElement>(null);
  function commitTitle({ value }: HTMLInputElement): void {
    if (value.trim() !== title) onRename(value.trim());
    stopEditing();
  }
  const commitIfFocused = useEffectEvent((input: HTMLInputElement) => input.matches(":focus") && commitTitle(input));
  useLayoutEffect(() => {
    const input = inputRef.current as HTMLInputElement;
    focusAfterRender(input);
    // Panning or zooming can unmount the input, and React then reports no blur.
    return () => void commitIfFocused(input);
  }, []);
  return (
    <input
      ref={inputRef}
      className={`${styles.renameInput} nodrag nopan`}
      aria-label="Title"
      defaultValue={title}
      onPointerDown={(event) => event.stopPropagation()}
      onBlur={({ target }) => commitTitle(target)}
      onKeyDown={(event) => {
        if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
        if (event.key === "Escape") event.currentTarget.value = title;
        event.preventDefault();
        canvasApi.focus(useView.getState().selectedNodeIds[0]);
      }}
    />
  );
}
