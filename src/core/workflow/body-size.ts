import type { GraphNode } from "./graph-node";
import type { NodeView } from "./node-definition";

export interface Size {
  width: number;
  height: number;
}

/** The size of each view for one value, and for multiple values if that is larger. */
const BODY_SIZES: Record<Exclude<NodeView, "chain">, [singleSize: Size, multipleSize?: Size]> = {
  image: [
    { width: 240, height: 240 },
    { width: 260, height: 282 },
  ],
  text: [{ width: 220, height: 176 }],
  count: [{ width: 112, height: 76 }],
  scores: [{ width: 232, height: 216 }],
  choice: [{ width: 180, height: 208 }],
  files: [
    { width: 180, height: 64 },
    { width: 200, height: 148 },
  ],
  blocks: [{ width: 240, height: 200 }],
};

const SINGLE_PAGE_SIZE: Size = { width: 240, height: 154 };

/** Whether the node displays multiple values, because it is inside a scope, or outputs or saves a list. */
export function showsMultipleItems({ scope, outputs, shapes }: GraphNode): boolean {
  const displayedShapes = outputs.length > 0 ? outputs.map((port) => port.shape) : Object.values(shapes);
  return scope.length > 0 || displayedShapes.some((shape) => shape?.depth);
}

/** Depends only on the document, so that a new result never makes nodes overlap. A chain computes its own size. */
export function getBodySize(node: GraphNode): Size {
  const view = node.definition?.view;
  const [singleSize, multipleSize = singleSize] = BODY_SIZES[view && view !== "chain" ? view : "text"];
  if (showsMultipleItems(node)) return multipleSize;
  return view === "image" && node.outputs[0]?.shape.types.join() === "page" ? SINGLE_PAGE_SIZE : singleSize;
}
