import { type DragEvent, useState } from "react";
import { readDataTransfer } from "../../editor/file-import/drop";
import { showErrorToast } from "../../ui/toast";

interface FileDropProps {
  "data-drag-over": boolean;
  onDragOver(event: DragEvent): void;
  onDragLeave(): void;
  onDrop(event: DragEvent): void;
}

/** Returns the props of an element that accepts dropped files and directories. Without `onFiles`, it accepts none. */
export function useFileDrop(onFiles: ((files: File[], event: DragEvent) => unknown) | undefined): FileDropProps {
  const [isDragOver, setIsDragOver] = useState(false);
  /** Calls `preventDefault` on a file drag, so that the canvas does not create nodes from the files. */
  function interceptFileDrag(event: DragEvent): boolean {
    if (onFiles && event.dataTransfer.types.includes("Files")) event.preventDefault();
    return event.defaultPrevented;
  }
  return {
    "data-drag-over": isDragOver,
    onDragOver: (event) => setIsDragOver(interceptFileDrag(event)),
    onDragLeave: () => setIsDragOver(false),
    onDrop: (event) => {
      setIsDragOver(false);
      if (!interceptFileDrag(event)) return;
      readDataTransfer(event.dataTransfer)
        .then((files) => onFiles?.(files, event))
        .catch(showErrorToast);
    },
  };
}
