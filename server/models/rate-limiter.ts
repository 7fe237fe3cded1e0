import { setTimeout as sleep } from "node:timers/promises";

export interface Clock {
  now(): number;
  /** Rejects if `signal` aborts. */
  sleep(durationMs: number, signal: AbortSignal): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (durationMs, signal) => sleep(durationMs, undefined, { signal }),
};

/** After this many consecutive rejections with no success in between, waiting is not expected to help. */
const MAX_REJECTED_ROUNDS = 7;
/** A provider that requests a longer delay has a daily or hourly limit. */
export const MAX_RETRY_DELAY_MS = 65_000;
const MAX_BACKOFF_MS = 60_000;

/** The permission to send one request. Call exactly one of its methods. */
export interface Permit {
  release(hasSucceeded: boolean): void;
  /** Reports that the provider's rate limit rejected the request. Returns false if it should not be sent again. */
  reject(retryAfterMs: number | undefined): boolean;
}

interface Waiter {
  grant(permit: Permit): void;
  /** Is called when the rate limit, and not only `maxConcurrency`, delays the waiter. */
  onLimited(): void;
}

/**
 * Paces the calls to one model. A rejection pauses all of them, and lowers the concurrency to the number of calls that
 * the provider is still serving. Each success raises it by one.
 */
export class RateLimiter {
  #concurrency: number;
  #activeCount = 0;
  #waiters: Waiter[] = [];
  /** The requests that were sent before the same pause form one round, and count as one rejection. */
  #round = 0;
  #rejectedRoundCount = 0;
  #pause?: { endsAt: number; controller: AbortController };

  constructor(
    private readonly maxConcurrency: number,
    private readonly backoffMs: number,
    private readonly clock: Clock,
  ) {
    this.#concurrency = maxConcurrency;
  }

  /** Waits for a turn. A retry goes first, so that the items of a list finish in about their order. */
  acquire(signal: AbortSignal, isRetry: boolean, onLimited: () => void): Promise<Permit> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const handleAbort = (): void => {
        this.#waiters = this.#waiters.filter((other) => other !== waiter);
        reject(signal.reason);
      };
      const waiter: Waiter = {
        onLimited,
        grant(permit): void {
          signal.removeEventListener("abort", handleAbort);
          resolve(permit);
        },
      };
      signal.addEventListener("abort", handleAbort, { once: true });
      if (isRetry) this.#waiters.unshift(waiter);
      else this.#waiters.push(waiter);
      this.#admitWaiters();
    });
  }

  /** Ends the pause, so that its timer does not keep the process alive. */
  dispose(): void {
    this.#pause?.controller.abort();
    this.#pause = undefined;
  }

  #admitWaiters(): void {
    while (!this.#pause && this.#activeCount < this.#concurrency && this.#waiters.length > 0)
      this.#waiters.shift()?.grant(this.#createPermit());
    if (this.#pause || this.#concurrency < this.maxConcurrency) for (const waiter of this.#waiters) waiter.onLimited();
  }

  #createPermit(): Permit {
    const round = this.#round;
    this.#activeCount++;
    return {
      release: (hasSucceeded): void => {
        this.#activeCount--;
        if (hasSucceeded) {
          this.#rejectedRoundCount = 0;
          this.#concurrency = Math.min(this.#concurrency + 1, this.maxConcurrency);
        }
        this.#admitWaiters();
      },
      reject: (retryAfterMs): boolean => {
        this.#activeCount--;
        this.#concurrency = Math.max(1, this.#activeCount);
        const isNewRound = round === this.#round;
        if (isNewRound) {
          this.#round++;
          this.#rejectedRoundCount++;
        }
        const shouldRetry = this.#rejectedRoundCount < MAX_REJECTED_ROUNDS && (retryAfterMs ?? 0) <= MAX_RETRY_DELAY_MS;
        const backoffMs = Math.min(this.backoffMs * 2 ** (this.#rejectedRoundCount - 1), MAX_BACKOFF_MS);
        if (shouldRetry) this.#pauseFor(retryAfterMs ?? (isNewRound ? backoffMs : 0));
        this.#admitWaiters();
        return shouldRetry;
      },
    };
  }

  #pauseFor(durationMs: number): void {
    const endsAt = this.clock.now() + durationMs;
    if (this.#pause && this.#pause.endsAt >= endsAt) return;
    this.dispose();
    const pause = { endsAt, controller: new AbortController() };
    this.#pause = pause;
    const resumeCalls = (): void => {
      if (this.#pause !== pause) return;
      this.#pause = undefined;
      this.#admitWaiters();
    };
    this.clock.sleep(durationMs, pause.controller.signal).then(resumeCalls, () => {});
  }
}
