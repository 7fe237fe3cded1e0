import { type QueryKey, QueryObserver } from "@tanstack/react-query";
import PQueue from "p-queue";
import type { ReadonlyStore } from "../session/active-session";
import { queryClient } from "./queries";

/**
 * Returns a function that runs `task`, one run at a time. All calls during a run share one further run, so the returned
 * promise always belongs to a run that starts after the call. `task` is not run once `signal` is aborted.
 */
export function coalesceCalls(
  task: () => Promise<unknown>,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): () => Promise<void> {
  const queue = new PQueue({ concurrency: 1 });
  let latestRun = Promise.resolve();
  async function runTask(): Promise<void> {
    try {
      if (!signal.aborted) await task();
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  }
  return () => {
    if (queue.size === 0) latestRun = queue.add(runTask);
    return latestRun;
  };
}

interface LiveQueryOptions<Data> {
  queryKey: QueryKey;
  /** The state before the first response and after `signal` is aborted. */
  initialData: Data;
  fetchData(): Promise<Data>;
  onError(error: unknown): void;
  /** Removes the query from the cache when it is aborted. */
  signal: AbortSignal;
}

/**
 * A query that server events update many times a second, and that hundreds of nodes select from. The data is in the
 * query cache. All subscribers share one `QueryObserver`, because `useQuery` would create one per hook call and rebuild
 * each one's result on every update.
 */
export class LiveQuery<Data> implements ReadonlyStore<Data> {
  /** Unlike an invalidation, this never cancels a request, so a stream of events cannot starve the query. */
  readonly refetch: () => Promise<void>;
  readonly #options: LiveQueryOptions<Data>;
  readonly #listeners = new Set<(data: Data, previous: Data) => void>();
  #currentData: Data;

  constructor(options: LiveQueryOptions<Data>) {
    const { queryKey, initialData, fetchData, onError, signal } = options;
    this.#options = options;
    this.#currentData = initialData;
    const observer = new QueryObserver<Data>(queryClient, {
      queryKey,
      queryFn: fetchData,
      enabled: false,
      // The owners share structure per node or chain, which avoids a deep comparison of all data on every event.
      structuralSharing: false,
    });
    const unsubscribe = observer.subscribe(({ data = initialData }) => this.#publishData(data));
    this.refetch = coalesceCalls(() => observer.refetch({ throwOnError: true }), onError, signal);
    signal.addEventListener("abort", () => {
      unsubscribe();
      queryClient.removeQueries({ queryKey, exact: true });
      this.#publishData(initialData);
    });
  }

  readonly getState = (): Data => this.#currentData;

  readonly getInitialState = (): Data => this.#options.initialData;

  readonly subscribe = (listener: (data: Data, previous: Data) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  setData(data: Data): void {
    if (!this.#options.signal.aborted) queryClient.setQueryData(this.#options.queryKey, data);
  }

  #publishData(data: Data): void {
    const previous = this.#currentData;
    if (data === previous) return;
    this.#currentData = data;
    for (const listener of this.#listeners) listener(data, previous);
  }
}
