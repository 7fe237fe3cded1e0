import PQueue from "p-queue";
import { createStore } from "zustand";
import { api } from "../../client/api";
import { AppError, type ErrorInfo, toErrorInfo } from "../../core/errors";
import type { StoredWorkflow, Workflow } from "../../core/workflow/document";
import type { VersionReason, VersionRequest } from "../../core/workflow/versions";
import { showToast } from "../../ui/toast";
import { mergeWorkflows } from "../document/merge";
import type { DocumentStore } from "../document/store";
import { isDeepEqual, shareStructure } from "../document/structural-sharing";
import { positionNewNodes } from "../layout/position-nodes";
import { createSessionHook, getSession } from "../session/active-session";
import { showHistoryTab } from "../session/view";
import { type Draft, LocalDrafts } from "./local-drafts";

const DEBOUNCE_MS = 250;
const RETRY_DELAY_MS = 2000;

interface SaveStatus {
  hasUnsavedEdits: boolean;
  error?: ErrorInfo;
}

type RenameListener = (newIds: ReadonlyMap<string, string>) => void;

/** Gives each node of `workflow` that has no position its position in `reference`, or else a new one. */
function fillMissingPositions(workflow: Workflow, reference: Workflow): Workflow {
  const positions = new Map(reference.nodes.map(({ id, position }) => [id, position]));
  const nodes = workflow.nodes.map((node) => (node.position ? node : { ...node, position: positions.get(node.id) }));
  return positionNewNodes({ ...workflow, nodes });
}

/** Saves the document to the server, and merges changes from other clients into it. */
export class Autosave {
  readonly status = createStore<SaveStatus>(() => ({ hasUnsavedEdits: false }));
  readonly #document: DocumentStore;
  readonly #localDrafts: LocalDrafts;
  readonly #onNodesRenamed: RenameListener;
  readonly #requestQueue = new PQueue({ concurrency: 1 });
  /** The server's copy. It includes computed node positions, so that opening a workflow does not count as an edit. */
  #baseWorkflow: Workflow;
  /** The body of the first save request that has no response yet. */
  #sentWorkflow: Workflow | undefined;
  /** These are sent before the next save, because that save discards content that they contain. */
  #pendingVersions: VersionRequest[] = [];
  #saveTimer: ReturnType<typeof setTimeout> | undefined;

  /** `onNodesRenamed` is called when a merge gives new ids to nodes that this session added. */
  constructor(document: DocumentStore, sessionId: string, onNodesRenamed: RenameListener) {
    const { id, workflow } = document.getState();
    this.#document = document;
    this.#localDrafts = new LocalDrafts(id, sessionId);
    this.#onNodesRenamed = onNodesRenamed;
    this.#baseWorkflow = workflow;
  }

  /** Merges the drafts that earlier sessions left in this browser into the document, and saves the result. */
  restoreLocalDrafts(): void {
    const drafts = this.#localDrafts.takeAll();
    this.#pendingVersions = drafts.flatMap(({ versions = [] }) => versions);
    this.#document.setWorkflow(drafts.reduce((merged, draft) => this.#mergeDraft(draft, merged), this.#baseWorkflow));
    if (!this.#hasUnsavedEdits()) return;
    this.saveLocalDraft();
    this.scheduleSave(0);
  }

  /** Stores unsaved edits in the browser for the next session. Returns false if they could not be stored. */
  saveLocalDraft(): boolean {
    return !this.#hasUnsavedEdits() || this.#localDrafts.save(this.#createDraft());
  }

  /** Stores `workflow` as a version with the next save. Until then it is part of the draft, so it survives a reload. */
  queueVersion(reason: VersionReason, workflow: Workflow): void {
    this.#pendingVersions.push({ reason, workflow });
    this.scheduleSave();
  }

  /** Runs `task` after all earlier saves and fetches, so that each one sees the revision of the one before it. */
  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    // The microtask lets an edit that triggered the call finish, including its `queueVersion`, before `task` reads it.
    return this.#requestQueue.add(() => Promise.resolve().then(task));
  }

  scheduleSave(delayMs = DEBOUNCE_MS): void {
    this.status.setState({ hasUnsavedEdits: true });
    this.cancelScheduledSave();
    this.#saveTimer = setTimeout(() => this.#flushInBackground(), delayMs);
  }

