import { api } from "../../client/api";
import type { StoredWorkflow } from "../../core/workflow/document";
import { showErrorToast } from "../../ui/toast";
import { Autosave } from "../autosave/autosave";
import { watchCardNotes } from "../chains/card-notes";
import { ChainLoader } from "../chains/chain-loader";
import { watchDraftAssets } from "../chains/draft-assets";
import { createRandomId } from "../document/ids";
import { DocumentStore } from "../document/store";
import { refreshEditDrafts } from "../drafts/edit-drafts";
import { resendInterruptedEdits } from "../drafts/patch-steps";
import { UndoHistory } from "../history/undo-history";
import { forwardSessionEvents } from "../queries/server-events";
import { ResultLoader } from "../results/result-loader";
import { findSession, setActiveSession } from "./active-session";
import { TrashStatus } from "./trash-status";
import { createViewStore, type ViewState, type ViewStore } from "./view";

/** The server state that a session starts from. */
export interface SessionSource {
  storedWorkflow: StoredWorkflow;
  isTrashed: boolean;
}

/** Owns all state of one open workflow. Hooks and commands reach it through `getSession`. */
export class EditorSession {
  readonly id = createRandomId();
  readonly workflowId: string;
  readonly view: ViewStore;
  readonly document: DocumentStore;
  readonly autosave: Autosave;
  readonly history: UndoHistory;
  readonly trashStatus: TrashStatus;
  readonly results: ResultLoader;
  readonly chains: ChainLoader;
  readonly #abortController = new AbortController();

  constructor({ storedWorkflow, isTrashed }: SessionSource, previousView?: ViewState) {
    const { signal } = this.#abortController;
    this.workflowId = storedWorkflow.id;
    this.view = createViewStore(previousView);
    this.document = new DocumentStore(storedWorkflow, this.view);
    this.autosave = new Autosave(this.document, this.id, (newIds) => this.history.replaceNodeIds(newIds));
    this.history = new UndoHistory(this.document, this.autosave);
    this.trashStatus = new TrashStatus(this.workflowId, isTrashed, signal);
    this.results = new ResultLoader(this.document, this.autosave, this.trashStatus, signal);
    this.chains = new ChainLoader(this.document, signal);
  }

  /** Loads the results and chains, and listens to the server and the browser until `dispose` is called. */
  connect(): void {
    const { signal } = this.#abortController;
    const endGesture = (): void => this.history.endGesture();
    addEventListener("pointerdown", endGesture, { signal, capture: true });
    addEventListener("focusout", endGesture, { signal });
    addEventListener("beforeunload", (event) => this.autosave.saveLocalDraft() || event.preventDefault(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && this.autosave.saveNow(), { signal });
    const cleanups = [
      forwardSessionEvents(this),
      watchDraftAssets(),
      watchCardNotes(this.chains),
      this.results.previewOnEdit(),
      this.trashStatus.query.subscribe(
        ({ isTrashed }, previous) => isTrashed !== previous.isTrashed && this.#loadState(),
      ),
    ];
    for (const cleanup of cleanups) signal.addEventListener("abort", cleanup);
    this.#loadState();
  }

  /** Removes the listeners and the cached queries, and saves the remaining edits. */
  dispose(): void {
    if (this.#abortController.signal.aborted) return;
    this.#abortController.abort();
    this.autosave.saveNow();
  }

  #loadState(): void {
    void this.results.resultsQuery.refetch();
    void this.results.requestPreview();
    void this.chains.refresh();
    refreshEditDrafts(this.workflowId).then(() => resendInterruptedEdits(this.workflowId), showErrorToast);
  }
}

/** Waits for the previous session's pending saves, since they may belong to the workflow `workflowId`. */
export async function fetchSessionSource(workflowId: string): Promise<SessionSource> {
  const fetchWorkflow = (): Promise<StoredWorkflow> => api.getWorkflow({ workflowId });
  const [storedWorkflow, { trashed }] = await Promise.all([
    findSession()?.autosave.enqueue(fetchWorkflow) ?? fetchWorkflow(),
    api.getWorkflowSummary({ workflowId }),
  ]);
  return { storedWorkflow, isTrashed: trashed };
}

/** Creates a session, makes it the active one, and restores the unsaved edits that this browser holds for it. */
export function startSession(source: SessionSource): EditorSession {
  const previousSession = findSession();
  previousSession?.dispose();
  previousSession?.autosave.cancelScheduledSave();
  const session = new EditorSession(source, previousSession?.view.getState());
  setActiveSession(session);
  session.autosave.restoreLocalDrafts();
  return session;
}
