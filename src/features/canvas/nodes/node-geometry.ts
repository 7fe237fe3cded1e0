// React Flow measures only mounted nodes. These functions give it the same values for the nodes that are out of view.

import { type NodeHandle, Position } from "@xyflow/react";
import { getBodySize, type Size } from "../../../core/workflow/body-size";
import type { Graph } from "../../../core/workflow/graph";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { getPortsHeight } from "../../../editor/layout/node-bounds";
import { getPortViews, listConnectedOutputIds } from "./port-views";

/** The width and height of `.port` in `Ports.module.css`. */
const PORT_SIZE = 10;
/** The sum of two opposite borders of `NodeFrame`. */
const BORDER_WIDTHS = 2;

/** Returns undefined for a node whose content determines its size. React Flow mounts such a node once to measure it. */
export function getFixedSize(node: GraphNode): Size | undefined {
  if (!node.definition || node.definition.view === "chain") return undefined;
  const { width, height } = getBodySize(node);
  return { width: width + BORDER_WIDTHS, height: Math.max(height + BORDER_WIDTHS, getPortsHeight(node)) };
}

/** Returns the geometry of the handles that `Ports` renders. */
export function getNodeHandles(node: GraphNode, graph: Graph, { width, height }: Size): NodeHandle[] {
  const createBounds = (centerX: number, centerY: number): Pick<NodeHandle, "x" | "y" | "width" | "height"> => ({
    x: centerX - PORT_SIZE / 2,
    y: centerY - PORT_SIZE / 2,
    width: PORT_SIZE,
    height: PORT_SIZE,
  });
  const handles = getPortViews(node, listConnectedOutputIds(graph, node.id)).map(
    ({ port, side, position, top }): NodeHandle => ({
      id: port.id,
      type: side,
      position,
      ...createBounds(side === "source" ? width : 0, top),
    }),
  );
  if (node.definition?.view === "chain")
    handles.push({ id: "chain", type: "source", position: Position.Bottom, ...createBounds(width / 2, height) });
  return handles;
}
