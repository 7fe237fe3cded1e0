import type { Graph } from "../../../src/core/workflow/graph";
import type { UpstreamError } from "./scope-frame";
import { getLocationKey, type ReadyStep, type StepExecutor, type StepResult } from "./step";
import { GraphTraversal } from "./traversal";

/**
 * Evaluates each step of a graph once. To evaluate some steps again while others are in flight, it stops the current
 * traversal and starts a new one, in which every other started step resolves to its existing result.
 */
export class Scheduler {
  /** By step key. */
  readonly #startedSteps = new Map<string, { nodeId: string; result: Promise<StepResult> }>();
  /** By node id: settles when the node's steps from before the last `restart` have ended. */
  readonly #previousSteps = new Map<string, Promise<unknown>>();
  #traversal?: GraphTraversal;
  #resolveRun?: (errors: Promise<UpstreamError[]>) => void;

  constructor(
    private graph: Graph,
    private executor: StepExecutor,
  ) {}

  /** Resolves with the errors that no gathering step absorbed. Rejects as soon as the step limit is exceeded. */
  run(): Promise<UpstreamError[]> {
    return new Promise((resolve) => {
      this.#resolveRun = resolve;
      this.#startTraversal();
    });
  }

  hasStarted(stepKey: string): boolean {
    return this.#startedSteps.has(stepKey);
  }

  /** Evaluates the steps in `stepKeys` again. The list must include the downstream steps that have started. */
  retry(stepKeys: readonly string[]): void {
    for (const stepKey of stepKeys) this.#startedSteps.delete(stepKey);
    this.#startTraversal();
  }

  /** Evaluates every step again on `graph`. A node's steps in flight end first, so that no call is made twice. */
  restart(graph: Graph, executor: StepExecutor): void {
    for (const { nodeId, result } of this.#startedSteps.values()) {
      this.#previousSteps.set(nodeId, Promise.allSettled([this.#previousSteps.get(nodeId), result]));
    }
    this.graph = graph;
    this.executor = executor;
    this.retry([...this.#startedSteps.keys()]);
  }

  #startTraversal(): void {
    this.#traversal?.stop();
    const traversal = new GraphTraversal(this.graph, this.executor, (step) => this.#evaluateOnce(step));
    this.#traversal = traversal;
    const errors = traversal.run().then(async (unabsorbedErrors) => {
      await Promise.all(this.#previousSteps.values());
      return unabsorbedErrors;
    });
    const settleRun = (): void => {
      if (this.#traversal === traversal) this.#resolveRun?.(errors);
    };
    errors.then(settleRun, settleRun);
  }

  #evaluateOnce(step: ReadyStep): Promise<StepResult> {
    const stepKey = getLocationKey(step);
    const startedStep = this.#startedSteps.get(stepKey);
    if (startedStep) return startedStep.result;
    const { executor } = this;
    const nodeId = step.node.id;
    const evaluateStep = (): Promise<StepResult> => executor.evaluateStep(step);
    const result = this.#previousSteps.get(nodeId)?.then(evaluateStep) ?? evaluateStep();
    this.#startedSteps.set(stepKey, { nodeId, result });
    return result;
  }
}
