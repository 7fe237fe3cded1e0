import { Ban, CircleDashed, Clock, type LucideIcon, MousePointerClick, Square } from "lucide-react";
import type { ReactElement } from "react";
import { getStepKey, type Step, type StepStatus } from "../../../core/workflow/run";
import type { Progress } from "../../../editor/results/result-events";
import { useResults } from "../../../editor/results/result-store";
import { Spinner } from "../../../ui/status";
import { StepErrorAction } from "../StepErrorAction";
import styles from "./body.module.css";

const STATUS_DISPLAYS: Record<Exclude<StepStatus, "running" | "failed">, [LucideIcon, string]> = {
  queued: [Clock, "Queued"],
  waiting: [MousePointerClick, "Waiting for you"],
  skipped: [Ban, "Skipped"],
  cancelled: [Square, "Stopped"],
  done: [CircleDashed, "This item failed earlier"],
};

const LAYOUT_CLASSES = { box: styles.boxPlaceholder, cell: styles.cellPlaceholder, row: styles.rowPlaceholder };

const SPEND_LIMIT_PROGRESS: Progress = { stage: "Paused at the cap", text: "" };

/** Returns the first sentence of `message`. In an error message, that is the cause without the remedy. */
export function getFirstSentence(message: string): string {
  return message.split(/(?<=\.) /)[0] ?? message;
}

export function useProgress(step: Step | undefined): Progress | undefined {
  return useResults(({ run, progress }) => {
    if (step?.status !== "running") return undefined;
    return run?.status === "waiting" && run.pausedAtCap ? SPEND_LIMIT_PROGRESS : progress[getStepKey(step)];
  });
}

/**
 * Shows the status or error of a `step` that has no output. In the `cell` and `row` layouts, only the first sentence of
 * the error is visible, and the tooltip has the full message.
 */
export function StepPlaceholder({
  step,
  layout = "box",
}: {
  step: Step;
  layout?: keyof typeof LAYOUT_CLASSES;
}): ReactElement {
  const progress = useProgress(step);
  const className = LAYOUT_CLASSES[layout];
  const errorMessage = step.status === "cancelled" ? undefined : step.error?.message;
  const visibleMessage = errorMessage && layout !== "box" ? getFirstSentence(errorMessage) : errorMessage;
  if (step.status === "running") {
    return (
      <div className={className}>
        <Spinner />
        <p>{(layout === "row" && progress?.text.slice(-28)) || progress?.stage || "Working"}</p>
      </div>
    );
  }
  if (step.status === "failed") {
    return (
      <div className={className} data-failed>
        <p title={errorMessage}>{visibleMessage}</p>
        <StepErrorAction step={step} />
      </div>
    );
  }
  const [Icon, statusLabel] = STATUS_DISPLAYS[step.status];
  return (
    <div className={className}>
      <Icon aria-hidden />
      <p title={errorMessage}>{visibleMessage ?? statusLabel}</p>
    </div>
  );
}
