import { withTimeout } from "../timeout";

/** Measures the time since its creation, excluding pauses. Pauses may overlap. */
export class ActiveTimer {
  #completedMs = 0;
  #resumedAt = performance.now();
  #pauseCount = 0;

  get activeMs(): number {
    return this.#completedMs + (this.#pauseCount > 0 ? 0 : performance.now() - this.#resumedAt);
  }

  async pauseFor(promise: Promise<unknown>): Promise<void> {
    this.#completedMs = this.activeMs;
    this.#pauseCount++;
    try {
      await promise;
    } finally {
      this.#pauseCount--;
      this.#resumedAt = performance.now();
    }
  }

  /** Resolves to the result of `promise`, or to undefined once `activeMs` reaches `timeoutMs`. */
  async withTimeout<Result extends object>(timeoutMs: number, promise: Promise<Result>): Promise<Result | undefined> {
    for (;;) {
      const result = await withTimeout(timeoutMs - this.activeMs, promise);
      if (result || this.activeMs >= timeoutMs) return result;
    }
  }
}
