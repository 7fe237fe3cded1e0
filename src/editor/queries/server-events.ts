// The only module that maps server events to cached state. Each listener receives the events of one animation frame.

import { matchQuery, type Query } from "@tanstack/react-query";
import { subscribeToEvents } from "../../client/events";
import { AppError } from "../../core/errors";
import type { StudioEvent } from "../../core/events";
import { showErrorToast } from "../../ui/toast";
import { refreshEditDrafts } from "../drafts/edit-drafts";
import type { EditorSession } from "../session/editor-session";
import { type queries, queryClient } from "./queries";

type EventType = StudioEvent["type"];
type KeyPrefix = [name: keyof typeof queries, ...parameters: string[]];

/** The key prefixes of the queries that each event type invalidates. A `reset` event invalidates all queries. */
const INVALIDATED_KEYS: Partial<Record<EventType, KeyPrefix[]>> = {
  settings: [["models"], ["providers"], ["browserStatus"], ["iterationEstimate"], ["formEstimate"]],
  workflow: [["workflow"], ["library"], ["versions"], ["removedNodes"]],
  run: [["runs"], ["formRun"]],
  results: [["nodeHistory"], ["gallery"], ["run", "waiting"], ["formEstimate"]],
  "brand-kits": [["brandKits"], ["workflow"], ["formEstimate"], ["pages"], ["pageAudit"], ["chainAudits"]],
  chain: [["cards"], ["removedNodes"], ["pages"], ["renderedPage"], ["pageAudit"], ["chainAudits"]],
  audit: [["pages"], ["pageAudit"], ["chainAudits"]],
};

function hasEvent(events: StudioEvent[], ...types: EventType[]): boolean {
  return events.some(({ type }) => types.includes(type));
}

function invalidateQuery(query: Query): void {
  const markStale = (): void => void queryClient.invalidateQueries({ predicate: (other) => other === query });
  // An invalidation does not restart a query's first request, whose response may be older than the event.
  if (query.state.data === undefined && query.state.fetchStatus === "fetching")
    query.promise?.then(markStale, markStale);
  else markStale();
}

/** Invalidates the queries in `queries` on server events, for the lifetime of the page. */
export function invalidateQueriesOnEvents(): void {
  subscribeToEvents((events) => {
    const types = new Set(events.map(({ type }) => type));
    const prefixes = [...types].flatMap((type) => INVALIDATED_KEYS[type] ?? []);
    for (const query of queryClient.getQueryCache().getAll()) {
      if (types.has("reset") || prefixes.some((queryKey) => matchQuery({ queryKey }, query))) invalidateQuery(query);
    }
  });
}

function updateDocument({ workflowId, document, autosave, trashStatus }: EditorSession, events: StudioEvent[]): void {
  let hasOtherWorkflowChanged = false;
  for (const event of events) {
    if (event.type !== "workflow") continue;
    if (event.workflowId === workflowId) {
      autosave.syncToRevision(event.revision);
      trashStatus.query.setData({ isTrashed: event.trashed, isDeleted: event.revision === 0 });
    } else hasOtherWorkflowChanged = true;
  }
  const isReset = hasEvent(events, "reset");
  // The other workflow may be the one that this workflow inherits context blocks from.
  if (isReset || (hasOtherWorkflowChanged && document.getState().workflow.context.extends)) autosave.syncToRevision();
  else if (hasEvent(events, "brand-kits")) autosave.syncToRevision();
  if (isReset) void trashStatus.query.refetch();
}

function updateResults({ results }: EditorSession, events: StudioEvent[]): void {
  if (hasEvent(events, "run", "step", "step-progress")) results.applyEvents(events);
  if (hasEvent(events, "reset", "results")) void results.resultsQuery.refetch();
  // When a run pauses, the calls that it has made no longer count in the estimate.
  const hasRunPaused = events.some((event) => event.type === "run" && event.run.status === "waiting");
  if (hasEvent(events, "reset", "brand-kits")) void results.requestPreview();
  else if (hasRunPaused || hasEvent(events, "results", "settings", "chain")) void results.estimateQuery.refetch();
}

function updateChains({ chains }: EditorSession, events: StudioEvent[]): void {
  for (const event of events) {
    if (event.type === "reset") void chains.refresh();
    else if (event.type === "chain-progress") chains.appendProgress(event);
    else if ("chainId" in event) void chains.refresh(event.chainId);
    // No request waits for a follow-up review, so only this event carries its error.
    if (event.type === "chain-job" && event.isFollowUpReview && event.error)
      showErrorToast(new AppError(event.error.code, event.error.message));
  }
}

/** Applies server events to `session` until the returned function is called. */
export function forwardSessionEvents(session: EditorSession): () => void {
  return subscribeToEvents((events) => {
    const sessionEvents = events.filter((event) => !("workflowId" in event) || event.workflowId === session.workflowId);
    updateDocument(session, events);
    updateResults(
      session,
      sessionEvents.filter((event) => !("hasInputs" in event)),
    );
    updateChains(session, sessionEvents);
    if (hasEvent(sessionEvents, "reset", "edit-drafts")) refreshEditDrafts(session.workflowId).catch(showErrorToast);
  });
}
