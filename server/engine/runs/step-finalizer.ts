import type { Step } from "../../../src/core/workflow/run";
import type { Evaluator } from "../evaluator";
import { getLocationKey, type ReadyStep } from "../scheduler/step";
import type { ResultWriter } from "./result-writer";
import type { RunLog } from "./run-log";

/** Collects the steps of a run whose runner has a `finalizeSteps` hook, which needs all of them at once. */
export class StepFinalizer {
  readonly #stepsByType = new Map<string, ReadyStep[]>();

  constructor(
    private readonly log: RunLog,
    private readonly writer: ResultWriter,
  ) {}

  clearSteps(): void {
    this.#stepsByType.clear();
  }

  addStep(step: ReadyStep, { loadedWorkflow }: Evaluator): void {
    const { type } = step.node.node;
    if (!loadedWorkflow.runners[type]?.finalizeSteps) return;
    const steps = this.#stepsByType.get(type) ?? [];
    this.#stepsByType.set(type, steps);
    steps.push(step);
  }

  /** Calls each runner's `finalizeSteps` hook with its completed steps, and saves the returned `details`. */
  finalizeSteps(evaluator: Evaluator): void {
    const incompleteNodeIds = new Set(
      this.log.steps.filter(({ status }) => status !== "done").map(({ nodeId }) => nodeId),
    );
    for (const [type, readySteps] of this.#stepsByType) {
      const entries = readySteps.map((step) => ({
        step: evaluator.resolveStep(step),
        loggedStep: this.log.findStep(getLocationKey(step)) as Step,
      }));
      const newDetails = evaluator.loadedWorkflow.runners[type]?.finalizeSteps?.(
        entries.map(({ step, loggedStep: { details = {} } }) => ({
          step: evaluator.createStepContext(step),
          details,
          isNodeComplete: !incompleteNodeIds.has(step.node.id),
        })),
      );
      const changes = entries.flatMap((entry, index) => {
        const details = newDetails?.[index];
        return details ? [{ ...entry, details, resultId: entry.loggedStep.resultId as string }] : [];
      });
      this.writer.updateDetails(changes);
      for (const { step, loggedStep, details } of changes) {
        this.log.setStep({ ...loggedStep, details }, { item: step.slot.item, key: step.key });
      }
    }
  }
}
