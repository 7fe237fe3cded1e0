import type { Point } from "../../../core/workflow/document";
import { doRectsOverlap, expandRect, getClearance, type Rect, TITLE_HEIGHT } from "../../../editor/layout/rects";

/** The minimum distance between a routed wire and the nodes that it passes. */
const NODE_CLEARANCE = 22;
/** The maximum length of the horizontal segment between a port and the first corner. */
const STUB_LENGTH = 40;
/** A solid wire is offset by this distance so that it does not cover a dashed wire on the same route. */
const SOLID_WIRE_OFFSET = 10;
/** The additional clearance above a row of nodes, used if it is free, which avoids a region's label. */
const REGION_LABEL_HEIGHT = 24;
const CORNER_RADIUS = 32;
const SAMPLE_COUNT = 24;
/** A forward wire with a smaller horizontal length is not routed, because no node fits between its endpoints. */
const MIN_ROUTED_LENGTH = 150;

function getControlOffset(from: Point, to: Point): number {
  return Math.max(Math.abs(to.x - from.x) / 2, Math.min(60, Math.abs(to.y - from.y) / 3));
}

export function getCurvePath(from: Point, to: Point): string {
  const controlOffset = getControlOffset(from, to);
  return `M${from.x},${from.y} C${from.x + controlOffset},${from.y} ${to.x - controlOffset},${to.y} ${to.x},${to.y}`;
}

function isBackwardEdge(from: Point, to: Point): boolean {
  return to.x < from.x - NODE_CLEARANCE;
}

export function mayIntersectNodes(from: Point, to: Point): boolean {
  return isBackwardEdge(from, to) || to.x - from.x > MIN_ROUTED_LENGTH;
}

function doesCurveIntersect(from: Point, to: Point, nodes: Rect[]): boolean {
  const controlOffset = getControlOffset(from, to);
  return Array.from({ length: SAMPLE_COUNT }, (_, index) => (index + 0.5) / SAMPLE_COUNT).some((t) => {
    const easedT = t * t * (3 - 2 * t);
    const x = from.x + (to.x - from.x) * easedT + 3 * controlOffset * t * (1 - t) * (1 - 2 * t);
    return nodes.some((node) => doRectsOverlap(node, { x, y: from.y + (to.y - from.y) * easedT, width: 0, height: 0 }));
  });
}

/** Returns the smallest `y`, at least `line.y`, at which `line` intersects none of `obstacles`. */
function findFreeYBelow(line: Rect, obstacles: Rect[]): number {
  return line.y + getClearance([line], obstacles, "y");
}

function findFreeYAbove(line: Rect, obstacles: Rect[]): number {
  const flipVertically = (rect: Rect): Rect => ({ ...rect, y: -rect.y - rect.height });
  return -findFreeYBelow(flipVertically(line), obstacles.map(flipVertically));
}

/**
 * Returns the `y` of a backward wire's horizontal segment: just above the lower row if free, or else below both rows.
 */
function findBackwardChannelY(from: Point, to: Point, obstacles: Rect[]): number {
  const line = { x: to.x - STUB_LENGTH, y: Math.max(from.y, to.y), width: from.x - to.x + 2 * STUB_LENGTH, height: 0 };
  const middleY = findFreeYAbove(line, obstacles);
  if (middleY <= Math.min(from.y, to.y)) return findFreeYBelow(line, obstacles);
  const raisedLine = { ...line, y: middleY - REGION_LABEL_HEIGHT };
  return obstacles.some((rect) => doRectsOverlap(rect, raisedLine)) ? middleY : raisedLine.y;
}

/** Returns the `y` of a forward wire's horizontal segment: `from.y` or `to.y` if free, or else the shortest detour. */
function findForwardChannelY(from: Point, to: Point, obstacles: Rect[]): number {
  const lines = [from, to].map(({ y }) => ({
    x: from.x + STUB_LENGTH,
    y,
    width: to.x - from.x - 2 * STUB_LENGTH,
    height: 0,
  }));
  const getDetourLength = (y: number): number => Math.abs(y - from.y) + Math.abs(y - to.y);
  return lines
    .flatMap((line) => [findFreeYAbove(line, obstacles), findFreeYBelow(line, obstacles)])
    .reduce((bestY, y) => (getDetourLength(y) < getDetourLength(bestY) ? y : bestY));
}

