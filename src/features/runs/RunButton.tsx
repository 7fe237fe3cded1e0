import { Play, Square } from "lucide-react";
import type { ReactElement } from "react";
import { formatCount } from "../../core/format";
import { isBlockingProblem } from "../../core/workflow/problem";
import { useDocument } from "../../editor/document/document";
import { useResults, useRunEstimate, useWorkflowProblems } from "../../editor/results/result-store";
import { startRun, stopRun } from "../../editor/results/run-actions";
import { Button } from "../../ui/Button";
import { describeEstimate } from "./run-labels";

/** Shows Run with the cost estimate, or Stop while a run is in progress. */
export function RunButton(): ReactElement {
  const isRunning = useResults(({ run }) => run?.status === "running" || run?.pausedAtCap !== undefined);
  const estimate = useRunEstimate((state) => state.estimate);
  const isWorkflowEmpty = useDocument(({ graph }) => graph.nodes.size === 0);
  const problemCount = useWorkflowProblems().filter(isBlockingProblem).length;
  if (isRunning) {
    return (
      // The second click of a double click on Run hits this button, so `detail` must be below 2.
      <Button icon={Square} onClick={({ detail }) => detail < 2 && stopRun()}>
        Stop
      </Button>
    );
  }
  const isUpToDate = problemCount === 0 && estimate?.outOfDate.length === 0 && !estimate.retriesFailures;
  const note =
    problemCount > 0
      ? `${formatCount(problemCount, "problem")} to fix`
      : isUpToDate
        ? "up to date"
        : estimate && describeEstimate(estimate);
  return (
    <Button
      variant={isUpToDate ? "plain" : "primary"}
      icon={Play}
      detail={(!isWorkflowEmpty && note) || undefined}
      disabled={isWorkflowEmpty}
      onClick={({ detail }) => detail < 2 && startRun()}
    >
      Run
    </Button>
  );
}
