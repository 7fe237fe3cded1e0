import type { ReactElement } from "react";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Step } from "../../../core/workflow/run";
import { isPending } from "../../../editor/results/result-events";
import { useSteps } from "../../../editor/results/result-store";
import { formatItemLabel } from "../cells";
import { usePagination } from "../use-pagination";
import { ResultPlaceholder } from "./ImageBody";
import { getVerdict, MAX_VISIBLE_ROWS, ScoreRow, Scores } from "./Scores";
import { StepPlaceholder } from "./StepPlaceholder";
import styles from "./scores.module.css";

function StepScore({ node, step, maxScore }: { node: GraphNode; step: Step; maxScore: number }): ReactElement {
  const [candidate] = step.details?.choice?.candidates ?? [];
  const verdict = isPending(step) ? undefined : getVerdict(step);
  const label = formatItemLabel(node, step.path.join("."));
  if (verdict)
    return (
      <ScoreRow
        {...{ candidate, label }}
        score={verdict.score}
        isWinner={verdict.score === maxScore}
        reason={verdict.reasoning}
      />
    );
  return (
    <div className={styles.pendingRow}>
      <span className={styles.index}>{label}</span>
      <StepPlaceholder step={step} layout="row" />
    </div>
  );
}

/** Lists one score per step, for a Judge that receives one candidate per step, as in a Loop. */
function StepScoreList({ node, steps }: { node: GraphNode; steps: Step[] }): ReactElement {
  const [visibleSteps, pager] = usePagination(steps, MAX_VISIBLE_ROWS, (step) => step);
  const maxScore = Math.max(...steps.map((step) => getVerdict(step)?.score ?? 0));
  return (
    <>
      <div className={styles.verdict}>
        <ul className={styles.scores}>
          {visibleSteps.map((step) => (
            <li key={step.path.join()}>
              <StepScore node={node} step={step} maxScore={maxScore} />
            </li>
          ))}
        </ul>
        {!pager && <p className={styles.reasoning}>{steps.map(getVerdict).findLast(Boolean)?.reasoning}</p>}
      </div>
      {pager}
    </>
  );
}

export function ScoresBody({ node }: { node: GraphNode }): ReactElement {
  const steps = useSteps(node.id);
  const [[step], pager] = usePagination(steps, 1, (step) => step);
  if (!step) return <ResultPlaceholder node={node} />;
  const hasSingleCandidate =
    node.shapes.images?.depth === 0 && node.wires.filter((wire) => wire.targetHandle === "images").length === 1;
  if (hasSingleCandidate && step.path.length > 0) return <StepScoreList node={node} steps={steps} />;
  const verdict = isPending(step) ? undefined : getVerdict(step);
  return (
    <>
      <div className={styles.verdict}>
        {verdict ? <Scores node={node} step={step} verdict={verdict} /> : <StepPlaceholder step={step} />}
      </div>
      {pager}
    </>
  );
}
