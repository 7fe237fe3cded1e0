import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatCount, formatDuration, formatSpend, joinLabels } from "../../core/format";
import { NO_SPEND } from "../../core/models";
import { flattenValue } from "../../core/values";
import { getStepKey, type RunSummary, type Step } from "../../core/workflow/run";
import { useDocument } from "../../editor/document/document";
import { queries } from "../../editor/queries/queries";
import { showNode } from "../../editor/session/view";
import { formatItemLabel, getMainOutput } from "../results/cells";
import styles from "./Timeline.module.css";

/** If a node has more steps, they share a single row. */
const MAX_ROWS_PER_NODE = 12;

type StartedStep = Step & { startedAt: number };

function getStepTone(step: Step): string {
  return step.status === "done" ? (flattenValue(getMainOutput(step))[0]?.type ?? "plain") : step.status;
}

/** Shows a bar from `startedAt` to `endedAt` for each step that was executed. */
export function Timeline({ run: summary }: { run: RunSummary }): ReactNode {
  const { data: run } = useQuery(queries.run(summary));
  const nodes = useDocument((state) => state.graph.nodes);
  if (!run) return null;

  const isPassThroughStep = ({ nodeId, status }: Step): boolean =>
    status === "done" && ["flow", "input"].includes(nodes.get(nodeId)?.definition?.family ?? "");
  const executedSteps = run.steps.filter(
    (step): step is StartedStep => step.startedAt !== undefined && !step.cached && !isPassThroughStep(step),
  );
  const stepsByNode = new Map(run.waves.flat().map((id): [string, StartedStep[]] => [id, []]));
  for (const step of executedSteps) stepsByNode.get(step.nodeId)?.push(step);
  const rows = [...stepsByNode].flatMap(([id, steps]) => {
    const title = nodes.get(id)?.title ?? id;
    if (steps.length > MAX_ROWS_PER_NODE) return { id, label: `${title} ×${steps.length}`, steps };
    return steps
      .map((step) => ({ id, label: `${title} ${formatItemLabel(nodes.get(id), step.path.join("."))}`, steps: [step] }))
      .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  });

  const endTime = run.endedAt ?? Date.now();
  const toPercentage = (durationMs: number): string => `${(100 * durationMs) / Math.max(1, endTime - run.startedAt)}%`;
  const reusedCount = run.steps.filter((step) => step.cached && !isPassThroughStep(step)).length;
  return (
    <>
      <ul className={styles.timeline} aria-label="Timeline">
        {rows.map(({ id, label, steps }) => {
          const rowDurationMs =
            Math.max(...steps.map((step) => step.endedAt ?? endTime)) -
            Math.min(...steps.map((step) => step.startedAt));
          const failedStep = steps.find((step) => step.status === "failed");
          return (
            <li key={`${id} ${label}`}>
              <button
                type="button"
                title={joinLabels(
                  label,
                  failedStep?.error?.message,
                  steps.length === 1 && formatSpend(steps[0]?.spend ?? NO_SPEND),
                )}
                onClick={() => showNode(id)}
              >
                <span>{label}</span>
                <span className={styles.track}>
                  {steps.map((step) => (
                    <i
                      key={getStepKey(step)}
                      data-tone={getStepTone(step)}
                      style={{
                        left: toPercentage(step.startedAt - run.startedAt),
                        width: toPercentage((step.endedAt ?? endTime) - step.startedAt),
                      }}
                    />
                  ))}
                </span>
                <span>{failedStep ? "failed" : formatDuration(rowDurationMs)}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {(reusedCount > 0 || rows.length === 0) && (
        <p className={styles.reusedCount}>
          {reusedCount > 0 ? `${formatCount(reusedCount, "result")} reused` : "No step did any work."}
        </p>
      )}
    </>
  );
}
