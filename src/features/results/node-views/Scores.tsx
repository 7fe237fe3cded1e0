import type { ReactElement, ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { flattenValue, type Value } from "../../../core/values";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { Candidates, Path, Step, StepDetails } from "../../../core/workflow/run";
import { useDocument } from "../../../editor/document/document";
import { findStepAtPath, getNodeResults, useResults } from "../../../editor/results/result-store";
import { chooseCandidate } from "../../../editor/results/run-actions";
import type { Verdict } from "../../../nodes/vision/judge";
import { Thumbnail } from "../Thumbnail";
import styles from "./scores.module.css";

interface ScoreRowProps {
  candidate: Value | null | undefined;
  label: ReactNode;
  score: number | null | undefined;
  isWinner: boolean;
  reason: string | null | undefined;
  /** Set only if the user can choose this candidate instead of the winner. */
  onChoose?(): void;
}

export function ScoreRow({ candidate, label, score, isWinner, reason, onChoose }: ScoreRowProps): ReactElement {
  const canChoose = onChoose && !isWinner;
  return (
    <button
      type="button"
      className={styles.row}
      aria-pressed={isWinner}
      aria-disabled={!onChoose}
      title={[reason, canChoose && "Click to choose it instead."].filter(Boolean).join("\n")}
      onClick={() => canChoose && onChoose()}
    >
      <span className={styles.thumbnail}>
        <Thumbnail value={candidate ?? null} width={96} alt="Candidate" />
      </span>
      <span className={styles.index}>{label}</span>
      <span className={styles.scoreBar} role="img" aria-label="scores">
        <i style={{ width: `${score}%` }} />
      </span>
      <span className={styles.score}>{score}</span>
    </button>
  );
}

/** The number of rows that fit in a node. With more candidates, the rows are sorted by rank. */
export const MAX_VISIBLE_ROWS = 4;

interface ScoresProps {
  node: GraphNode;
  step: Step;
  verdict: Verdict;
  /** If true, shows each candidate's reason below its score bar. */
  showsReasons?: boolean;
}

/**
 * Returns the index in `targetList` of `sourceList[index]`. If no item has the same assets, as with pages and their
 * screenshots, returns `index`.
 */
function translateIndex(index: number, sourceList: Candidates, targetList: Candidates = []): number {
  const getAssetIds = (value: Value | null = null): string =>
    flattenValue(value)
      .map((item) => "asset" in item && item.asset)
      .join();
  const assetIds = getAssetIds(sourceList[index]);
  const matchIndex =
    getAssetIds(targetList[index]) === assetIds
      ? index
      : targetList.findIndex((value) => getAssetIds(value) === assetIds);
  return matchIndex < 0 ? index : matchIndex;
}

function getChoice(state: ReturnType<typeof useResults.getState>, nodeId: string, path: Path): StepDetails["choice"] {
  return findStepAtPath(getNodeResults(state, nodeId).steps, path)?.details?.choice;
}

/** Renders `verdict` as score bars. If a Router reads the verdict, a click on a row overrides the Router's choice. */
export function Scores({ node, step, verdict, showsReasons }: ScoresProps): ReactElement {
  const candidates = step.details?.choice?.candidates ?? [];
  const routerIds = useDocument(
    useShallow(({ graph }) =>
      graph.wires.flatMap((wire) => (wire.source === node.id && wire.targetHandle === "selection" ? wire.target : [])),
    ),
  );
  const choice = useResults((state) => getChoice(state, routerIds[0] ?? "", step.path));
  const overrideIndex = choice?.by === "designer" ? choice.chosen[0] : undefined;
  const chosenIndex =
    overrideIndex === undefined ? verdict.winner : translateIndex(overrideIndex, choice?.candidates ?? [], candidates);
  const rowIndexes =
    verdict.ranking.length > MAX_VISIBLE_ROWS ? verdict.ranking : verdict.ranking.toSorted((a, b) => a - b);

  async function overrideChoice(index: number): Promise<void> {
    for (const routerId of routerIds) {
      const routerCandidates = getChoice(useResults.getState(), routerId, step.path)?.candidates;
      await chooseCandidate(
        routerId,
        step.path,
        index === verdict.winner ? null : translateIndex(index, candidates, routerCandidates),
      );
    }
  }

  return (
    <>
      <ul className={`${styles.scores} ${rowIndexes.length > MAX_VISIBLE_ROWS ? "nowheel" : ""}`}>
        {rowIndexes.map((index) => (
          <li key={index}>
            <ScoreRow
              candidate={candidates[index]}
              label={index}
              score={verdict.scores[index]}
              isWinner={index === chosenIndex}
              reason={verdict.reasons[index]}
              onChoose={routerIds.length > 0 ? () => overrideChoice(index) : undefined}
            />
            {showsReasons && <p className={styles.reason}>{verdict.reasons[index]}</p>}
          </li>
        ))}
      </ul>
      <p className={showsReasons ? undefined : styles.reasoning} title={showsReasons ? undefined : verdict.reasoning}>
        {chosenIndex === verdict.winner
          ? verdict.reasoning
          : `You chose ${chosenIndex} over ${verdict.winner}. ${verdict.reasons[chosenIndex] ?? ""}`}
      </p>
    </>
  );
}

export function getVerdict(step: Step): Verdict | undefined {
  const { output } = step.outputs;
  return output?.type === "data" ? (output.data as Verdict) : undefined;
}
