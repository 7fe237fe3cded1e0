import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { api } from "../../client/api";
import { formatCount } from "../../core/format";
import type { Run, Step } from "../../core/workflow/run";
import { queryClient } from "../../editor/queries/queries";
import { Button } from "../../ui/Button";
import { showErrorToast } from "../../ui/toast";
import { Thumbnail } from "../results/Thumbnail";
import { describeSpendLimit } from "../runs/run-labels";
import styles from "./results.module.css";

/** Sends one answer at a time, and refetches the run, whose status may be the same before and after. */
function useAnswer(): { isPending: boolean; mutate(sendRequest: () => Promise<unknown>): void } {
  return useMutation({
    mutationFn: (sendRequest: () => Promise<unknown>) => sendRequest(),
    onError: showErrorToast,
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["formRun"] }),
  });
}

export function SpendLimitPrompt({ run }: { run: Run }): ReactElement | null {
  const { mutate, isPending } = useAnswer();
  if (!run.pausedAtCap) return null;
  return (
    <div className={styles.prompt} role="alert">
      <header>
        <p>
          <b>Go on past the spending cap?</b> {describeSpendLimit(run.spend, run.pausedAtCap)}
        </p>
        <Button variant="primary" disabled={isPending} onClick={() => mutate(() => api.continueRun({ runId: run.id }))}>
          Go on
        </Button>
      </header>
    </div>
  );
}

/** Asks for the first choice that `run` waits for. */
export function ChoicePrompt({ run }: { run: Run }): ReactElement | null {
  const { mutate, isPending } = useAnswer();
  const waitingSteps = run.steps.filter(({ status, details }) => status === "waiting" && details?.choice);
  const [step] = waitingSteps;
  if (!step) return null;
  const candidates = step.details?.choice?.candidates ?? [];
  function chooseCandidate({ nodeId, path }: Step, index: number | null): void {
    const body = { path, index, candidate: candidates[index ?? -1] ?? undefined };
    mutate(() => api.chooseCandidate({ workflowId: run.workflowId, nodeId, body }));
  }
  return (
    <div className={styles.prompt}>
      <header>
        <p role="alert">
          <b>Choose one to go on with.</b>{" "}
          {waitingSteps.length > 1 && `${formatCount(waitingSteps.length, "choice")} to make.`}
        </p>
        <Button size="small" disabled={isPending} onClick={({ detail }) => detail < 2 && chooseCandidate(step, null)}>
          None of these
        </Button>
      </header>
      <ul className={styles.grid}>
        {[...candidates.entries()].map(
          ([index, candidate]) =>
            candidate && (
              <li key={index}>
                <button
                  type="button"
                  className={styles.preview}
                  disabled={isPending}
                  // The second click of a double click would answer the next choice.
                  onClick={({ detail }) => detail < 2 && chooseCandidate(step, index)}
                >
                  <Thumbnail value={candidate} width={512} alt={`Option ${index + 1}`} />
                </button>
              </li>
            ),
        )}
      </ul>
    </div>
  );
}
