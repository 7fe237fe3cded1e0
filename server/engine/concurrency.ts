import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { parseSlug } from "../../src/core/models";
import type { ResolvedStep } from "./cache/resolved-step";

const STEPS_PER_TICK = 80;
/** Both limits are twice the concurrency of a provider or of this machine, so that neither becomes idle. */
const MAX_MODEL_STEPS = 32;
const MAX_LOCAL_STEPS = Math.max(8, 2 * availableParallelism());

/** Resumes `STEPS_PER_TICK` steps per event loop iteration. Steps without I/O would otherwise block HTTP requests. */
export class EventLoopThrottle {
  readonly #resumeCallbacks: (() => void)[] = [];

  yieldPeriodically(): Promise<void> {
    return new Promise((resume) => {
      if (this.#resumeCallbacks.push(resume) === 1) setImmediate(this.#resumeBatch);
    });
  }

  readonly #resumeBatch = (): void => {
    for (const resume of this.#resumeCallbacks.splice(0, STEPS_PER_TICK)) resume();
    if (this.#resumeCallbacks.length > 0) setImmediate(this.#resumeBatch);
  };
}

/**
 * Bounds memory use: a runner loads its pages and images before it waits for a provider, the browser or the disk.
 * Each pair of node and provider has its own queue, so that a slow one does not delay the others.
 */
export class NodeConcurrencyLimiter {
  readonly #queues = new Map<string, PQueue>();

  runWithLimit<Output>(
    { node, definition, params, callsModel, runner }: ResolvedStep,
    task: () => Promise<Output>,
  ): Promise<Output> {
    if (runner.isInstant) return task();
    const providers = definition.getPlannedCalls?.(params, node.shapes).map(({ model }) => parseSlug(model).provider);
    const queueKey = `${[...new Set(providers)]} ${node.id}`;
    const queue =
      this.#queues.get(queueKey) ?? new PQueue({ concurrency: callsModel ? MAX_MODEL_STEPS : MAX_LOCAL_STEPS });
    this.#queues.set(queueKey, queue);
    return queue.add(task);
  }
}
