import { formatCount, formatDollars, formatDuration, formatSpend, joinLabels } from "../../core/format";
import type { Cap, Spend } from "../../core/models";
import type { Estimate, RunStatus, RunSummary } from "../../core/workflow/run";

/** Formats the estimated calls and cost of a run. An unknown price is labeled as unknown, never as free. */
export function describeEstimate({ spend, exact }: Estimate): string {
  if (spend.calls === 0) return "free";
  const callsLabel = `${exact ? "" : "about "}${formatCount(spend.calls, "call")}`;
  if (spend.unpriced > 0 || spend.cost === 0) return joinLabels(callsLabel, formatSpend(spend));
  return joinLabels(callsLabel, `${exact && spend.cost >= 0.005 ? "about " : ""}${formatDollars(spend.cost)}`);
}

export function describeRun({ startedAt, endedAt, spend, waves }: RunSummary): string {
  return joinLabels(
    endedAt !== undefined && formatDuration(endedAt - startedAt),
    spend.calls > 0 ? formatCount(spend.calls, "call") : endedAt !== undefined && "no calls",
    formatSpend(spend),
    formatCount(waves.length, "wave"),
  );
}

export function describeSpendLimit(spend: Spend, cap: Cap): string {
  const spendLabel = joinLabels(formatCount(spend.calls, "call"), formatSpend(spend));
  return `So far: ${spendLabel}. The cap is ${formatCount(cap.calls, "call")} or ${formatDollars(cap.dollars)}.`;
}

export const STATUS_LABELS: Record<RunStatus, string> = {
  running: "Running",
  waiting: "Waiting for you",
  done: "Done",
  failed: "Failed",
  cancelled: "Stopped",
  interrupted: "Interrupted",
};
