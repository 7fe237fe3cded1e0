import { History } from "lucide-react";
import type { ReactNode } from "react";
import { formatRelativeTime, formatSpend, joinLabels } from "../../core/format";
import { toText } from "../../core/values";
import { stripContext } from "../../core/workflow/context";
import type { GraphNode } from "../../core/workflow/graph-node";
import { useHistory } from "../../editor/results/result-queries";
import { useSteps } from "../../editor/results/result-store";
import { restoreResult } from "../../editor/results/run-actions";
import { Button } from "../../ui/Button";
import { Badge, EmptyState } from "../../ui/status";
import { formatStepName, getMainOutput } from "../results/cells";
import { getViewerItems, openViewer } from "../results/dialogs";
import { Thumbnail } from "../results/Thumbnail";
import styles from "./inspector.module.css";

export function HistoryTab({ node }: { node: GraphNode }): ReactNode {
  const { entries: history, loadMore } = useHistory(node.id);
  const activeResultIds = new Set(useSteps(node.id).map((step) => step.resultId));
  if (!history) return null;
  if (history.length === 0)
    return <EmptyState icon={History}>Every result of this node appears here, so that you can restore it.</EmptyState>;
  const viewerItems = history.flatMap(getViewerItems);
  return (
    <>
      <ul className={styles.history}>
        {history.map((result) => {
          const value = getMainOutput(result);
          const viewerIndex = viewerItems.findIndex(({ source }) => source === result);
          const text = viewerIndex < 0 && value ? toText(value) : stripContext(result.details.prompt ?? "");
          return (
            <li key={result.id}>
              {viewerIndex >= 0 && (
                <button
                  type="button"
                  className={styles.thumbnail}
                  aria-label="View"
                  onClick={() => openViewer(viewerItems, viewerIndex)}
                >
                  <Thumbnail value={value} width={256} />
                </button>
              )}
              <div>
                <small>
                  {joinLabels(
                    formatStepName(node, result.path),
                    formatRelativeTime(result.createdAt),
                    formatSpend(result.spend),
                  )}
                </small>
                {text && <p>{text.slice(0, 400)}</p>}
                {activeResultIds.has(result.id) ? (
                  <Badge variant="success">in use</Badge>
                ) : (
                  <Button size="small" onClick={() => restoreResult(node.id, result.id)}>
                    Use this
                  </Button>
                )}
              </div>
            </li>
          );
        })}
      </ul>
      {loadMore && <Button onClick={loadMore}>Show older</Button>}
    </>
  );
}
