import { useState } from "react";
import { api } from "../../../../client/api";
import { type Change, describeOmission, type OfferedChange } from "../../../../core/editing/changes";
import { toErrorInfo } from "../../../../core/errors";
import { truncateText } from "../../../../core/format";
import { addDraftStep, type DraftState, getCardTarget, useEditDraft } from "../../../../editor/drafts/edit-drafts";
import type { ChainEntryProps } from "../../next-step";

type SelectableChange = Change & Pick<OfferedChange, "conflictingParts">;

const MAX_LABEL_LENGTH = 500;

export interface ChangeToggle {
  /** Whether the draft has the change, or will have it once the server has answered. */
  isIncluded: boolean;
  /** Why the last attempt to toggle it failed. */
  error?: string;
  onToggle(isIncluded: boolean): void;
}

export interface ChangeSelectionState {
  draft: DraftState;
  /** `iterationId` is the card that made `change`. The change is added without its `conflictingParts`. */
  getToggle(iterationId: string, change: SelectableChange): ChangeToggle;
}

/** Takes changes out of the entry's draft and adds them to it, each as one Undo step. */
export function useChangeSelection({ chain, entry }: ChainEntryProps): ChangeSelectionState {
  const target = getCardTarget(chain, entry);
  const draft = useEditDraft(target);
  const [pendingStates, setPendingStates] = useState<Record<string, { isIncluded: boolean } | undefined>>({});
  const [failure, setFailure] = useState<{ key: string; page: string; message: string }>();

  function updateDraft(iterationId: string, change: SelectableChange, isIncluded: boolean): Promise<void> {
    const { id: changeId, summary, conflictingParts } = change;
    const isOwn = iterationId === entry.id;
    return addDraftStep(target, async ({ page, changes: from }) => {
      const revert = from.revert.filter((id) => !isOwn || id !== changeId);
      const apply = from.apply.filter((item) => item.iterationId !== iterationId || item.changeId !== changeId);
      if (isOwn && !isIncluded) revert.push(changeId);
      if (!isOwn && isIncluded) apply.push({ iterationId, changeId, without: conflictingParts?.map(({ id }) => id) });
      const body = { page, from, to: { revert, apply } };
      const { asset } = await (entry.id === null
        ? api.previewOriginalChanges({ chainId: chain.id, body })
        : api.previewCardChanges({ iterationId: entry.id, body }));
      const verb = isIncluded ? (isOwn ? "Restored" : "Added") : "Took back";
      const omission = describeOmission((isIncluded && conflictingParts?.map((part) => part.summary)) || []);
      const label = truncateText(`${verb}: ${summary}${omission}.`, MAX_LABEL_LENGTH);
      return { page: asset, changes: body.to, label, isStructural: true };
    });
  }

  function getToggle(iterationId: string, change: SelectableChange): ChangeToggle {
    const key = `${iterationId} ${change.id}`;
    const { revert, apply } = draft.changes;
    const isInDraft =
      iterationId === entry.id
        ? !revert.includes(change.id)
        : apply.some((item) => item.iterationId === iterationId && item.changeId === change.id);
    return {
      isIncluded: pendingStates[key]?.isIncluded ?? isInDraft,
      error: failure?.key === key && failure.page === draft.page ? failure.message : undefined,
      onToggle(isIncluded): void {
        const pendingState = { isIncluded };
        setPendingStates((states) => ({ ...states, [key]: pendingState }));
        setFailure(undefined);
        updateDraft(iterationId, change, isIncluded)
          .catch((error: unknown) => setFailure({ key, page: draft.page, message: toErrorInfo(error).message }))
          .finally(() =>
            setPendingStates((states) => (states[key] === pendingState ? { ...states, [key]: undefined } : states)),
          );
      },
    };
  }

  return { draft, getToggle };
}
