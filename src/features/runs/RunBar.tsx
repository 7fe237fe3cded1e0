import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { formatCount } from "../../core/format";
import type { Cap } from "../../core/models";
import type { RunSummary, Step, StepStatus } from "../../core/workflow/run";
import { useDocument } from "../../editor/document/document";
import { openForm } from "../../editor/document/form-inputs";
import { countStatuses } from "../../editor/results/node-state";
import type { ResultsState } from "../../editor/results/result-events";
import { useResults } from "../../editor/results/result-store";
import { isRunActive, raiseSpendLimit, startRun, stopRun } from "../../editor/results/run-actions";
import { getNodeFiles } from "../../editor/results/saved-files";
import { revealNodes, showNode, useView } from "../../editor/session/view";
import { Button, IconButton } from "../../ui/Button";
import { Badge, Spinner } from "../../ui/status";
import { openChooser } from "../results/dialogs";
import { DownloadAllButton } from "../results/node-views/FilesBody";
import { describeRun, describeSpendLimit, STATUS_LABELS } from "./run-labels";
import styles from "./runs.module.css";
import { Timeline } from "./Timeline";

function createStepSelector(status: StepStatus): (state: ResultsState) => Step[] {
  return ({ nodes }) =>
    Object.values(nodes).flatMap(({ steps }) =>
      countStatuses(steps)[status] > 0 ? steps.filter((step) => step.status === status) : [],
    );
}

function RemainingStepCount(): ReactElement {
  const remainingCount = useResults(({ nodes }) =>
    Object.values(nodes).reduce(
      (sum, { steps }) => sum + countStatuses(steps).queued + countStatuses(steps).running,
      0,
    ),
  );
  return <>{formatCount(remainingCount, "step")} to go</>;
}

function FailureBadge(): ReactElement | null {
  const failedSteps = useResults(useShallow(createStepSelector("failed")));
  const [firstStep] = failedSteps;
  if (!firstStep) return null;
  const areAllBranches = failedSteps.every((step) => step.branchId !== undefined);
  return (
    <button type="button" className={styles.badgeButton} onClick={() => showNode(firstStep.nodeId)}>
      <Badge variant="danger">
        {areAllBranches
          ? formatCount(failedSteps.length, "branch", "branches")
          : formatCount(failedSteps.length, "step")}{" "}
        failed
      </Badge>
    </button>
  );
}

/** Counts the image steps that have `details.flags`, such as overflowing text. A click shows the first one's node. */
function FlagBadge(): ReactElement | null {
  const nodes = useDocument((state) => state.graph.nodes);
  const flaggedSteps = useResults(useShallow(createStepSelector("done"))).filter(
    ({ nodeId, details }) => details?.flags?.length && nodes.get(nodeId)?.definition?.view === "image",
  );
  const [firstStep] = flaggedSteps;
  if (!firstStep) return null;
  return (
    <button type="button" className={styles.badgeButton} onClick={() => showNode(firstStep.nodeId)}>
      <Badge variant="accent">{flaggedSteps.length} to check</Badge>
    </button>
  );
}

/** Downloads the files of all Save nodes as one zip, including nodes that have not saved yet. */
function DownloadButton(): ReactElement | null {
  const nodes = useDocument((state) => state.graph.nodes);
  const nodeIds = [...nodes.values()].flatMap(({ id, definition }) => (definition?.view === "files" ? id : []));
  const files = getNodeFiles(useResults(useShallow(createStepSelector("done")))).filter(({ nodeId }) =>
    nodes.has(nodeId),
  );
  return files.length > 1 ? <DownloadAllButton nodeIds={nodeIds} fileCount={files.length} /> : null;
}

function ChooseButton(): ReactElement | null {
  const [firstStep] = useResults(useShallow(createStepSelector("waiting"))).filter((step) => step.details?.choice);
  if (!firstStep) return null;
  return (
    <Button variant="primary" size="small" onClick={() => openChooser(firstStep)}>
      Choose…
    </Button>
  );
}

function SpendLimitPrompt({ run, cap }: { run: RunSummary; cap: Cap }): ReactElement {
  return (
    <div className={styles.spendLimitPrompt} role="alert">
      <p>
        <b>Go on past the spending cap?</b> {describeSpendLimit(run.spend, cap)}
      </p>
      <Button onClick={stopRun}>Stop here</Button>
      <Button variant="primary" onClick={() => raiseSpendLimit(run.id)}>
        Go on
      </Button>
    </div>
  );
}

/** The canvas does not display the steps of a run that has `inputs`. */
function FormRunBar({ run }: { run: RunSummary }): ReactElement {
  return (
    <section className={styles.bar} aria-label="Last run">
      <div className={styles.summary}>
        {run.status === "running" && <Spinner />}
        <output>Run from the form</output>
        <span>
          {STATUS_LABELS[run.status]} · {describeRun(run)}
        </span>
        <Button size="small" onClick={openForm}>
          See its results
        </Button>
      </div>
    </section>
  );
}

/** The bar below the canvas that shows the last run and its collapsible timeline. */
export function RunBar(): ReactElement | null {
  const run = useResults((state) => state.run);
  const [isTimelineOpen, setIsTimelineOpen] = useState(false);
  if (!run) return null;
  if (run.inputs) return <FormRunBar run={run} />;
  const { status, pausedAtCap, error } = run;
  return (
    <section className={styles.bar} aria-label="Last run">
      {pausedAtCap && <SpendLimitPrompt run={run} cap={pausedAtCap} />}
      <div className={styles.summary}>
        {status === "running" && <Spinner />}
        <output>{status === "done" ? "Last run" : STATUS_LABELS[status]}</output>
        <span>
          {status === "running" && (
            <>
              <RemainingStepCount /> ·{" "}
            </>
          )}
          {describeRun(run)}
        </span>
        <FailureBadge />
        {!isRunActive(run) && <FlagBadge />}
        {isRunActive(run) && <ChooseButton />}
        {status === "waiting" && !pausedAtCap && (
          <Button size="small" onClick={stopRun}>
            Stop
          </Button>
        )}
        {status === "interrupted" && (
          <Button size="small" detail="finished calls are not repeated" onClick={() => startRun()}>
            Go on
          </Button>
        )}
        <p title={error?.message}>{status === "failed" && error?.message}</p>
        {!isRunActive(run) && <DownloadButton />}
        <IconButton
          icon={isTimelineOpen ? ChevronDown : ChevronUp}
          label="Timeline"
          aria-expanded={isTimelineOpen}
          onClick={() => {
            setIsTimelineOpen(!isTimelineOpen);
            // The timeline reduces the height of the canvas, which can hide the selected nodes.
            if (!isTimelineOpen) revealNodes(useView.getState().selectedNodeIds);
          }}
        />
      </div>
      {isTimelineOpen && (
        <div className={styles.drawer}>
          <Timeline run={run} />
        </div>
      )}
    </section>
  );
}
