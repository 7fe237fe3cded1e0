import { Clock, History, Pin } from "lucide-react";
import { memo, type ReactElement, type ReactNode } from "react";
import { formatDuration, formatSpend, joinLabels } from "../../../core/format";
import { STAGE_NAMES } from "../../../core/iteration/chain";
import { addSpend, NO_SPEND } from "../../../core/models";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Step } from "../../../core/workflow/run";
import { useGraphNode } from "../../../editor/document/document";
import { countStatuses, useNodeState } from "../../../editor/results/node-state";
import { usePinned, useSteps } from "../../../editor/results/result-store";
import { Badge, Spinner } from "../../../ui/status";
import { ChainStatus } from "../../chains/ChainStatus";
import styles from "./body.module.css";
import { useProgress } from "./StepPlaceholder";

function formatTotalDuration(steps: readonly Step[]): string | undefined {
  const timedSteps = steps.filter((step) => step.startedAt && step.endedAt && !step.cached);
  if (timedSteps.length === 0) return undefined;
  const startedAt = Math.min(...timedSteps.map((step) => step.startedAt ?? 0));
  return formatDuration(Math.max(...timedSteps.map((step) => step.endedAt ?? 0)) - startedAt);
}

function formatChoice(node: GraphNode, [step, ...otherSteps]: readonly Step[]): string | undefined {
  const choice = otherSteps.length === 0 && node.definition?.view === "choice" ? step?.details?.choice : undefined;
  if (!choice) return undefined;
  const chosenIndexes = choice.chosen.join(", ");
  if (node.closedScope) return `round ${(choice.chosen[0] ?? 0) + 1} of ${choice.candidates.length}`;
  return choice.by === "designer" ? `your pick: ${chosenIndexes}` : `winner ${chosenIndexes}`;
}

function StatusLabel({ node }: { node: GraphNode }): ReactElement | null {
  const steps = useSteps(node.id);
  const state = useNodeState(node.id);
  const isPinned = usePinned(node.id);
  const stage = useProgress(steps[0])?.stage;
  // The full name of this stage is wider than a node, and its body shows it.
  const stageLabel = stage === STAGE_NAMES["rate-limited"] ? "rate limited" : stage;
  const { done: doneCount, cancelled: cancelledCount } = countStatuses(steps);
  const progressLabel = steps.length > 1 && `${doneCount} of ${steps.length}`;
  // A count view already shows its progress, and its node is only wide enough for the title.
  const isCompact = node.definition?.view === "count";

  if (state === "running") {
    return (
      <span className={styles.status}>
        <Spinner />
        {!isCompact && (progressLabel || stageLabel || "running")}
      </span>
    );
  }
  if (isPinned) return <Badge icon={Pin}>{!isCompact && "pinned"}</Badge>;
  if (isCompact || state === "idle" || node.definition?.family === "input") return null;
  if (state === "queued") return <Badge icon={Clock}>{doneCount > 0 ? progressLabel : "queued"}</Badge>;
  if (state === "waiting") return <Badge variant="accent">your turn</Badge>;
  if (state === "failed") return <Badge variant="danger">failed</Badge>;
  if (state === "skipped") return <Badge>{cancelledCount > 0 ? "stopped" : "skipped"}</Badge>;
  if (state === "out-of-date") return <Badge variant="accent">changed</Badge>;

  const choice = formatChoice(node, steps);
  const spendLabel = formatSpend(steps.reduce((sum, step) => addSpend(sum, step.spend ?? NO_SPEND), NO_SPEND));
  const partialLabel = doneCount < steps.length && progressLabel;
  if (state === "reused" && !choice) {
    return (
      <span className={styles.status}>
        <History aria-hidden />
        {joinLabels(partialLabel, "reused")}
      </span>
    );
  }
  return (
    <span className={styles.status}>
      {choice ?? joinLabels(partialLabel || formatTotalDuration(steps), spendLabel)}
    </span>
  );
}

/** Shows the state, duration and cost of the node `id`, to the right of its title. */
export const NodeStatus = memo(function NodeStatus({ id }: { id: string }): ReactNode {
  const node = useGraphNode(id);
  return node && (node.definition?.view === "chain" ? <ChainStatus id={id} /> : <StatusLabel node={node} />);
});
