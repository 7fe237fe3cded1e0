import { setImmediate } from "node:timers/promises";

const TIME_SLICE_MS = 8;

let deadline = 0;
let pendingYield: Promise<void> | undefined;

/**
 * For a long loop to await. It yields to the event loop once every `TIME_SLICE_MS`. All loops share the slice, because
 * many short ones in a row block as long as a long one.
 */
export function yieldIfDue(): Promise<void> | undefined {
  if (performance.now() <= deadline) return undefined;
  pendingYield ??= setImmediate().then(() => {
    pendingYield = undefined;
    deadline = performance.now() + TIME_SLICE_MS;
  });
  return pendingYield;
}
