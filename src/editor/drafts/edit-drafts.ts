import { useMemo } from "react";
import { api } from "../../client/api";
import {
  type DraftContent,
  type DraftStep,
  type EditDraft,
  listDraftEdits,
  MAX_DRAFT_STEPS,
} from "../../core/editing/draft";
import { toErrorInfo } from "../../core/errors";
import type { Chain } from "../../core/iteration/chain";
import type { ChainEntry } from "../../core/iteration/chain-entries";
import { defineSessionStore, getSession } from "../session/active-session";

/** What a draft edits: the page value `basePage` of a card, an Original or a layout. */
export interface DraftTarget {
  workflowId: string;
  nodeId: string;
  sourceId: string;
  basePage: string;
}

export interface DraftState {
  /** The page value with the draft's edits. */
  page: string;
  changes: NonNullable<DraftStep["changes"]>;
  /** The steps by which `page` differs from the base page. */
  edits: DraftStep[];
  editCount: number;
  /** Selectors stay valid for as long as this value is the same. */
  structureId: string;
  undoStep: DraftStep | undefined;
  redoStep: DraftStep | undefined;
}

const EMPTY_CONTENT: DraftContent = { steps: [], appliedCount: 0 };
const NO_CHANGES: DraftState["changes"] = { revert: [], apply: [] };
const MAX_CONFLICT_RETRIES = 3;

/** The drafts of the open workflow, by `getDraftId`. */
const useStoredDrafts = defineSessionStore<Record<string, EditDraft | undefined>>(() => ({}));

/** Draft operations run one at a time, because each starts from the result of the one before. */
let operationQueue: Promise<unknown> = Promise.resolve();
let queuedCount = 0;
/** Each queues the input that a control still holds back, such as text that is being typed. */
const inputFlushers = new Set<() => void>();

addEventListener("beforeunload", (event) => {
  flushPendingInput();
  if (queuedCount > 0) event.preventDefault();
});

export function getDraftId({ nodeId, sourceId }: Pick<DraftTarget, "nodeId" | "sourceId">): string {
  return `${nodeId} ${sourceId}`;
}

/** An Original is identified by its page, so that its draft stays when new node settings replace the chain. */
export function getCardTarget(
  { workflowId, nodeId }: Chain,
  { id, page }: Pick<ChainEntry, "id" | "page">,
): DraftTarget {
  return { workflowId, nodeId, sourceId: id ?? page ?? "", basePage: page ?? "" };
}

function toDraftState({ steps, appliedCount }: DraftContent, basePage: string): DraftState {
  const appliedSteps = steps.slice(0, appliedCount);
  const undoStep = appliedSteps.at(-1);
  const edits = listDraftEdits({ steps, appliedCount }, basePage);
  return {
    page: undoStep?.page ?? basePage,
    changes: undoStep?.changes ?? NO_CHANGES,
    edits,
    editCount: edits.length,
    structureId: appliedSteps.findLast(({ isStructural }) => isStructural)?.page ?? basePage,
    undoStep,
    redoStep: steps[appliedCount],
  };
}

export function getEditDraft(target: DraftTarget): DraftState {
  return toDraftState(useStoredDrafts.getState()[getDraftId(target)] ?? EMPTY_CONTENT, target.basePage);
}

export function useEditDraft(target: DraftTarget): DraftState {
  const content = useStoredDrafts((drafts) => drafts[getDraftId(target)]) ?? EMPTY_CONTENT;
  return useMemo(() => toDraftState(content, target.basePage), [content, target.basePage]);
}

/** Returns `entry` with the page value of its draft, or undefined if the draft has no edits. */
export function useEditedEntry(chain: Chain, entry: ChainEntry): ChainEntry | undefined {
  const { page, editCount } = useEditDraft(getCardTarget(chain, entry));
  return editCount > 0
    ? { ...entry, page, title: `${entry.title} with edits`, capture: null, review: null }
    : undefined;
}

/** A response can be older than one that arrived before it, so only a higher revision replaces a draft. */
function storeDrafts(workflowId: string, drafts: EditDraft[]): void {
  if (getSession().workflowId !== workflowId) return;
  for (const draft of drafts) {
    const id = getDraftId(draft);
    if (draft.revision > (useStoredDrafts.getState()[id]?.revision ?? 0)) useStoredDrafts.setState({ [id]: draft });
  }
}

export async function refreshEditDrafts(workflowId: string): Promise<void> {
  storeDrafts(workflowId, await api.listEditDrafts({ workflowId }));
}

/** Calls `flush` before each Undo, Redo, Discard and Save, until the returned function is called. */
export function registerInputFlusher(flush: () => void): () => void {
  inputFlushers.add(flush);
  return () => void inputFlushers.delete(flush);
}

