/** Rejects as soon as `signal` aborts. The operation behind `promise` is not canceled. */
export function raceWithSignal<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const handleAbort = (): void => reject(signal.reason);
    if (signal.aborted) handleAbort();
    signal.addEventListener("abort", handleAbort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", handleAbort));
  });
}

/** Resolves to the result of `promise`, or to undefined after `timeoutMs`. */
export function withTimeout<Result>(timeoutMs: number, promise: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, timeoutMs, undefined);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
