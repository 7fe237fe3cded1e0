import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { type ReactElement, type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { formatCount, joinLabels } from "../../core/format";
import type { Workflow } from "../../core/workflow/document";
import type { VersionReason, WorkflowVersion } from "../../core/workflow/versions";
import { useDocument } from "../../editor/document/document";
import { restoreVersion } from "../../editor/history/restore";
import { type Difference, listDifferences, summarizeDifferences } from "../../editor/history/workflow-diff";
import { queries } from "../../editor/queries/queries";
import { Button, IconButton } from "../../ui/Button";
import { copyText } from "../../ui/clipboard";
import { Disclosure } from "../../ui/form";
import { EmptyState } from "../../ui/status";
import styles from "./Versions.module.css";

const PAGE_SIZE = 20;

const REASON_LABELS: Record<VersionReason, string> = {
  earlier: "Saved while editing",
  conflict: "Edited in two places",
  undo: "Before Undo",
  redo: "Before Redo",
  delete: "Before Delete",
  ask: "Before Ask",
  restore: "Before a restore",
};

function DifferenceView({ label, text }: Difference): ReactElement {
  return (
    <div>
      <div className={styles.heading}>
        {label}
        {text && <IconButton icon={Copy} size="small" label={`Copy ${label}`} onClick={() => copyText(text)} />}
      </div>
      {text && <p className={styles.text}>{text}</p>}
    </div>
  );
}

/** Lists the differences between `version` and the document, so that a text can be copied without a restore. */
function VersionComparison({ version }: { version: Workflow }): ReactElement {
  const current = useDeferredValue(useDocument((state) => state.workflow));
  const [restoredContent, removedContent] = useMemo(
    () => [
      listDifferences(version, current),
      listDifferences(current, { ...version, name: current.name }).filter(({ isAbsent }) => isAbsent),
    ],
    [version, current],
  );
  if (restoredContent.length + removedContent.length === 0) return <small>The same content as now</small>;
  return (
    <>
      {restoredContent.length > 0 && (
        <Disclosure label={`Differs in ${summarizeDifferences(restoredContent)}`}>
          {restoredContent.map((difference, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: labels repeat, and the rows hold no state.
            <DifferenceView key={index} {...difference} />
          ))}
        </Disclosure>
      )}
      {removedContent.length > 0 && <small>Without {summarizeDifferences(removedContent)}</small>}
    </>
  );
}

function VersionRow({ workflowId, version }: { workflowId: string; version: WorkflowVersion }): ReactElement {
  const { data: workflow } = useQuery(queries.version(workflowId, version.id));
  const timeLabel = new Date(version.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <li>
      <div className={styles.heading}>
        <span>
          {REASON_LABELS[version.reason]}
          <small>{joinLabels(timeLabel, formatCount(version.nodes, "node"))}</small>
        </span>
        <Button
          size="small"
          aria-label={`Restore ${timeLabel}`}
          disabled={!workflow}
          onClick={() => workflow && restoreVersion(workflow)}
        >
          Restore
        </Button>
      </div>
      {workflow && <VersionComparison version={workflow} />}
    </li>
  );
}

/** Lists the stored versions of the open workflow. */
export function Versions(): ReactNode {
  const workflowId = useDocument((state) => state.id);
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const { data: versions } = useQuery(queries.versions(workflowId));
  if (!versions) return null;
  if (versions.length === 0)
    return (
      <EmptyState>
        A version is kept here every few minutes, and before Undo, Delete or Ask removes anything.
      </EmptyState>
    );
  return (
    <>
      <ul className={styles.entries}>
        {versions.slice(0, visibleCount).map((version) => (
          <VersionRow key={version.id} workflowId={workflowId} version={version} />
        ))}
      </ul>
      {versions.length > visibleCount && (
        <Button onClick={() => setVisibleCount(visibleCount + PAGE_SIZE)}>Show older</Button>
      )}
    </>
  );
}
