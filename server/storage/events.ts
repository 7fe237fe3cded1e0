import { randomUUID } from "node:crypto";
import type { StudioEvent } from "../../src/core/events";

export interface LoggedEvent {
  id: string;
  event: StudioEvent;
}

const BUFFER_SIZE = 5_000;

/** Publishes events, and buffers the recent ones so that a disconnected stream can resume. */
export class EventLog {
  /** Prefixes every id, so that ids from an earlier process are not mistaken for current ones. */
  readonly #epoch = randomUUID().slice(0, 8);
  readonly #ringBuffer: LoggedEvent[] = [];
  readonly #listeners = new Set<(loggedEvent: LoggedEvent) => void>();
  #eventCount = 0;

  get lastId(): string {
    return `${this.#epoch}-${this.#eventCount}`;
  }

  emit(event: StudioEvent): void {
    this.#eventCount += 1;
    const loggedEvent = { id: this.lastId, event };
    this.#ringBuffer[this.#eventCount % BUFFER_SIZE] = loggedEvent;
    for (const listener of this.#listeners) listener(loggedEvent);
  }

  /** Returns the events after `id`, or a `reset` event if they are no longer buffered. */
  getEventsSince(id: string): LoggedEvent[] {
    const [epoch, sequence] = id.split("-");
    const missedCount = this.#eventCount - Number(sequence);
    if (epoch !== this.#epoch || !(missedCount >= 0 && missedCount <= BUFFER_SIZE))
      return [{ id: this.lastId, event: { type: "reset" } }];
    return Array.from(
      { length: missedCount },
      (_, index) => this.#ringBuffer[(Number(sequence) + index + 1) % BUFFER_SIZE] ?? [],
    ).flat();
  }

  subscribe(listener: (loggedEvent: LoggedEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
