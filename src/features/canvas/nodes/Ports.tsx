import { Handle, Position } from "@xyflow/react";
import clsx from "clsx";
import { type MouseEvent, memo, type ReactElement } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Wire } from "../../../core/workflow/document";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useDocument } from "../../../editor/document/document";
import { useConnectionState } from "../edges/connection";
import { getPortColor } from "../edges/edge-style";
import { getWireElement } from "../edges/wire-hit-test";
import styles from "./Ports.module.css";
import { getPortViews, listConnectedOutputIds } from "./port-views";

function startReconnect(wire: Wire, event: MouseEvent): void {
  getWireElement(wire)
    ?.querySelector(".react-flow__edgeupdater-target")
    ?.dispatchEvent(new window.MouseEvent("mousedown", event.nativeEvent));
}

export const Ports = memo(function Ports({ node }: { node: GraphNode }): ReactElement {
  const connectedOutputIds = useDocument(useShallow(({ graph }) => listConnectedOutputIds(graph, node.id)));
  const draggedPort = useConnectionState(({ from }) => (from?.nodeId === node.id ? undefined : from));
  const handles = getPortViews(node, connectedOutputIds).map((portView) => {
    const { port, side, types, isConnected, lastWire } = portView;
    const draggedTypes = draggedPort?.side === side ? undefined : draggedPort?.types;
    const isCompatible = draggedTypes?.some((type) => ("types" in port ? port.types : types).includes(type));
    return (
      <Handle
        key={`${side} ${port.id}`}
        id={port.id}
        type={side}
        position={portView.position}
        isConnectableStart={!lastWire}
        onMouseDown={lastWire && ((event) => startReconnect(lastWire, event))}
        data-label={port.label}
        className={clsx(
          styles.port,
          portView.isMultiValue && styles.multiValue,
          !isConnected && side === "target" && styles.unconnected,
          portView.isSecondary && styles.secondary,
          draggedTypes && (isCompatible ? styles.compatible : styles.incompatible),
        )}
        style={{ top: portView.top, color: getPortColor(types) }}
      />
    );
  });
  return (
    <>
      {handles}
      {node.definition?.view === "chain" && (
        <Handle
          id="chain"
          type="source"
          position={Position.Bottom}
          isConnectable={false}
          className={clsx(styles.port, styles.chainHandle)}
        />
      )}
    </>
  );
});
