import { createStore } from "zustand";
import { type ErrorCode, toErrorInfo } from "../../core/errors";
import type { Workflow } from "../../core/workflow/document";
import { showErrorToast, showToast } from "../../ui/toast";
import type { Autosave } from "../autosave/autosave";
import { replaceNodeIds } from "../document/ids";
import { applyHistoryChange } from "../document/merge";
import type { DocumentStore } from "../document/store";
import { shareStructure } from "../document/structural-sharing";
import { createSessionHook, getSession } from "../session/active-session";
import { listDifferences, summarizeDifferences } from "./workflow-diff";

/** The content of the toast that explains why an entry cannot be applied. */
export interface UndoBlocker {
  message: string;
  action?: { label: string; onClick(): void };
}

/** An undo entry for state on the server, such as a card. */
export interface ServerAction {
  undo(): Promise<unknown>;
  redo(): Promise<unknown>;
  /** Returns why the entry cannot be undone or redone now. A blocked entry keeps its position in the history. */
  getBlocker?(): UndoBlocker | undefined;
}

interface DocumentEdit {
  before: Workflow;
  after: Workflow;
}

type UndoEntry = ServerAction | DocumentEdit;
type Direction = "undo" | "redo";

const MAX_UNDO_ENTRIES = 300;
const RETRYABLE_CODES: ErrorCode[] = ["busy", "unreachable"];

/** One history of document edits and server actions. An undo preserves changes that other clients made afterwards. */
export class UndoHistory {
  readonly stacks = createStore<{ undoEntries: UndoEntry[]; redoEntries: UndoEntry[] }>(() => ({
    undoEntries: [],
    redoEntries: [],
  }));
  readonly #document: DocumentStore;
  readonly #autosave: Autosave;
  #activeGesture: string | undefined;
  /** The request of the server action in progress. Later undos and redos wait for it. */
  #pendingRequest: Promise<unknown> | undefined;
  /** The result of the last undo or redo. While it is still the document, the next one needs no new version. */
  #lastVersionedResult: Workflow | undefined;

  constructor(document: DocumentStore, autosave: Autosave) {
    this.#document = document;
    this.#autosave = autosave;
  }

  /** Adds `edit`, or extends the newest entry if both belong to the same `gesture`. */
  recordEdit(edit: DocumentEdit, gesture: string | undefined): void {
    const lastEntry = this.stacks.getState().undoEntries.at(-1);
    const isSameGesture = gesture && gesture === this.#activeGesture;
    if (isSameGesture && lastEntry && "after" in lastEntry && lastEntry.after === edit.before)
      lastEntry.after = edit.after;
    else this.recordEntry(edit);
    this.#activeGesture = gesture;
  }

  endGesture(): void {
    this.#activeGesture = undefined;
  }

  recordEntry(entry: UndoEntry): void {
    this.stacks.setState(({ undoEntries }) => ({
      undoEntries: [...undoEntries.slice(1 - MAX_UNDO_ENTRIES), entry],
      redoEntries: [],
    }));
  }

  discardEntry(entry: UndoEntry): void {
    this.stacks.setState(({ undoEntries, redoEntries }) => ({
      undoEntries: undoEntries.filter((other) => other !== entry),
      redoEntries: redoEntries.filter((other) => other !== entry),
    }));
  }

  undo(): void {
    this.#applyNextEntry("undo");
  }

  redo(): void {
    this.#applyNextEntry("redo");
  }

