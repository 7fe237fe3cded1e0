import { useEffect, useState } from "react";
import { readDataTransfer } from "../../editor/file-import/drop";
import { showErrorToast } from "../../ui/toast";
import { isMarkup, startFromFiles, startFromHtml } from "./start-workflow";

/** Imports files and HTML that are dropped or pasted in the window. Returns true while files are dragged over it. */
export function useFileImport(goal: string): boolean {
  const [isDraggingFiles, setIsDraggingFiles] = useState(false);

  useEffect(() => {
    function importTransfer(event: Event, transfer: DataTransfer | null): void {
      setIsDraggingFiles(false);
      if (!transfer || document.querySelector("[role=dialog]")) return;
      const text = transfer.getData("text/plain");
      const hasFiles = transfer.types.includes("Files");
      if (!hasFiles && !isMarkup(text)) return;
      event.preventDefault();
      (hasFiles
        ? readDataTransfer(transfer).then((files) => startFromFiles(files, goal))
        : startFromHtml(text, goal)
      ).catch(showErrorToast);
    }

    function handleDragOver(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setIsDraggingFiles(true);
    }

    const abortController = new AbortController();
    addEventListener("dragover", handleDragOver, abortController);
    addEventListener("dragleave", (event) => event.relatedTarget || setIsDraggingFiles(false), abortController);
    addEventListener("drop", (event) => importTransfer(event, event.dataTransfer), abortController);
    addEventListener("paste", (event) => importTransfer(event, event.clipboardData), abortController);
    return () => abortController.abort();
  }, [goal]);

  return isDraggingFiles;
}
