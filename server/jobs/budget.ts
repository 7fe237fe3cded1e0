import { type Cap, parseSlug, type Usage } from "../../src/core/models";
import type { CallOptions, ImageRequest, ModelClient, Models, TextRequest } from "../models/types";
import type { EventLog } from "../storage/events";
import type { PreferenceStore } from "../storage/repositories/preferences";

/** The amount that a call counts against the cap if its provider reports no cost. */
const UNPRICED_DOLLARS = 0.1;
/** The reservation for an unpriced call to OpenRouter, until it has reported a cost for that model. */
const UNREPORTED_DOLLARS = 0.3;
/** The tolerance for floating-point error in sums of dollars. */
const EPSILON = 1e-9;

/** Reads the cap from the preferences. A `settings` event signals that it may have changed while calls wait. */
export interface CapSetting {
  preferences: Pick<PreferenceStore, "get">;
  events: Pick<EventLog, "subscribe">;
}

interface BudgetListener {
  /** Receives the limit at which calls wait whenever it changes, and undefined once none waits. */
  onPause(limit: Cap | undefined): void;
}

interface Waiter {
  getReservation(): number;
  admit(reservedDollars: number): void;
  reject(error: Error): void;
}

/** Queues each hosted call that could exceed the cap, until `raiseSpendLimit` is called or the cap is raised. */
export class Budget {
  readonly client: ModelClient;
  #cap: Cap;
  /** `#cap`, plus what `raiseSpendLimit` has added since the cap last changed. */
  #limit: Cap;
  #reportedLimit: Cap | undefined;
  /** The totals of the attempts that were billed or may have been billed. */
  readonly #billedUsage: Cap;
  readonly #reservedUsage = { calls: 0, dollars: 0 };
  /** By model and quality: the highest ratio of a call's cost to its estimate. */
  readonly #costRatios = new Map<string, number>();
  readonly #waiters = new Set<Waiter>();
  #unsubscribe: (() => void) | undefined;

  constructor(
    private readonly models: Pick<Models, "generateText" | "generateImage" | "estimateMaxCost">,
    private readonly capSource: Cap | CapSetting,
    private readonly listener: BudgetListener,
    billedUsage: Cap = { calls: 0, dollars: 0 },
  ) {
    this.#billedUsage = billedUsage;
    this.#limit = this.#cap = this.#readCap();
    this.client = {
      generateText: (request, options) =>
        this.#sendCall(request, options, (callOptions) => models.generateText(request, callOptions)),
      generateImage: (request, options) =>
        this.#sendCall(request, options, (callOptions) => models.generateImage(request, callOptions)),
    };
  }

  /** Increases the call and dollar limits by the configured cap. */
  raiseSpendLimit(): void {
    if (this.#waiters.size === 0) return;
    this.#limit = {
      calls: Math.max(this.#limit.calls, this.#billedUsage.calls) + this.#cap.calls,
      dollars: Math.max(this.#limit.dollars, this.#billedUsage.dollars) + this.#cap.dollars,
    };
    this.#admitWaiters();
  }

  rejectWaitingCalls(error: Error): void {
    for (const waiter of this.#waiters) waiter.reject(error);
    this.#waiters.clear();
    this.#updatePauseState();
  }

  async #sendCall<Reply extends { usage: Usage }>(
    request: TextRequest | ImageRequest,
    options: CallOptions,
    sendRequest: (options: CallOptions) => Promise<Reply>,
  ): Promise<Reply> {
    const { provider } = parseSlug(request.model);
    const isHosted = provider !== "local";
    const maxCost = this.models.estimateMaxCost(request);
    const estimate = maxCost ?? (provider === "openrouter" ? UNREPORTED_DOLLARS : UNPRICED_DOLLARS);
    const ratioKey = `${request.model} ${"quality" in request ? request.quality : "text"}`;
    const getReservation = (): number => {
      const ratio = this.#costRatios.get(ratioKey) ?? 1;
      // Reported costs can lower the reservation of an unpriced image model. For other models they can only raise it.
      return estimate * (maxCost === null && "quality" in request ? ratio : Math.max(ratio, 1));
    };
    const recordUsage = ({ cost }: Usage): void => {
      if (isHosted) {
        this.#billedUsage.calls += 1;
        this.#billedUsage.dollars += cost ?? Math.max(maxCost ?? 0, UNPRICED_DOLLARS);
      }
      if (cost && estimate)
        this.#costRatios.set(ratioKey, Math.max(this.#costRatios.get(ratioKey) ?? 0, cost / estimate));
    };
    const onFailedAttemptUsage = (usage: Usage): void => {
      recordUsage(usage);
      options.onFailedAttemptUsage?.(usage);
    };

    const reservedDollars = isHosted ? await this.#reserveDollars(getReservation, options.signal) : undefined;
    try {
      const reply = await sendRequest({ ...options, onFailedAttemptUsage });
      recordUsage(reply.usage);
      return reply;
    } finally {
      if (reservedDollars !== undefined) {
        this.#reservedUsage.calls -= 1;
        this.#reservedUsage.dollars -= reservedDollars;
        this.#admitWaiters();
      }
    }
  }

  /** Resolves with the reserved amount once the call fits under the limit. */
  #reserveDollars(getReservation: () => number, signal: AbortSignal): Promise<number> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const onAbort = (): void => {
        this.#waiters.delete(waiter);
        reject(signal.reason);
        this.#updatePauseState();
      };
      const waiter: Waiter = {
        getReservation,
        admit(reservedDollars): void {
          signal.removeEventListener("abort", onAbort);
          resolve(reservedDollars);
        },
        reject,
      };
      signal.addEventListener("abort", onAbort);
      this.#waiters.add(waiter);
      this.#admitWaiters();
    });
  }

  #readCap(): Cap {
    return "preferences" in this.capSource ? this.capSource.preferences.get().cap : this.capSource;
  }

  #exceedsLimit(additionalDollars: number): boolean {
    return (
      this.#billedUsage.calls + this.#reservedUsage.calls + 1 > this.#limit.calls ||
      this.#billedUsage.dollars + additionalDollars > this.#limit.dollars + EPSILON
    );
  }

  #admitWaiters(): void {
    const cap = this.#readCap();
    for (const unit of ["calls", "dollars"] as const) {
      if (cap[unit] !== this.#cap[unit]) this.#limit = { ...this.#limit, [unit]: cap[unit] };
    }
    this.#cap = cap;
    for (const waiter of this.#waiters) {
      const reservedDollars = waiter.getReservation();
      if (this.#exceedsLimit(this.#reservedUsage.dollars + reservedDollars)) break;
      this.#waiters.delete(waiter);
      this.#reservedUsage.calls += 1;
      this.#reservedUsage.dollars += reservedDollars;
      waiter.admit(reservedDollars);
    }
    this.#updatePauseState();
  }

  #updatePauseState(): void {
    const [nextWaiter] = this.#waiters;
    if (!nextWaiter) {
      this.#unsubscribe?.();
      this.#unsubscribe = undefined;
    } else if ("events" in this.capSource) {
      this.#unsubscribe ??= this.capSource.events.subscribe(({ event }) => {
        // This is deferred so that all subscribers receive the `settings` event before any event of an admitted call.
        if (event.type === "settings") queueMicrotask(() => this.#admitWaiters());
      });
    }
    // A call that is blocked only by in-flight reservations may fit once they end, so no pause is reported for it.
    const limit = nextWaiter && this.#exceedsLimit(nextWaiter.getReservation()) ? this.#limit : undefined;
    if (limit === this.#reportedLimit) return;
    this.#reportedLimit = limit;
    this.listener.onPause(limit);
  }
}
