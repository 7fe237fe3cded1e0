import type { ReactNode } from "react";
import { useGraphNode } from "../../editor/document/document";
import { showNode } from "../../editor/session/view";
import { NODE_ICONS } from "../../ui/node-icons";
import styles from "./inspector.module.css";

/** A button with the title of the node `id`. A click shows that node on the canvas. */
export function NodeLink({ id, children }: { id: string; children?: string }): ReactNode {
  const node = useGraphNode(id);
  const Icon = NODE_ICONS[node?.definition?.icon ?? "flag"];
  return (
    <button type="button" className={styles.link} onClick={() => showNode(id)}>
      <Icon aria-hidden />
      <span>{node?.title ?? id}</span>
      {children && <small>{children}</small>}
    </button>
  );
}

export function HiddenCount({ totalCount, limit }: { totalCount: number; limit: number }): ReactNode {
  return totalCount > limit && <p className={styles.help}>and {totalCount - limit} more</p>;
}

export function NodeLinks({ ids, limit }: { ids: string[]; limit: number }): ReactNode {
  return (
    <div>
      {ids.slice(0, limit).map((id) => (
        <NodeLink key={id} id={id} />
      ))}
      <HiddenCount totalCount={ids.length} limit={limit} />
    </div>
  );
}
