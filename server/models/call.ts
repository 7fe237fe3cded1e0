import type { ErrorCode } from "../../src/core/errors";
import type { Usage } from "../../src/core/models";
import { loadAdapter } from "./adapters";
import type { Adapter, Attempt, ProviderUsage } from "./adapters/adapter";
import type { Connection } from "./connection";
import { type Diagnosis, diagnoseError } from "./diagnose";
import { type Clock, MAX_RETRY_DELAY_MS, type Permit, type RateLimiter, SYSTEM_CLOCK } from "./rate-limiter";
import type { CallOptions } from "./types";

export interface RetryOptions {
  /** The idle timeout. It must be below the 300 s timeout of Node's `fetch`. */
  idleTimeoutMs: number;
  /** The delay before the first retry. It doubles with each attempt. */
  backoffMs: number;
  clock: Clock;
}

export const DEFAULT_RETRY_OPTIONS: RetryOptions = { idleTimeoutMs: 280_000, backoffMs: 500, clock: SYSTEM_CLOCK };

/**
 * The attempt limit for each retryable error code. A timeout is not retried, because it is slow and may have been
 * billed. `RateLimiter` decides on a rate limit.
 */
const MAX_ATTEMPTS: Partial<Record<ErrorCode, number>> = { overloaded: 3, unreachable: 3 };
/**
 * Keep-alives extend `idleTimeoutMs` by at most this factor. The factor is large because some models do not stream their
 * reasoning.
 */
const NO_PROGRESS_TIMEOUT_FACTOR = 3;

export interface Call<Result> {
  connection: Connection;
  model: string;
  kind: "text" | "image";
  limiter: RateLimiter;
  /** Runs `task` when the provider has a free connection. */
  enqueue<Value>(task: () => Promise<Value>): Promise<Value>;
  /** Makes `enqueue` run one task at a time from now on, for every call to the provider. */
  serializeCalls(): void;
  send(adapter: Adapter, attempt: Attempt): Promise<Result>;
  /** Adds the cost to `usage`. If `usage` is undefined, the cost of a paid model is unknown. */
  computeUsage(usage: ProviderUsage | undefined): Usage;
}

export interface CallResult<Result> {
  result: Result;
  text: string;
  usage: Usage;
}

/** Sends `call` with retries and timeouts. The SDKs' built-in retries are disabled. */
export async function sendWithRetries<Result>(
  call: Call<Result>,
  options: CallOptions,
  { idleTimeoutMs, backoffMs, clock }: RetryOptions,
): Promise<CallResult<Result>> {
  const { signal } = options;
  const adapter = await loadAdapter(call.connection);
  let failureCount = 0;
  for (let isRetry = false; ; isRetry = true) {
    const permit = await acquirePermit(call.limiter, options, isRetry);
    const outcome = await call
      .enqueue(() => sendAttempt(call, adapter, options, idleTimeoutMs))
      .catch((error: unknown) => {
        permit.release(false);
        throw error;
      });
    if ("result" in outcome) {
      permit.release(true);
      return outcome;
    }
    const { appError, retryAfterMs, isPermanent, mayBeBilled } = outcome;
    if (outcome.isContextShared) call.serializeCalls();
    const canRetry = !isPermanent && !(mayBeBilled && call.kind === "image");
    if (canRetry && appError.code === "rate-limit") {
      if (!permit.reject(retryAfterMs)) throw appError;
      options.onRetry?.("Trying again");
      continue;
    }
    permit.release(false);
    const delayMs = retryAfterMs ?? backoffMs * 2 ** failureCount * (1 + Math.random() / 2);
    if (!canRetry || ++failureCount >= (MAX_ATTEMPTS[appError.code] ?? 1) || delayMs > MAX_RETRY_DELAY_MS)
      throw appError;
    options.onRetry?.("Trying again");
    await clock.sleep(delayMs, signal).catch(() => signal.throwIfAborted());
  }
}

async function acquirePermit(limiter: RateLimiter, { signal, onWait }: CallOptions, isRetry: boolean): Promise<Permit> {
  let isLimited = false;
  const permit = await limiter.acquire(signal, isRetry, () => {
    if (!isLimited) onWait?.(true);
    isLimited = true;
  });
  if (isLimited) onWait?.(false);
  return permit;
}

/** Rejects only if `options.signal` aborts. */
async function sendAttempt<Result>(
  call: Call<Result>,
  adapter: Adapter,
  options: CallOptions,
  idleTimeoutMs: number,
): Promise<CallResult<Result> | (Diagnosis & { mayBeBilled: boolean })> {
  options.signal.throwIfAborted();
  const attempt = startAttempt(options, idleTimeoutMs);
  try {
    const result = await call.send(adapter, attempt);
    return { result, text: attempt.state.text, usage: call.computeUsage(attempt.state.usage) };
  } catch (error) {
    // Prefer `signal.reason`: an SDK reports an abort with its own error type, or as a normal end of stream.
    const diagnosis = diagnoseError(
      attempt.signal.aborted ? attempt.signal.reason : error,
      call.connection,
      call.model,
    );
    const mayBeBilled = attempt.state.hasStarted || !diagnosis.isUnbilled || options.signal.aborted;
    if (mayBeBilled) options.onFailedAttemptUsage?.(call.computeUsage(attempt.state.usage));
    options.signal.throwIfAborted();
    return { ...diagnosis, mayBeBilled };
  } finally {
    attempt.dispose();
  }
}

interface MonitoredAttempt extends Attempt {
  state: { hasStarted: boolean; text: string; usage?: ProviderUsage };
  dispose(): void;
}

function startAttempt(
  { signal, onText, cacheOffsets, queuedRequest }: CallOptions,
  idleTimeoutMs: number,
): MonitoredAttempt {
  const controller = new AbortController();
  const forwardAbort = (): void => controller.abort(signal.reason);
  const idleTimer = setTimeout(
    () => controller.abort(new DOMException("No bytes received", "TimeoutError")),
    idleTimeoutMs,
  );
  const progressTimer = setTimeout(
    () => controller.abort(new DOMException("Only keep-alives received", "NoProgressError")),
    idleTimeoutMs * NO_PROGRESS_TIMEOUT_FACTOR,
  );
  const state: MonitoredAttempt["state"] = { hasStarted: false, text: "" };
  signal.addEventListener("abort", forwardAbort);
  return {
    state,
    cacheOffsets,
    queuedRequest,
    signal: controller.signal,
    reportKeepAlive: () => idleTimer.refresh(),
    reportProgress(text): void {
      idleTimer.refresh();
      progressTimer.refresh();
      state.hasStarted = true;
      if (!text) return;
      state.text += text;
      onText?.(text);
    },
    reportUsage(usage): void {
      state.hasStarted = true;
      state.usage = usage;
    },
    dispose(): void {
      clearTimeout(idleTimer);
      clearTimeout(progressTimer);
      signal.removeEventListener("abort", forwardAbort);
      // Closes the connection if the stream was not read to the end.
      controller.abort();
    },
  };
}
