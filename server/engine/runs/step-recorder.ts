import type { ErrorInfo } from "../../../src/core/errors";
import { hasEnded, type Step } from "../../../src/core/workflow/run";
import { hashJson } from "../cache/hash";
import { getItemKey } from "../scheduler/scope-frame";
import { getLocationKey, type ReadyStep, type StepLocation, type StepResult, toStep } from "../scheduler/step";
import type { RunLog } from "./run-log";

const NOT_REQUESTED_ERROR: ErrorInfo = {
  code: "cancelled",
  message: "This step needs a model call that the run's request did not include. Press Run.",
};
const OUTDATED_ERROR: ErrorInfo = {
  code: "cancelled",
  message: "This node or one before it was changed after the run began, so no call was made. Press Run.",
};

/** Writes the queueing and the outcome of each step to a run's log, and tracks the steps between the two. */
export class StepRecorder {
  /** By node id: the keys of the steps that have not ended. */
  readonly #openStepKeys = new Map<string, Set<string>>();

  constructor(private readonly log: RunLog) {}

  queueStep(location: StepLocation, signal: AbortSignal): void {
    const nodeId = location.node.id;
    const stepKey = getLocationKey(location);
    const loggedStep = this.log.findStep(stepKey);
    if (hasOutcome(loggedStep)) return;
    this.#openStepKeys.set(nodeId, (this.#openStepKeys.get(nodeId) ?? new Set()).add(stepKey));
    if (!signal.aborted && (!loggedStep || loggedStep.status === "cancelled")) {
      this.log.setStep(toStep(location, { status: "queued", details: loggedStep?.details }));
    }
  }

  hasOpenSteps(nodeId: string): boolean {
    return Boolean(this.#openStepKeys.get(nodeId)?.size);
  }

  closeStep(location: StepLocation): void {
    this.#openStepKeys.get(location.node.id)?.delete(getLocationKey(location));
  }

  clearOpenSteps(): void {
    this.#openStepKeys.clear();
  }

  /** A pending `result` is logged as skipped, with a reason that depends on `isOutdated`. */
  recordOutcome(step: ReadyStep, result: StepResult, isOutdated: () => boolean): void {
    const { status, key, ...fields } = result;
    const loggedStep = this.log.findStep(getLocationKey(step));
    const endedStep = hasOutcome(loggedStep) ? loggedStep : undefined;
    if (endedStep && (status === "pending" || hashOutcome(endedStep) === hashOutcome(result))) return;
    const endedAt = Date.now();
    const timestamps = { startedAt: (!endedStep && loggedStep?.startedAt) || endedAt, endedAt };
    if (status !== "pending") {
      this.log.setStep(toStep(step, { ...fields, status, ...timestamps }), { item: getItemKey(step.frame), key });
      return;
    }
    const error = isOutdated() ? OUTDATED_ERROR : NOT_REQUESTED_ERROR;
    this.log.setStep(toStep(step, { status: "skipped", error, ...timestamps }));
  }
}

/** Whether the step is done, failed or skipped. */
export function hasOutcome(step: Step | undefined): boolean {
  return step !== undefined && step.status !== "cancelled" && hasEnded(step.status);
}

function hashOutcome({ status, resultId, outputs = {}, error, details }: StepResult | Step): string {
  return hashJson([status, resultId, outputs, error?.message, details?.choice]);
}
