import type { Point, Workflow } from "../../core/workflow/document";
import { analyzeWires, type Graph } from "../../core/workflow/graph";
import { nodeRegistry } from "../../nodes";
import { arrangeNodes } from "./arrange";
import { getNodeRects, getNodeSize, NOTE_SIZE } from "./node-bounds";
import { getBounds, getClearance, ORIGIN, type Rect, translateShape } from "./rects";
import { type LayoutBlock, NODE_GAP, stackBlocks } from "./rows";

/** Returns the areas occupied by all `notes` and by the `nodes` that have a position. */
export function getOccupiedRects({ nodes, notes }: Pick<Workflow, "nodes" | "notes">, graph: Graph): Rect[] {
  return [
    ...nodes.flatMap(({ id, position }) => {
      const node = graph.nodes.get(id);
      return node && position ? getNodeRects(node).map((rect) => translateShape(rect, position)) : [];
    }),
    ...notes.map(({ position, size }) => ({ ...position, ...(size ?? NOTE_SIZE) })),
  ];
}

/** Returns the first position at or below `preferredPosition` at which `rects` overlap none of `occupiedRects`. */
export function findFreePosition(
  rects: readonly Rect[],
  preferredPosition: Point,
  occupiedRects: readonly Rect[],
): Point {
  const translatedRects = rects.map((rect) => translateShape(rect, preferredPosition));
  return {
    x: Math.round(preferredPosition.x),
    y: Math.round(preferredPosition.y + getClearance(translatedRects, occupiedRects, "y")),
  };
}

/** Returns a position to the right of a positioned source of `block`, or else to the left of a positioned target. */
function getPositionBesideNeighbor(
  block: LayoutBlock,
  graph: Graph,
  positionsById: ReadonlyMap<string, Point>,
): Point | undefined {
  const candidates = graph.wires.flatMap(({ source, target }) => {
    const [sourcePosition, localPosition, node] = [
      positionsById.get(source),
      block.positions.get(target),
      graph.nodes.get(source),
    ];
    return sourcePosition && localPosition && node
      ? {
          x: sourcePosition.x + getNodeSize(node).width + NODE_GAP - localPosition.x,
          y: sourcePosition.y - localPosition.y,
        }
      : [];
  });
  if (candidates.length > 0) return candidates.reduce((a, b) => (b.x > a.x ? b : a));
  const wire = graph.wires.find(({ source, target }) => block.positions.has(source) && positionsById.has(target));
  const targetPosition = wire && positionsById.get(wire.target);
  return targetPosition && { x: targetPosition.x - NODE_GAP - block.width, y: targetPosition.y };
}

/** Positions the nodes that have no `position`. Those not connected to a positioned node begin at `startPosition`. */
export function positionNewNodes(workflow: Workflow, startPosition?: Point): Workflow {
  const unpositionedIds = new Set(workflow.nodes.filter(({ position }) => !position).map(({ id }) => id));
  if (unpositionedIds.size === 0) return workflow;
  const graph = analyzeWires(workflow, nodeRegistry);
  const positionsById = new Map(
    workflow.nodes.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])),
  );
  const occupiedRects = getOccupiedRects(workflow, graph);
  function placeBlock(block: LayoutBlock, preferredPosition: Point): void {
    const position = findFreePosition(block.occupiedRects, preferredPosition, occupiedRects);
    for (const [id, point] of block.positions) positionsById.set(id, translateShape(point, position));
    occupiedRects.push(...block.occupiedRects.map((rect) => translateShape(rect, position)));
  }

  const unconnectedBlocks = arrangeNodes(unpositionedIds, graph, workflow.groups).filter((block) => {
    const preferredPosition = getPositionBesideNeighbor(block, graph, positionsById);
    if (preferredPosition) placeBlock(block, preferredPosition);
    return !preferredPosition;
  });
  if (unconnectedBlocks.length > 0) {
    const occupiedBounds = getBounds(occupiedRects);
    placeBlock(
      stackBlocks(unconnectedBlocks),
      startPosition ??
        (occupiedRects.length > 0
          ? { x: occupiedBounds.x, y: occupiedBounds.y + occupiedBounds.height + NODE_GAP }
          : ORIGIN),
    );
  }
  return {
    ...workflow,
    nodes: workflow.nodes.map((node) => (node.position ? node : { ...node, position: positionsById.get(node.id) })),
  };
}

/** Recomputes the positions of `nodeIds`, starting at the top left corner of their current bounds. */
export function autoLayoutNodes(workflow: Workflow, nodeIds: ReadonlySet<string>): Workflow {
  const cornerRects = workflow.nodes.flatMap(({ id, position }) =>
    nodeIds.has(id) && position ? { ...position, width: 0, height: 0 } : [],
  );
  const nodes = workflow.nodes.map((node) => (nodeIds.has(node.id) ? { ...node, position: undefined } : node));
  return positionNewNodes({ ...workflow, nodes }, getBounds(cornerRects));
}
