import type { Viewport } from "@xyflow/react";
import { useDocument } from "../../../editor/document/document";

let initialViewport: Viewport | undefined;

function getStorageKey(): string {
  return `burnish.view.${useDocument.getState().id}`;
}

/** A side panel moves this edge, and is closed after a reload. */
function getCanvasLeft(): number {
  return document.querySelector("[data-canvas]")?.getBoundingClientRect().left ?? 0;
}

/** Records the computed initial `viewport`. `saveViewport` skips it, because it may not fit another window size. */
export function setInitialViewport(viewport: Viewport): Viewport {
  initialViewport = viewport;
  return viewport;
}

export function saveViewport({ x, y, zoom }: Viewport): void {
  if (x === initialViewport?.x && y === initialViewport.y && zoom === initialViewport.zoom) return;
  try {
    localStorage.setItem(getStorageKey(), JSON.stringify({ x, y, zoom, left: getCanvasLeft() }));
  } catch {
    // `localStorage` is full. Ignore the error and leave the quota for drafts of unsaved edits.
  }
}

/** Returns the viewport that this browser last saved for the open workflow. */
export function loadViewport(): Viewport | undefined {
  const storedText = localStorage.getItem(getStorageKey());
  if (!storedText) return undefined;
  const { x, y, zoom, left = getCanvasLeft() }: Viewport & { left?: number } = JSON.parse(storedText);
  return { x: x + left - getCanvasLeft(), y, zoom };
}
