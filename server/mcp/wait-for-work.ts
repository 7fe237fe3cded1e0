import type { StudioEvent } from "../../src/core/events";
import type { ToolContext } from "./tool";

/** A job or a run that the server has accepted. */
interface Work<State> {
  fetchState(): Promise<State>;
  hasStopped(state: State): boolean;
  /** Whether the state must be fetched again after `event`. */
  isStateEvent(event: StudioEvent): boolean;
  getProgressMessage(event: StudioEvent): string | false;
  cancel(): Promise<unknown>;
}

/** Reports the progress of `work` until it stops, and cancels it if the tool call is cancelled. */
export async function waitForWork<State>(context: ToolContext, work: Work<State>): Promise<State> {
  const { events, signal } = context;
  const reportEvent = (event: StudioEvent): void => {
    const message = work.getProgressMessage(event);
    if (message) context.reportProgress(message);
  };
  const cancelWork = (): void => void work.cancel().catch(() => {});
  events.on("event", reportEvent);
  if (signal.aborted) cancelWork();
  signal.addEventListener("abort", cancelWork);
  try {
    return await context.waitForState(work.fetchState, work.isStateEvent, work.hasStopped);
  } finally {
    events.off("event", reportEvent);
    signal.removeEventListener("abort", cancelWork);
  }
}
