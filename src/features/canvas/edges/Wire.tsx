import {
  type ConnectionLineComponentProps,
  type Edge,
  type EdgeProps,
  type InternalNode,
  useReactFlowStoreApi,
} from "@xyflow/react";
import clsx from "clsx";
import { memo, type ReactElement, type ReactNode, useCallback, useSyncExternalStore } from "react";
import type { Point } from "../../../core/workflow/document";
import { useDocument } from "../../../editor/document/document";
import { shareStructure } from "../../../editor/document/structural-sharing";
import { createEdge } from "../../../editor/document/wires";
import type { Rect } from "../../../editor/layout/rects";
import { useNodeState } from "../../../editor/results/node-state";
import { isDragActive } from "../drag";
import { getNodeRect } from "../flow-nodes";
import { useIsLowDetail } from "../viewport/viewport-math";
import { getConnectionError, useConnectionState } from "./connection";
import { type EdgeStyle, getEdgeStyle } from "./edge-style";
import { getCurvePath, mayIntersectNodes, routeEdge } from "./route";
import styles from "./Wire.module.css";

type WireProps = EdgeProps<Edge<EdgeStyle>>;
type NodesState = { nodeLookup: ReadonlyMap<string, InternalNode> };

function getEndpoints({ sourceX, sourceY, targetX, targetY }: WireProps): [from: Point, to: Point] {
  return [
    { x: sourceX, y: sourceY },
    { x: targetX, y: targetY },
  ];
}

function WirePath({ path, wire: { data, selected, target } }: { path: string; wire: WireProps }): ReactElement {
  const isActive = useNodeState(target) === "running";
  const isLowDetail = useIsLowDetail();
  return (
    <>
      <path
        d={path}
        stroke={data?.color}
        className={clsx(
          styles.wire,
          data?.isDashed && styles.dashed,
          isActive && styles.active,
          selected && styles.selected,
        )}
      />
      {!isLowDetail && <path d={path} className={styles.hitArea} />}
    </>
  );
}

let obstacleCache: { state?: NodesState; obstacles: Rect[] } = { obstacles: [] };

/** Returns the same array until a node moves or is resized, so that selecting or mounting a node routes no wire. */
function getObstacles(state: NodesState): Rect[] {
  if (obstacleCache.state !== state) {
    const rects = [...state.nodeLookup.values()].map(getNodeRect);
    obstacleCache = { state, obstacles: shareStructure(obstacleCache.obstacles, rects) };
  }
  return obstacleCache.obstacles;
}

function RoutedWire(wire: WireProps): ReactElement {
  const { nodesStore } = useReactFlowStoreApi();
  // A change to any node can alter the route. During a drag, only wires whose endpoints move are routed again.
  const subscribeToNodes = useCallback(
    (reroute: () => void) => nodesStore.subscribe(() => !isDragActive() && reroute()),
    [nodesStore],
  );
  const obstacles = useSyncExternalStore(subscribeToNodes, () => getObstacles(nodesStore.getState()));
  const path = routeEdge(...getEndpoints(wire), obstacles, wire.data?.isDashed === true);
  return <WirePath path={path} wire={wire} />;
}

export const Wire = memo(function Wire(wire: WireProps): ReactElement {
  const endpoints = getEndpoints(wire);
  return mayIntersectNodes(...endpoints) ? (
    <RoutedWire {...wire} />
  ) : (
    <WirePath path={getCurvePath(...endpoints)} wire={wire} />
  );
});

/** Draws the wire that is being dragged from a port, and the connection error if `toHandle` is an invalid target. */
export function ConnectionLine({ fromX, fromY, toX, toY, toHandle }: ConnectionLineComponentProps): ReactNode {
  const { from } = useConnectionState();
  if (!from) return null;
  const { color, isDashed } = getEdgeStyle(useDocument.getState().graph, createEdge(from, ""));
  const isOverOppositePort = toHandle && toHandle.type !== from.side && toHandle.nodeId !== from.nodeId;
  const error = isOverOppositePort && getConnectionError(createEdge(from, toHandle.nodeId, toHandle.id ?? undefined));
  const portPoint = { x: fromX, y: fromY };
  const pointerPoint = { x: toX, y: toY };
  const path = from.side === "source" ? getCurvePath(portPoint, pointerPoint) : getCurvePath(pointerPoint, portPoint);
  return (
    <>
      <path d={path} stroke={error ? "var(--error)" : color} className={clsx(styles.wire, isDashed && styles.dashed)} />
      {error && (
        <foreignObject x={toX + 14} y={toY + 14} width={260} height={160}>
          <p className={styles.connectionError}>{error}</p>
        </foreignObject>
      )}
    </>
  );
}
