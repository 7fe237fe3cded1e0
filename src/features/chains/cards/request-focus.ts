/** A finished card is rendered within this time after the pending card that it replaces was removed. */
const HANDOVER_TIMEOUT_MS = 1000;

let removedAt = Number.NEGATIVE_INFINITY;

/** A ref callback for a request field that can be removed while the user types in it. */
export function trackRequestFocus(field: HTMLElement | null): () => void {
  return () => {
    if (document.activeElement === field) removedAt = performance.now();
  };
}

/** Returns true if a request field has the focus, or lost it just now by being removed. */
export function hasRequestFocus(): boolean {
  return document.activeElement?.matches("[data-request]") || performance.now() - removedAt < HANDOVER_TIMEOUT_MS;
}