  cancelScheduledSave(): void {
    clearTimeout(this.#saveTimer);
  }

  /** Resolves once the server has all edits made so far. After an error it schedules a retry and rejects. */
  async flush(): Promise<void> {
    this.cancelScheduledSave();
    try {
      await this.enqueue(() => this.#sendEdits());
    } catch (error) {
      this.status.setState({ error: toErrorInfo(error) });
      this.saveLocalDraft();
      this.scheduleSave(RETRY_DELAY_MS);
      throw error;
    }
  }

  /** Saves to the browser first, because the tab may close before the request completes. */
  saveNow(): void {
    this.saveLocalDraft();
    this.#flushInBackground();
  }

  /** Fetches and merges the server's copy, unless the document is already at `revision` or later. */
  syncToRevision(revision = Number.POSITIVE_INFINITY): void {
    this.enqueue(async () => {
      const { id, revision: currentRevision } = this.#document.getState();
      if (revision > currentRevision) this.#mergeServerCopy(await api.getWorkflow({ workflowId: id }));
    }).catch(() => {
      // The `reset` event after a reconnection triggers another sync.
    });
  }

  #flushInBackground(): void {
    this.flush().catch(() => {
      // The top bar shows `status.error`.
    });
  }

  #hasUnsavedEdits(): boolean {
    return (
      this.#sentWorkflow !== undefined ||
      this.#pendingVersions.length > 0 ||
      !isDeepEqual(this.#baseWorkflow, this.#document.getState().workflow)
    );
  }

  #createDraft(): Draft {
    const { workflow } = this.#document.getState();
    return { base: this.#baseWorkflow, sent: this.#sentWorkflow, workflow, versions: this.#pendingVersions };
  }

  /** Applies the edits of `draft` to `target`. On a conflict the draft wins, and `target` is stored as a version. */
  #mergeDraft(draft: Draft, target: Workflow): Workflow {
    const hasServerStoredSave = draft.sent && isDeepEqual(JSON.parse(JSON.stringify(draft.sent)), this.#baseWorkflow);
    const base = hasServerStoredSave ? this.#baseWorkflow : draft.base;
    const { workflow, hasConflict, newNodeIds } = mergeWorkflows(base, draft.workflow, target);
    this.#onNodesRenamed(newNodeIds);
    if (hasConflict) {
      this.queueVersion("conflict", target);
      showToast(
        "The same value was changed here and elsewhere. Your change was applied, and the other is stored as a version.",
        { label: "Show", onClick: () => showHistoryTab("Versions") },
      );
    }
    return workflow;
  }

  #mergeServerCopy({ id: _, revision, inherited, brandKit: _brandKit, ...content }: StoredWorkflow): void {
    const current = this.#document.getState();
    let { workflow } = current;
    if (revision !== current.revision) {
      const draft = this.#createDraft();
      this.#baseWorkflow = fillMissingPositions(content, this.#baseWorkflow);
      this.#sentWorkflow = undefined;
      workflow = shareStructure(workflow, this.#mergeDraft(draft, this.#baseWorkflow));
    }
    this.#document.setWorkflow(workflow, shareStructure(current.inheritedBlocks, inherited));
    this.#document.setRevision(revision);
  }

  async #sendEdits(): Promise<void> {
    while (this.#hasUnsavedEdits()) {
      const [version] = this.#pendingVersions;
      if (version) {
        await api.createVersion({ workflowId: this.#document.getState().id, body: version });
        this.#pendingVersions = this.#pendingVersions.filter((other) => other !== version);
      } else await this.#sendWorkflow();
    }
    this.#localDrafts.delete();
    this.status.setState({ hasUnsavedEdits: false, error: undefined });
  }

  async #sendWorkflow(): Promise<void> {
    const { id, revision, workflow } = this.#document.getState();
    const previousSentWorkflow = this.#sentWorkflow;
    // Retries fail while the server is down, so only the first request without a response may have been stored.
    this.#sentWorkflow ??= workflow;
    try {
      const storedWorkflow = await api.saveWorkflow({ workflowId: id, body: { ...workflow, revision } });
      this.#baseWorkflow = workflow;
      this.#sentWorkflow = undefined;
      this.#document.setRevision(storedWorkflow.revision);
      this.#mergeServerCopy(storedWorkflow);
    } catch (error) {
      if (!(error instanceof AppError) || error.code === "unreachable") throw error;
      this.#sentWorkflow = previousSentWorkflow;
      if (error.code !== "conflict") throw error;
      this.#mergeServerCopy(error.details.current as StoredWorkflow);
    }
  }
}

export const useSaveStatus = createSessionHook(({ autosave }) => autosave.status);

/** Resolves once the server has all edits of the open workflow. Await it before a request that reads the workflow. */
export function flushSave(): Promise<void> {
  return getSession().autosave.flush();
}
