import { useViewportStore, type Viewport } from "@xyflow/react";
import type { Size } from "../../../core/workflow/body-size";
import { getCenter, type Rect } from "../../../editor/layout/rects";

export const MIN_ZOOM = 0.03;
export const MAX_ZOOM = 3;
/** Below this zoom, a node shows only its images. */
const LOW_DETAIL_ZOOM = 0.3;
/** Below this zoom, the icon of a node without an image is at most 5 px wide. */
const MIN_ICON_ZOOM = 0.1;
/** Below this zoom, text on the canvas is hard to read. */
const MIN_READABLE_ZOOM = 0.5;
/** The margin in screen pixels. `y` is larger so that the zoom bar covers no node. */
const SCREEN_MARGIN = { x: 28, y: 56 };

export function useIsLowDetail(): boolean {
  return useViewportStore(({ transform }) => transform[2] < LOW_DETAIL_ZOOM);
}

export function useShowsIcons(): boolean {
  return useViewportStore(({ transform }) => transform[2] >= MIN_ICON_ZOOM);
}

function getFitZoom({ width, height }: Rect, screenSize: Size): number {
  return Math.max(
    MIN_ZOOM,
    Math.min((screenSize.width - 2 * SCREEN_MARGIN.x) / width, (screenSize.height - 2 * SCREEN_MARGIN.y) / height),
  );
}

export function getFitViewport(rect: Rect, screenSize: Size, maxZoom = 1): Viewport {
  const zoom = Math.min(maxZoom, getFitZoom(rect, screenSize));
  const { x, y } = getCenter(rect);
  return { x: Math.round(screenSize.width / 2 - x * zoom), y: Math.round(screenSize.height / 2 - y * zoom), zoom };
}

/** Returns the visible area of a viewport in canvas coordinates. */
export function getVisibleRect({ x, y, zoom }: Viewport, { width, height }: Size): Rect {
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
}

/** Fits all of `rect` if that needs a zoom of at least `MIN_READABLE_ZOOM`, or else shows its top left part. */
export function getReadableViewport(rect: Rect, screenSize: Size): Viewport {
  if (getFitZoom(rect, screenSize) >= MIN_READABLE_ZOOM) return getFitViewport(rect, screenSize);
  const zoom = 0.7;
  const width = Math.min(rect.width, (screenSize.width - 2 * SCREEN_MARGIN.x) / zoom);
  return getFitViewport(
    { ...rect, width, height: Math.min(rect.height, (screenSize.height - 2 * SCREEN_MARGIN.y) / zoom) },
    screenSize,
    zoom,
  );
}

/** Pans `viewport` by the minimum distance that shows `rect`. It zooms out only if `rect` does not fit. */
export function getRevealViewport(rect: Rect, screenSize: Size, viewport: Viewport): Viewport {
  if (getFitZoom(rect, screenSize) < viewport.zoom) return getReadableViewport(rect, screenSize);
  const clampOffset = (offset: number, start: number, length: number, screenLength: number, margin: number): number =>
    Math.min(
      Math.max(offset, margin - start * viewport.zoom),
      screenLength - margin - (start + length) * viewport.zoom,
    );
  return {
    x: clampOffset(viewport.x, rect.x, rect.width, screenSize.width, SCREEN_MARGIN.x),
    y: clampOffset(viewport.y, rect.y, rect.height, screenSize.height, SCREEN_MARGIN.x),
    zoom: viewport.zoom,
  };
}
