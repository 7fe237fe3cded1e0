import { useQuery } from "@tanstack/react-query";
import type { ReactElement, ReactNode } from "react";
import { formatCount, formatRelativeTime, joinLabels } from "../../core/format";
import type { NodeRemoval } from "../../core/workflow/versions";
import { useDocument } from "../../editor/document/document";
import { restoreNodes } from "../../editor/history/restore";
import { getNodeTitle, summarizeDifferences } from "../../editor/history/workflow-diff";
import { queries } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/status";
import styles from "./Versions.module.css";

function RemovalRow({ removal }: { removal: NodeRemoval }): ReactElement {
  const { nodes, cardCount, resultCount, removedAt } = removal;
  const titles = summarizeDifferences(nodes.map((node) => ({ label: getNodeTitle(node) })));
  return (
    <li>
      <div className={styles.heading}>
        <span>
          {titles}
          <small>
            {joinLabels(
              formatRelativeTime(removedAt),
              cardCount > 0 && formatCount(cardCount, "card"),
              resultCount > 0 && formatCount(resultCount, "result"),
            )}
          </small>
        </span>
        <Button size="small" aria-label={`Restore ${titles}`} onClick={() => restoreNodes(removal)}>
          Restore
        </Button>
      </div>
    </li>
  );
}

/** Lists the nodes that were removed from the open workflow, whether by Delete, Undo, Ask or another client. */
export function RemovedNodes(): ReactNode {
  const workflowId = useDocument((state) => state.id);
  const { data: removals } = useQuery(queries.removedNodes(workflowId));
  if (removals?.length === 0)
    return <EmptyState>A node that leaves the canvas is kept here, with its cards and results.</EmptyState>;
  return (
    <ul className={styles.entries}>
      {removals?.map((removal) => (
        <RemovalRow key={removal.removedAt} removal={removal} />
      ))}
    </ul>
  );
}
