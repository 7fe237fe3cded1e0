import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { api } from "../../client/api";
import type { Suggestion } from "../../core/assistant";
import { AppError, type ErrorInfo, toErrorInfo } from "../../core/errors";
import type { Spend } from "../../core/models";
import { applyChange, type Change, type ChangeResult } from "../../core/workflow/change";
import { getBrandKit } from "../../editor/brand/brand-kits";
import { commitEdit, useDocument } from "../../editor/document/document";
import { isNodeIdReserved, renameNodes } from "../../editor/document/ids";
import { createLastEditUndo } from "../../editor/history/undo-history";
import { type Difference, listDifferences } from "../../editor/history/workflow-diff";
import { getSession } from "../../editor/session/active-session";
import { revealNodes, showPanel, useView } from "../../editor/session/view";
import { nodeRegistry } from "../../nodes";
import { showToast } from "../../ui/toast";
import { type Baseline, selectBaseline, splitChange } from "./split-change";

/** One request and its outcome. It is stored as JSON in `sessionStorage`, so the field names must not change. */
export interface Turn {
  id: number;
  workflowId: string;
  request: string;
  /** Aborts the request. It is defined only while the request is pending. */
  stopRequest?(): void;
  suggestion?: Suggestion;
  baseline?: Baseline;
  /** The part of the change that was not applied because it would replace edits made since the request. */
  conflict?: { change: Change; currentValues: Difference[]; proposedValues: Difference[] };
  failure?: ErrorInfo & { spend?: Spend };
  /** The inputs that the user still has to provide. It is defined once the change is applied. */
  toBring?: string[];
}

const RELOAD_ERROR: ErrorInfo = { code: "cancelled", message: "The page was reloaded before the model replied." };

/** The conversation is in `sessionStorage`, so that it survives closing the panel and reloading the tab. */
export const useConversation = create(
  persist(() => ({ turns: [] as Turn[], draft: "", model: "" }), {
    name: "burnish.ask",
    storage: createJSONStorage(() => sessionStorage),
    partialize: (state) => ({
      ...state,
      turns: state.turns.map(({ stopRequest, ...turn }) => (stopRequest ? { ...turn, failure: RELOAD_ERROR } : turn)),
    }),
  }),
);

function updateTurn(id: number, changes: Partial<Turn>): void {
  useConversation.setState(({ turns }) => ({
    turns: turns.map((turn) => (turn.id === id ? { ...turn, ...changes } : turn)),
  }));
}

export async function sendAssistantRequest(request: string): Promise<void> {
  const { id: workflowId, workflow, inheritedBlocks } = useDocument.getState();
  const { turns, model } = useConversation.getState();
  const earlierTurns = turns.flatMap(({ suggestion, ...turn }) =>
    suggestion && turn.workflowId === workflowId ? { request: turn.request, reply: suggestion.reply } : [],
  );
  const id = turns.length;
  const abortController = new AbortController();
  useConversation.setState({
    turns: [...turns, { id, workflowId, request, stopRequest: () => abortController.abort() }],
  });
  try {
    const { selectedNodeIds } = useView.getState();
    const suggestion = await api.askAssistant(
      {
        body: {
          request,
          model,
          earlier: earlierTurns,
          selected: selectedNodeIds,
          workflow: { ...workflow, inherited: inheritedBlocks, brandKit: getBrandKit() },
        },
      },
      { signal: abortController.signal },
    );
    const baseline = selectBaseline(workflow, suggestion.change);
    updateTurn(id, { stopRequest: undefined, suggestion, baseline });
    // If another workflow is open by now, the turn shows an Apply button instead.
    if (useDocument.getState().id === workflowId) applySuggestion(id, suggestion.change, baseline);
  } catch (error) {
    const spend = error instanceof AppError ? (error.details.spend as Spend | undefined) : undefined;
    updateTurn(id, { stopRequest: undefined, failure: { ...toErrorInfo(error), spend } });
  }
}

function previewChange(change: Change): ChangeResult {
  const { workflow, inheritedBlocks } = useDocument.getState();
  return applyChange({ ...workflow, inherited: inheritedBlocks }, change, nodeRegistry);
}

/** Applies `change` to the current workflow, overwriting the values that it sets. Returns false if it is invalid there. */
export function commitChange(id: number, change: Change): boolean {
  const { workflow: before } = useDocument.getState();
  const { workflow, errors, missingFiles } = previewChange(change);
  if (errors.length > 0) {
    const message = `The workflow has changed since you asked, and this no longer fits. ${errors[0]}`;
    updateTurn(id, { failure: { code: "conflict", message } });
    return false;
  }
  updateTurn(id, { toBring: missingFiles, failure: undefined, conflict: undefined });
  const addedNodeIds = change.addNodes.map((node) => node.id);
  const after = renameNodes(workflow, addedNodeIds.filter(isNodeIdReserved), []);
  if (!commitEdit(after)) return true;
  if (listDifferences(before, after).length > 0) getSession().autosave.queueVersion("ask", before);
  showToast("Ask changed the workflow. Nothing has run yet.", { label: "Undo", onClick: createLastEditUndo() });
  const changedNodes = after.nodes.filter((node) => !before.nodes.includes(node));
  if (changedNodes.length > 0) revealNodes(changedNodes.map((node) => node.id));
  return true;
}

/** Applies `change`, except for values edited since `baseline`. Those are stored in `conflict` for the user to resolve. */
export function applySuggestion(id: number, change: Change, baseline: Baseline): void {
  const { workflow: current } = useDocument.getState();
  const { applicable, conflicting } = splitChange(change, baseline, current);
  const overwrittenWorkflow = previewChange(conflicting).workflow;
  const retainedEdits = listDifferences(current, overwrittenWorkflow);
  if (retainedEdits.length === 0) return void commitChange(id, change);
  // The rest of the change can depend on the conflicting part, such as a wire into a port that a removal frees.
  const isPartlyApplied = previewChange(applicable).errors.length === 0 && commitChange(id, applicable);
  const proposedEdits = listDifferences(overwrittenWorkflow, current).filter(({ text }) => text);
  updateTurn(id, {
    conflict: {
      change: isPartlyApplied ? conflicting : change,
      currentValues: retainedEdits,
      proposedValues: proposedEdits,
    },
  });
  if (useView.getState().panel === "ask") return;
  showToast("You edited something that Ask would have replaced. Your edit was kept.", {
    label: "Show",
    onClick: () => showPanel("ask"),
  });
}
