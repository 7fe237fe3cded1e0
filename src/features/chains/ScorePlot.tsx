import type { ReactElement } from "react";
import type { Chain } from "../../core/iteration/chain";
import styles from "./Chain.module.css";
import { getScores } from "./cards/badges";

const PLOT_WIDTH = 104;
const PLOT_HEIGHT = 20;
const MIN_SCORE_RANGE = 10;

/** Plots the scores of `chain` with a dot on the maximum. Cards without a score are omitted, not plotted as zero. */
export function ScorePlot({ chain }: { chain: Chain }): ReactElement {
  const samples = getScores(chain).flatMap((score, index) => (score === null ? [] : [{ score, index }]));
  const [firstSample, lastSample] = [samples[0], samples.at(-1)];
  if (!firstSample || !lastSample) return <p className={styles.scorePlot}>No score yet</p>;
  const scores = samples.map(({ score }) => score);
  const [minScore, maxScore] = [Math.min(...scores), Math.max(...scores)];
  const points = samples.map(({ score, index }) => [
    ((index - firstSample.index) / (lastSample.index - firstSample.index)) * PLOT_WIDTH,
    // The minimum range prevents a difference of one point from filling the height of the plot.
    PLOT_HEIGHT * (0.5 - (score - (minScore + maxScore) / 2) / Math.max(MIN_SCORE_RANGE, maxScore - minScore)),
  ]);
  const [cx, cy] = points[scores.indexOf(maxScore)] ?? [];
  return (
    <p className={styles.scorePlot}>
      Score
      {samples.length > 1 && (
        <svg
          width={PLOT_WIDTH}
          height={PLOT_HEIGHT}
          role="img"
          aria-label={`Score along the chain, with a maximum of ${Math.round(maxScore)}`}
        >
          <polyline points={points.join(" ")} />
          <circle cx={cx} cy={cy} r={3} />
        </svg>
      )}
      <span>{[...new Set([firstSample, lastSample])].map(({ score }) => Math.round(score)).join(" → ")}</span>
    </p>
  );
}
