import { useViewportStore } from "@xyflow/react";
import type { ReactElement, ReactNode } from "react";
import styles from "./Canvas.module.css";
import { useDrag } from "./drag";

function SnapGuides(): ReactElement {
  const transform = useViewportStore(({ transform: [x, y, zoom] }) => `translate(${x} ${y}) scale(${zoom})`);
  const guides = useDrag((drag) => drag.guides);
  const path = guides.map(({ x, y, width, height }) => `M${x},${y}l${width},${height}`).join("");
  return <path className={styles.guides} transform={transform} d={path} />;
}

/** Shows the snap guides during a drag. It also receives the pointer events, so the browser hit-tests no nodes. */
export function DragOverlay(): ReactNode {
  const isDragging = useDrag(({ draggedIds }) => draggedIds.size > 0);
  return (
    isDragging && (
      <svg className={styles.dragOverlay} aria-hidden>
        <SnapGuides />
      </svg>
    )
  );
}
