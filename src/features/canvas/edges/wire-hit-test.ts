import { getEdgeId, type Point, type Wire } from "../../../core/workflow/document";
import { insertNodeIntoEdge } from "../../../editor/document/connect";
import { useDocument } from "../../../editor/document/document";
import { doRectsOverlap, expandRect, getBounds, type Rect } from "../../../editor/layout/rects";

const SAMPLE_COUNT = 24;
/** The maximum distance that a backward wire extends beyond the bounds of its source and target nodes. */
const MAX_DETOUR = 80;

export function getWireElement(wire: Wire): Element | null {
  return document.querySelector(`.react-flow__edge[data-id="${CSS.escape(getEdgeId(wire))}"]`);
}

function sampleWirePoints(wire: Wire): Point[] {
  const path = getWireElement(wire)?.querySelector("path");
  if (!path) return [];
  const stepLength = path.getTotalLength() / SAMPLE_COUNT;
  return Array.from({ length: SAMPLE_COUNT }, (_, index) => path.getPointAtLength((index + 0.5) * stepLength));
}

function memoizeByWire<Result>(compute: (wire: Wire) => Result): (wire: Wire) => Result {
  const results = new Map<Wire, Result>();
  return (wire) => {
    if (!results.has(wire)) results.set(wire, compute(wire));
    return results.get(wire) as Result;
  };
}

/**
 * Returns a function that finds a wire which crosses `nodeRect` and into which node `nodeId` can be inserted.
 * The function caches wire geometry, so it is valid for one drag only.
 */
export function createWireHitTest(
  nodeId: string,
  rectsById: ReadonlyMap<string, Rect>,
): (nodeRect: Rect) => Wire | undefined {
  const { workflow, graph } = useDocument.getState();
  const getWireBounds = memoizeByWire(({ source, target }) =>
    expandRect(getBounds([source, target].flatMap((id) => rectsById.get(id) ?? [])), MAX_DETOUR),
  );
  const getWirePoints = memoizeByWire(sampleWirePoints);
  const canInsertNode = memoizeByWire((wire) => "workflow" in insertNodeIntoEdge(workflow, wire, nodeId));
  return (nodeRect) =>
    graph.wires.find(
      (wire) =>
        doRectsOverlap(getWireBounds(wire), nodeRect) &&
        getWirePoints(wire).some(({ x, y }) => doRectsOverlap({ x, y, width: 1, height: 1 }, nodeRect)) &&
        canInsertNode(wire),
    );
}
