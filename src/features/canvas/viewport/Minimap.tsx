import { MiniMap, useReactFlow } from "@xyflow/react";
import type { ReactNode } from "react";
import { useView } from "../../../editor/session/view";
import styles from "../Canvas.module.css";

const MINIMAP_SIZE = { width: 200, height: 140 };

/** React Flow's minimap. A drag pans the viewport, and a click centers it on the clicked position. */
export function Minimap(): ReactNode {
  const { setCenter, getZoom } = useReactFlow();
  const isVisible = useView((view) => view.isMinimapVisible);
  if (!isVisible) return null;
  return (
    <MiniMap
      className={styles.minimap}
      style={MINIMAP_SIZE}
      ariaLabel="Minimap"
      pannable
      onClick={(_, { x, y }) => void setCenter(x, y, { zoom: getZoom() })}
    />
  );
}
