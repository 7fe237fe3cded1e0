import type { ReactElement } from "react";
import type { GraphNode } from "../../core/workflow/graph-node";
import type { Path } from "../../core/workflow/run";
import { formatStepName } from "../results/cells";
import styles from "./inspector.module.css";

interface ItemSelectProps {
  node: GraphNode;
  paths: Path[];
  /** The index of the selected item in `paths`. */
  value: number;
  onChange(index: number): void;
}

export function ItemSelect({ node, paths, value, onChange }: ItemSelectProps): ReactElement | null {
  if (paths.length < 2) return null;
  return (
    <select
      className={styles.itemSelect}
      aria-label="Item"
      value={value}
      onChange={(event) => onChange(+event.target.value)}
    >
      {paths.map((path, index) => (
        <option key={path.join()} value={index}>
          {formatStepName(node, path)}
        </option>
      ))}
    </select>
  );
}
