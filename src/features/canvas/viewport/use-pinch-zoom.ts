import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useState } from "react";
import { MAX_ZOOM, MIN_ZOOM } from "./viewport-math";

/** Browsers report a pinch as a Ctrl+wheel event with `deltaY = -100 * ln(scale)`. */
const PIXELS_PER_LOG_ZOOM = 100;
/** Limits `deltaY` for a mouse wheel, which reports 100 pixels or more per notch. A pinch is not limited. */
const MAX_WHEEL_DELTA = 22;
const IDLE_TIMEOUT_MS = 150;

/**
 * Zooms around the pointer by the exact pinch scale, anywhere in `rootRef`, and returns true during the gesture.
 * React Flow's own handler applies only a seventh of the pinch on platforms other than macOS.
 */
export function usePinchZoom(rootRef: RefObject<HTMLElement | null>): boolean {
  const { getViewport, setViewport } = useReactFlow();
  const [isPinching, setIsPinching] = useState(false);

  useEffect(() => {
    const element = rootRef.current as HTMLElement;
    let idleTimer: number | undefined;
    let isModifierDown = false;

    function handleWheel(event: WheelEvent): void {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      const viewport = getViewport();
      const delta = isModifierDown ? Math.max(-MAX_WHEEL_DELTA, Math.min(MAX_WHEEL_DELTA, event.deltaY)) : event.deltaY;
      const zoom = Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, viewport.zoom * Math.exp(-delta / PIXELS_PER_LOG_ZOOM)));
      const { left, top } = element.getBoundingClientRect();
      const scaleOffset = (pointer: number, origin: number): number =>
        pointer - ((pointer - origin) * zoom) / viewport.zoom;
      void setViewport({
        x: scaleOffset(event.clientX - left, viewport.x),
        y: scaleOffset(event.clientY - top, viewport.y),
        zoom,
      });
      setIsPinching(true);
      clearTimeout(idleTimer);
      idleTimer = window.setTimeout(() => setIsPinching(false), IDLE_TIMEOUT_MS);
    }

    const abortController = new AbortController();
    element.addEventListener("wheel", handleWheel, { capture: true, passive: false, signal: abortController.signal });
    // An unfocused window receives no key events, so also read the modifier keys from `pointermove`.
    for (const type of ["keydown", "keyup", "pointermove"] as const) {
      addEventListener(type, (event) => (isModifierDown = event.ctrlKey || event.metaKey), {
        capture: true,
        signal: abortController.signal,
      });
    }
    return () => abortController.abort();
  }, [rootRef, getViewport, setViewport]);

  return isPinching;
}