  /** Undoes `entry` even if later entries follow it. Does nothing if it is already undone. */
  undoEntry(entry: UndoEntry): void {
    const { undoEntries } = this.stacks.getState();
    if (!undoEntries.includes(entry)) return;
    if (undoEntries.at(-1) === entry) this.undo();
    else if ("undo" in entry) this.#applyServerAction(entry, "undo");
    else this.recordEntry(this.#applyDocumentEdit(entry, "undo"));
  }

  /** Updates all entries after a merge has renamed nodes. `newIds` maps old ids to new ids. */
  replaceNodeIds(newIds: ReadonlyMap<string, string>): void {
    const { undoEntries, redoEntries } = this.stacks.getState();
    for (const entry of [...undoEntries, ...redoEntries]) {
      if (!("after" in entry)) continue;
      entry.before = replaceNodeIds(entry.before, newIds);
      entry.after = replaceNodeIds(entry.after, newIds);
    }
  }

  #applyNextEntry(direction: Direction): void {
    if (this.#pendingRequest) return void this.#pendingRequest.then(() => this.#applyNextEntry(direction));
    this.endGesture();
    const entry = this.stacks.getState()[direction === "undo" ? "undoEntries" : "redoEntries"].at(-1);
    if (!entry) return;
    if ("undo" in entry) return void this.#applyServerAction(entry, direction);
    this.#moveEntry(entry, direction);
    // Store the change that was actually applied, so that the opposite direction restores the document exactly.
    const { before, after } = this.#applyDocumentEdit(entry, direction);
    Object.assign(entry, direction === "undo" ? { before: after, after: before } : { before, after });
  }

  #moveEntry(entry: UndoEntry, direction: Direction): void {
    this.discardEntry(entry);
    const stackName = direction === "undo" ? "redoEntries" : "undoEntries";
    this.stacks.setState((stacks) => ({ [stackName]: [...stacks[stackName], entry] }));
  }

  #applyServerAction(action: ServerAction, direction: Direction): void {
    const blocker = action.getBlocker?.();
    if (blocker) return void showToast(blocker.message, blocker.action);
    this.#moveEntry(action, direction);
    this.#pendingRequest = action[direction]()
      .catch((error) => {
        showErrorToast(error);
        const isRetryable = RETRYABLE_CODES.includes(toErrorInfo(error).code);
        if (isRetryable) this.#moveEntry(action, direction === "undo" ? "redo" : "undo");
        else this.discardEntry(action);
      })
      .finally(() => {
        this.#pendingRequest = undefined;
      });
  }

  /** Applies the edit in `direction`, except to values that have changed since. Returns the change that was applied. */
  #applyDocumentEdit({ before, after }: DocumentEdit, direction: Direction): DocumentEdit {
    const { workflow: current } = this.#document.getState();
    const [from, to] = direction === "undo" ? [after, before] : [before, after];
    const merge = current === from ? undefined : applyHistoryChange(from, to, current);
    const next = merge ? shareStructure(current, merge.workflow) : to;
    if (merge?.hasConflict) {
      const revertedLabels = listDifferences(from, to).map(({ label }) => label);
      const retainedChanges = listDifferences(next, to).filter(({ label }) => revertedLabels.includes(label));
      const commandName = direction === "undo" ? "Undo" : "Redo";
      const summary = summarizeDifferences(retainedChanges);
      showToast(`${commandName} kept what was edited afterwards${summary && `: ${summary}`}.`);
    }
    this.#replaceDocument(next, direction);
    return { before: current, after: next };
  }

  /** The history is only in memory, so content that `next` removes is first stored as a version. */
  #replaceDocument(next: Workflow, direction: Direction): void {
    const { workflow: current } = this.#document.getState();
    const isVersioned = current === this.#lastVersionedResult;
    const needsVersion = !isVersioned && listDifferences(current, next).length > 0;
    if (needsVersion) this.#autosave.queueVersion(direction, current);
    if (isVersioned || needsVersion) this.#lastVersionedResult = next;
    this.#document.setWorkflow(next);
    this.#autosave.scheduleSave();
  }
}

export const useUndoStacks = createSessionHook(({ history }) => history.stacks);

/** Returns the handler for a toast's Undo button, bound to the newest entry. It does nothing in a later session. */
export function createLastEditUndo(): () => void {
  const entry = useUndoStacks.getState().undoEntries.at(-1);
  return () => entry && getSession().history.undoEntry(entry);
}
