import { type ReactElement, type ReactNode, useState } from "react";
import type { Finding } from "../../../core/iteration/capture";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { Button } from "../../../ui/Button";
import styles from "./Problems.module.css";
import { clearSelectedProblem, showProblem, useSelectedProblem } from "./page-problems";
import { getPlainMessage } from "./plain-messages";
import { formatConditionLabels, type Problem } from "./problem";

const COLLAPSED_ROW_COUNT = 3;

export interface FixAction {
  /** The price of the step, or "free". Undefined while it is loading. */
  costLabel: string | undefined;
  isDisabled: boolean;
  canFix(problem: Problem): boolean;
  connectModel(): void;
  start(problems: Problem[]): void;
}

interface ProblemListProps {
  entry: ChainEntry;
  problems: Problem[];
  fixAction: FixAction;
}

function ContrastSample({ contrast }: Pick<Finding, "contrast">): ReactNode {
  return (
    contrast && (
      <svg className={styles.sample} viewBox="0 0 28 20" style={{ background: contrast.background }} aria-hidden>
        <path d="M5 15 9 5l4 10M6.4 12h5.2M22 8v7m0-3.5a3 3.5 0 1 0 0 .01" stroke={contrast.foreground} />
      </svg>
    )
  );
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** Lists `problems`, which have the same title. */
function ProblemGroup({ entry, problems, fixAction }: ProblemListProps): ReactElement {
  const [isExpanded, setIsExpanded] = useState(false);
  const selectedKey = useSelectedProblem(entry)?.key;
  const findingCount = problems.flatMap(({ findings }) => findings).length;
  const rows = problems.filter(({ key }, index) => isExpanded || index < COLLAPSED_ROW_COUNT || key === selectedKey);
  return (
    <div className={styles.group}>
      <h4>
        {problems[0]?.title} {findingCount > 1 && <span>{findingCount}</span>}
      </h4>
      <ul>
        {rows.map((problem) => {
          const { key, finding } = problem;
          const isSelected = key === selectedKey;
          return (
            <li key={key} ref={isSelected ? scrollIntoView : undefined} className={styles.row}>
              <button
                type="button"
                className={styles.message}
                title={finding.selector}
                aria-pressed={isSelected}
                onClick={() => (isSelected ? clearSelectedProblem() : showProblem(entry, problem))}
              >
                <ContrastSample contrast={finding.contrast} />
                {getPlainMessage(finding)}
              </button>
              <p>{formatConditionLabels(problem)}</p>
              {problem.needsNetwork ? (
                <span title="BURNISH_PAGE_NETWORK is “off”.">No edit can fix this</span>
              ) : fixAction.canFix(problem) ? (
                <Button
                  size="small"
                  detail={fixAction.costLabel}
                  disabled={fixAction.isDisabled}
                  aria-description={getPlainMessage(finding)}
                  onClick={() => fixAction.start([problem])}
                >
                  Fix this
                </Button>
              ) : (
                <Button variant="ghost" size="small" onClick={fixAction.connectModel}>
                  Needs a model
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {problems.length > COLLAPSED_ROW_COUNT && (isExpanded || rows.length < problems.length) && (
        <button type="button" className={styles.more} onClick={() => setIsExpanded(!isExpanded)}>
          {isExpanded ? "Show fewer" : `Show ${problems.length - rows.length} more`}
        </button>
      )}
    </div>
  );
}

export function ProblemList({ problems, ...props }: ProblemListProps): ReactNode {
  return [...new Set(problems.map(({ title }) => title))].map((title) => (
    <ProblemGroup key={title} problems={problems.filter((problem) => problem.title === title)} {...props} />
  ));
}
