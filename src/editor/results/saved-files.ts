import { api } from "../../client/api";
import { AppError } from "../../core/errors";
import { compareByPath, type Run, type RunRequest, type SavedFile, type Step } from "../../core/workflow/run";
import { flushSave } from "../autosave/autosave";
import { useDocument } from "../document/document";
import { useResults } from "./result-store";
import { isRunActive } from "./run-actions";

/** A file with the Save node that wrote it. */
export interface NodeFile extends SavedFile {
  nodeId: string;
}

export interface CurrentFiles {
  files: NodeFile[];
  /** The reason why some files are missing from `files`. Undefined if none is missing. */
  omission?: string;
}

export function getNodeFiles(steps: readonly Step[]): NodeFile[] {
  return steps.flatMap(({ nodeId, details }) => (details?.files ?? []).map((file) => ({ ...file, nodeId })));
}

/** Runs a preview if the nodes `nodeIds` are up to date, and otherwise a run with `free`, which also saves files. */
async function runWithoutModelCalls(nodeIds: readonly string[]): Promise<Run> {
  await flushSave();
  const { id } = useDocument.getState();
  const isOutOfDate = (await api.estimateRun({ workflowId: id })).outOfDate.some((nodeId) => nodeIds.includes(nodeId));
  if (isOutOfDate && isRunActive(useResults.getState().run))
    throw new AppError("busy", "Not downloaded. These files are out of date: let the run finish, or stop it.");
  const runRequest: RunRequest = isOutOfDate ? { free: true } : { preview: true };
  const run = await api.startRun({ workflowId: id, body: runRequest, wait: true });
  if (run.status !== "cancelled") return run;
  if (isOutOfDate) throw new AppError("cancelled", "Stopped.");
  // A newer preview replaced this one.
  return runWithoutModelCalls(nodeIds);
}

function describeOmission(nodeId: string, step: Step | undefined, run: Run): string {
  const title = useDocument.getState().graph.nodes.get(nodeId)?.title ?? nodeId;
  if (run.status === "waiting") return `${title} is waiting for your choice.`;
  if (step?.error && step.error.code !== "cancelled") return `${title}: ${step.error.message}`;
  return `${title} needs a model call first. Press Run.`;
}

/** Returns the files of the Save nodes `nodeIds` for the current state of the document, without calling a model. */
export async function fetchCurrentFiles(nodeIds: readonly string[]): Promise<CurrentFiles> {
  const run = await runWithoutModelCalls(nodeIds);
  const files: NodeFile[] = [];
  let omission: string | undefined;
  for (const nodeId of nodeIds) {
    const steps = run.steps.filter((step) => step.nodeId === nodeId).sort(compareByPath);
    const unfinishedStep = steps.find(({ status }) => status !== "done");
    files.push(...getNodeFiles(steps));
    if (unfinishedStep || steps.length === 0) omission ??= describeOmission(nodeId, unfinishedStep, run);
  }
  return { files, omission };
}
