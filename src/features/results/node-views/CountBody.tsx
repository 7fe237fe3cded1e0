import type { ReactElement } from "react";
import { useShallow } from "zustand/react/shallow";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { StepStatus } from "../../../core/workflow/run";
import { useDocument } from "../../../editor/document/document";
import { useBranchCount } from "../../../editor/results/node-state";
import { getNodeResults, useResults } from "../../../editor/results/result-store";
import styles from "./count.module.css";

/** With more branches than this, the bar has one proportional segment per status instead of one per branch. */
const MAX_SEGMENTS = 16;
const STATUS_ORDER: StepStatus[] = ["done", "failed", "skipped", "cancelled", "waiting", "running", "queued"];

function BranchProgressBar({ statuses }: { statuses: StepStatus[] }): ReactElement {
  const segments: [string, StepStatus, number][] =
    statuses.length <= MAX_SEGMENTS
      ? statuses.map((status, index) => [String(index), status, 1])
      : STATUS_ORDER.map((status) => [
          status,
          status,
          statuses.filter((branchStatus) => branchStatus === status).length,
        ]);
  return (
    <div className={styles.progressBar}>
      {segments.map(
        ([key, status, branchCount]) =>
          branchCount > 0 && <i key={key} data-status={status} style={{ flex: branchCount }} />,
      )}
    </div>
  );
}

function Count({
  value,
  label,
  progressBar,
}: {
  value: string;
  label: string;
  progressBar?: ReactElement | false;
}): ReactElement {
  return (
    <div className={styles.count}>
      <b data-long={value.length > 8}>{value}</b>
      <span>{label}</span>
      {progressBar}
    </div>
  );
}

function FanOutCount({ node }: { node: GraphNode }): ReactElement {
  const { mode, count, arrayProperty } = node.params;
  const itemCount = useBranchCount(node.id);
  const branchCount = mode === "count" ? count : itemCount;
  const label =
    mode === "count" ? (count === 1 ? "copy" : "copies") : arrayProperty || (itemCount === 1 ? "item" : "items");
  return <Count value={branchCount === undefined ? "× ?" : `×${branchCount}`} label={String(label)} />;
}

function RoundCount({ node }: { node: GraphNode }): ReactElement {
  const firstBodyNodeId = useDocument(({ graph }) => graph.wires.find(({ source }) => source === node.id)?.target);
  const roundCount = useResults((state) =>
    Math.max(
      0,
      ...getNodeResults(state, firstBodyNodeId ?? "").steps.map(({ path }) => (path[node.scope.length] ?? -1) + 1),
    ),
  );
  const { maxRounds } = node.params;
  return <Count value={roundCount > 0 ? `${roundCount} / ${maxRounds}` : `≤ ${maxRounds}`} label="rounds" />;
}

function CollectCount({ node }: { node: GraphNode }): ReactElement {
  const statuses = useResults(
    useShallow((state) =>
      node.wires.flatMap(({ source }): StepStatus[] => {
        const { steps } = getNodeResults(state, source);
        return steps.length > 0 || node.closedScope ? steps.map((step) => step.status) : ["queued"];
      }),
    ),
  );
  const doneCount = statuses.filter((status) => status === "done").length;
  const { waitMode, minInputs } = node.params;
  return (
    <Count
      value={statuses.length > 0 ? `${doneCount} / ${statuses.length}` : "–"}
      label={waitMode === "available" ? `first ${minInputs}` : "wait for all"}
      progressBar={doneCount < statuses.length && <BranchProgressBar statuses={statuses} />}
    />
  );
}

export function CountBody({ node }: { node: GraphNode }): ReactElement {
  const scopeType = node.outputs.find((port) => port.opensScope)?.opensScope;
  if (!scopeType) return <CollectCount node={node} />;
  return scopeType === "items" ? <FanOutCount node={node} /> : <RoundCount node={node} />;
}
