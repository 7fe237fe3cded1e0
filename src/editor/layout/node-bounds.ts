import { getBodySize, type Size } from "../../core/workflow/body-size";
import type { GraphNode } from "../../core/workflow/graph-node";
import { canvasApi } from "../session/canvas-api";
import { expandRect, ORIGIN, type Rect, TITLE_HEIGHT } from "./rects";

/** The distance from the top of a node to its first port. */
export const FIRST_PORT_OFFSET = 26;
export const PORT_SPACING = 20;
export const NOTE_SIZE: Size = { width: 220, height: 140 };
const NODE_MARGIN = 14;
const DEFAULT_CHAIN_NODE_SIZE: Size = { width: 320, height: 220 };
/** The area reserved for the first cards of an Iterate node, relative to the node's position. */
export const RESERVED_CARD_BOUNDS: Rect = { x: -388, y: 330, width: 1552, height: 480 };

/** Returns the minimum node height that fits all `inputs` and `outputs`. */
export function getPortsHeight({ inputs, outputs }: GraphNode): number {
  return FIRST_PORT_OFFSET + Math.max(inputs.length, outputs.length) * PORT_SPACING - 2;
}

/** Returns the size of `node`. It is available before rendering, because results never resize a node's body. */
export function getNodeSize(node: GraphNode): Size {
  const { width, height } =
    node.definition?.view === "chain" ? (canvasApi.getNodeSize(node.id) ?? DEFAULT_CHAIN_NODE_SIZE) : getBodySize(node);
  return { width, height: Math.max(height, getPortsHeight(node)) };
}

/** Returns the areas that no other node may overlap, relative to `node`: its box and title, then its cards. */
export function getNodeRects(node: GraphNode): [box: Rect, ...cards: Rect[]] {
  const box = expandRect({ ...ORIGIN, ...getNodeSize(node) }, NODE_MARGIN, TITLE_HEIGHT + NODE_MARGIN);
  return node.definition?.view === "chain"
    ? [box, expandRect(canvasApi.getChainBounds(node.id) ?? RESERVED_CARD_BOUNDS, NODE_MARGIN)]
    : [box];
}
