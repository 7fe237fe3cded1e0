import type { Size } from "../../core/workflow/body-size";
import type { Point } from "../../core/workflow/document";
import type { Rect } from "../layout/rects";

/** An imperative handle to the mounted canvas. Points and rectangles are in canvas coordinates. */
export interface CanvasApi {
  getNodeSize(nodeId: string): Size | undefined;
  /** Returns the bounds of the node's cards, relative to the node. */
  getChainBounds(nodeId: string): Rect | undefined;
  getVisibleRect(): Rect;
  /** Returns undefined while the pointer is outside the canvas. */
  getPointerPosition(): Point | undefined;
  toCanvasPosition(point: Point): Point;
  zoomTo(getZoom: (currentZoom: number) => number): void;
  fitView(scope: "all" | "selection"): void;
  focus(nodeId?: string): void;
}

const NO_OP_CANVAS_API: CanvasApi = {
  getNodeSize: () => undefined,
  getChainBounds: () => undefined,
  getVisibleRect: () => ({ x: 0, y: 0, width: 0, height: 0 }),
  getPointerPosition: () => undefined,
  toCanvasPosition: (point) => point,
  zoomTo: () => {},
  fitView: () => {},
  focus: () => {},
};

export let canvasApi = NO_OP_CANVAS_API;

export function registerCanvasApi(implementation: CanvasApi): () => void {
  canvasApi = implementation;
  return () => {
    canvasApi = NO_OP_CANVAS_API;
  };
}
