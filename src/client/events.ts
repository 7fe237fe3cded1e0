import { getApiUrl } from "../core/api/client";
import type { StudioEvent } from "../core/events";

/** Receives the events of one animation frame as a batch. */
type Listener = (events: StudioEvent[]) => void;

const listeners = new Set<Listener>();
let eventSource: EventSource | undefined;
let lastEventId: string | undefined;
let queuedEvents: StudioEvent[] = [];

function flushEvents(): void {
  const events = queuedEvents;
  queuedEvents = [];
  for (const listener of listeners) listener(events);
}

function enqueueEvent(event: StudioEvent): void {
  if (queuedEvents.push(event) === 1) requestAnimationFrame(flushEvents);
}

/** A browser allows six connections per host, so a hidden tab closes its stream and later resumes from `lastEventId`. */
function handleVisibilityChange(): void {
  eventSource?.close();
  eventSource = undefined;
  if (document.hidden) return;
  eventSource = new EventSource(getApiUrl("streamEvents", { after: lastEventId }));
  // Without `lastEventId`, the server cannot replay the events since the first fetches, so those must be repeated.
  if (!lastEventId) eventSource.addEventListener("open", () => enqueueEvent({ type: "reset" }), { once: true });
  eventSource.onmessage = (message): void => {
    lastEventId = message.lastEventId;
    enqueueEvent(JSON.parse(message.data) as StudioEvent);
  };
}

export function connectEvents(): void {
  document.addEventListener("visibilitychange", handleVisibilityChange);
  handleVisibilityChange();
}

export function subscribeToEvents(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
