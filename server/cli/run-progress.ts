import { formatDuration, formatSpend, joinLabels } from "../../src/core/format";
import type { Graph } from "../../src/core/workflow/graph";
import { getStepKey, hasEnded, type Step } from "../../src/core/workflow/run";
import type { ServerConnection } from "./connection";
import { logProgress, showStatus } from "./terminal";

export function getStepName({ nodeId, path }: Pick<Step, "nodeId" | "path">, graph: Graph): string {
  return `${graph.nodes.get(nodeId)?.title ?? nodeId}${path.map((index) => ` [${index}]`).join("")}`;
}

function formatStepResult({ status, cached, error, startedAt, endedAt, spend }: Step): string {
  if (status !== "done") return error ? `${status}: ${error.message}` : status;
  if (cached) return "reused";
  return joinLabels(
    "done",
    startedAt && endedAt ? formatDuration(endedAt - startedAt) : "",
    spend && formatSpend(spend),
  );
}

/** On a TTY, updates one status line and logs only failures and flags. Otherwise logs one line for each step. */
export function reportSteps({ events }: ServerConnection, workflowId: string, graph: Graph): void {
  const runningStepNames = new Map<string, string>();
  const endedStepKeys = new Set<string>();
  const printedFlags = new Set<string>();
  let runId: string | undefined;

  events.on("event", (event) => {
    // A preview of the same workflow emits `step` events but no `run` event, so `runId` filters its steps out.
    if (event.type === "run" && event.workflowId === workflowId && event.run.status === "running") runId = event.run.id;
    if (event.type === "step-progress" && event.workflowId === workflowId && event.stage) {
      (process.stderr.isTTY ? showStatus : logProgress)(`${getStepName(event, graph)}: ${event.stage}`);
    }
    if (event.type !== "step" || event.runId !== runId) return;
    const { step } = event;
    const key = getStepKey(step);
    const name = getStepName(step, graph);
    if (step.status === "running") runningStepNames.set(key, name);
    else runningStepNames.delete(key);
    if (hasEnded(step.status) && !endedStepKeys.has(key)) {
      endedStepKeys.add(key);
      if (!process.stderr.isTTY || step.status === "failed") logProgress(`${name}: ${formatStepResult(step)}`);
    }
    // A step may gain a flag after it has ended, once the run's other steps are known.
    for (const flag of hasEnded(step.status) ? (step.details?.flags ?? []) : []) {
      if (!printedFlags.has(key + flag)) logProgress(`${name}: ${flag}`);
      printedFlags.add(key + flag);
    }
    const [firstStepName] = runningStepNames.values();
    showStatus(
      joinLabels(
        `${endedStepKeys.size} done`,
        firstStepName &&
          `working on ${firstStepName}${runningStepNames.size > 1 ? ` and ${runningStepNames.size - 1} more` : ""}`,
      ),
    );
  });
}