/** Limits the stub at `port` to half of the gap to the next node. `direction` is 1 for right and -1 for left. */
function getStubLength(port: Point, channelY: number, direction: 1 | -1, nodes: Rect[]): number {
  const gaps = nodes
    .filter(({ y, height }) => y < Math.max(port.y, channelY) && y + height > Math.min(port.y, channelY))
    .map(({ x, width }) => (direction > 0 ? x - port.x : port.x - x - width));
  return Math.min(STUB_LENGTH, ...gaps.filter((gap) => gap > NODE_CLEARANCE).map((gap) => gap / 2));
}

/** Returns the `nodes` that the polyline `points` intersects, ignoring its first and last segments. */
function findIntersectedNodes(points: Point[], nodes: Rect[]): Rect[] {
  const segments = points.slice(2, -1).map(({ x, y }, index): Rect => {
    const start = points[index + 1] ?? { x, y };
    const [width, height] = [Math.abs(x - start.x), Math.abs(y - start.y)];
    return { x: Math.min(x, start.x), y: Math.min(y, start.y), width, height };
  });
  return nodes.filter((node) => segments.some((segment) => doRectsOverlap(node, segment)));
}

function toRoundedPath(points: Point[]): string {
  const getPointToward = (corner: Point, neighbor: Point, maxFraction: number): string => {
    const length = Math.hypot(neighbor.x - corner.x, neighbor.y - corner.y);
    const fraction = Math.min(maxFraction, CORNER_RADIUS / length);
    return `${corner.x + (neighbor.x - corner.x) * fraction},${corner.y + (neighbor.y - corner.y) * fraction}`;
  };
  return points
    .map((point, index) => {
      const [previousPoint, nextPoint] = [points[index - 1], points[index + 1]];
      if (!previousPoint || !nextPoint) return `${previousPoint ? "L" : "M"}${point.x},${point.y}`;
      const [entryFraction, exitFraction] = [index === 1 ? 1 : 0.5, index === points.length - 2 ? 1 : 0.5];
      return `L${getPointToward(point, previousPoint, entryFraction)} Q${point.x},${point.y} ${getPointToward(point, nextPoint, exitFraction)}`;
    })
    .join(" ");
}

/**
 * Returns an SVG path: a Bézier curve if that intersects none of `allNodes`, or else an orthogonal route around them.
 */
export function routeEdge(from: Point, to: Point, allNodes: Rect[], isDashed: boolean): string {
  const isBackward = isBackwardEdge(from, to);
  const [minX, maxX] = [Math.min(from.x, to.x) - 2 * STUB_LENGTH, Math.max(from.x, to.x) + 2 * STUB_LENGTH];
  const nodes = allNodes.filter(({ x, width }) => x < maxX && x + width > minX);
  const blockingNodes = isBackward ? nodes : nodes.filter(({ x, width }) => x > from.x && x + width < to.x);
  if (!isBackward && !doesCurveIntersect(from, to, blockingNodes)) return getCurvePath(from, to);

  const obstacles = blockingNodes.map((rect) => expandRect(rect, NODE_CLEARANCE, TITLE_HEIGHT + NODE_CLEARANCE));
  const offset = isDashed ? 0 : SOLID_WIRE_OFFSET;
  const getRoutePoints = (y: number): Point[] => {
    const [left, right] = [
      from.x + getStubLength(from, y, 1, nodes) - offset,
      to.x - getStubLength(to, y, -1, nodes) + offset,
    ];
    return [from, { x: left, y: from.y }, { x: left, y }, { x: right, y }, { x: right, y: to.y }, to];
  };
  if (!isBackward) return toRoundedPath(getRoutePoints(findForwardChannelY(from, to, obstacles)));

  const directRoute = getRoutePoints(findBackwardChannelY(from, to, obstacles) + offset);
  // If an intermediate row blocks a vertical segment of `directRoute`, try a channel above that row.
  const alternativeRoutes = findIntersectedNodes(directRoute, nodes).map(({ y }) =>
    getRoutePoints(findBackwardChannelY(from, { x: to.x, y }, obstacles) + offset),
  );
  return toRoundedPath(
    alternativeRoutes.find((points) => findIntersectedNodes(points, nodes).length === 0) ?? directRoute,
  );
}