function flushPendingInput(): void {
  for (const flush of inputFlushers) flush();
}

/** Returns true if the draft has edits, or may have once the queued operations have ended. */
export function hasDraftEdits(target: DraftTarget): boolean {
  flushPendingInput();
  return queuedCount > 0 || getEditDraft(target).editCount > 0;
}

function enqueueOperation<Result>(operation: () => Promise<Result>): Promise<Result> {
  queuedCount++;
  const result = operationQueue.then(operation).finally(() => queuedCount--);
  operationQueue = result.catch(() => {});
  return result;
}

async function fetchDraft(target: DraftTarget): Promise<EditDraft | undefined> {
  const drafts = await api.listEditDrafts({ workflowId: target.workflowId });
  storeDrafts(target.workflowId, drafts);
  return drafts.find((draft) => getDraftId(draft) === getDraftId(target));
}

async function writeDraft({ basePage: _, ...params }: DraftTarget, content: DraftContent, revision = 0): Promise<void> {
  const body = { steps: content.steps, appliedCount: content.appliedCount, revision };
  storeDrafts(params.workflowId, [await api.saveEditDraft({ ...params, body })]);
}

/** If another tab has changed the draft first, `update` runs again on that tab's result, so neither edit is lost. */
function updateDraft(
  target: DraftTarget,
  update: (content: DraftContent) => Promise<DraftContent> | DraftContent,
): Promise<void> {
  return enqueueOperation(async () => {
    const isOpen = getSession().workflowId === target.workflowId;
    let draft = isOpen ? useStoredDrafts.getState()[getDraftId(target)] : await fetchDraft(target);
    for (let retryCount = 0; ; retryCount++) {
      const content = draft ?? EMPTY_CONTENT;
      const nextContent = await update(content);
      if (nextContent === content) return;
      try {
        return await writeDraft(target, nextContent, draft?.revision);
      } catch (error) {
        if (toErrorInfo(error).code !== "conflict" || retryCount === MAX_CONFLICT_RETRIES) throw error;
        draft = await fetchDraft(target);
      }
    }
  });
}

/**
 * Adds the step that `createStep` returns as one Undo step. If it throws, the draft is unchanged. If the last step has
 * the same `gestureId`, that step is replaced, and `current` is the state from before it.
 */
export function addDraftStep(
  target: DraftTarget,
  createStep: (current: DraftState, latest: DraftState) => Promise<DraftStep>,
  gestureId?: string,
): Promise<void> {
  return updateDraft(target, async (content) => {
    const { steps, appliedCount } = content;
    const isSameGesture = gestureId !== undefined && steps[appliedCount - 1]?.gestureId === gestureId;
    const keptSteps = steps.slice(0, appliedCount - Number(isSameGesture));
    const current = toDraftState({ steps, appliedCount: keptSteps.length }, target.basePage);
    const latest = toDraftState(content, target.basePage);
    const step = { changes: current.undoStep?.changes, gestureId, ...(await createStep(current, latest)) };
    if (step.page === current.page && !isSameGesture) return content;
    const nextSteps = step.page === current.page ? keptSteps : [...keptSteps, step].slice(-MAX_DRAFT_STEPS);
    return { steps: nextSteps, appliedCount: nextSteps.length };
  });
}

/** Undoes (-1) or redoes (1) one step. Resolves to false if there was none. */
export async function moveDraftCursor(target: DraftTarget, offset: -1 | 1): Promise<boolean> {
  let hasMoved = false;
  flushPendingInput();
  await updateDraft(target, (content) => {
    const appliedCount = content.appliedCount + offset;
    hasMoved = appliedCount >= 0 && appliedCount <= content.steps.length;
    return hasMoved ? { steps: content.steps, appliedCount } : content;
  });
  return hasMoved;
}

/** Discarding is a step of its own, so that Undo brings the edits back, also after a reload. */
export function discardEditDraft(target: DraftTarget): Promise<void> {
  flushPendingInput();
  return addDraftStep(target, async () => ({
    page: target.basePage,
    label: "Discard",
    changes: undefined,
    isStructural: true,
  }));
}

/** Passes the newest draft to `save` and then empties it. Resolves to undefined if the draft has no edits. */
export function saveEditDraft<Result>(
  target: DraftTarget,
  save: (draft: DraftState) => Promise<Result>,
): Promise<Result | undefined> {
  flushPendingInput();
  return enqueueOperation(async () => {
    const draft = await fetchDraft(target);
    const state = toDraftState(draft ?? EMPTY_CONTENT, target.basePage);
    if (state.editCount === 0) return undefined;
    const result = await save(state);
    // The edits are saved. If this fails, as when another tab has just added one, the draft merely stays too.
    await writeDraft(target, EMPTY_CONTENT, draft?.revision).catch(() => {});
    return result;
  });
}
