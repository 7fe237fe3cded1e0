import type { PatchRequest } from "../../core/api/endpoints/editing";
import type { DraftStep } from "../../core/editing/draft";
import type { SelectedElement } from "../../core/editing/frame-messages";
import { toErrorInfo } from "../../core/errors";
import { addDraftStep, type DraftState, type DraftTarget } from "../../editor/drafts/edit-drafts";
import { createPatchStep, isStructuralRequest, keepUntilSent, PatchRefusal } from "../../editor/drafts/patch-steps";

const STALE_FRAME_MESSAGE =
  "The page was still updating, so the edit could have reached the wrong element. Make it again.";

/** An edit with the context that it was made in, which may have changed by the time that it is sent. */
export interface PendingEdit {
  target: DraftTarget;
  body: PatchRequest;
  gestureId: string;
  instruction: string;
  /** The element that was selected. Null for an edit of the theme. */
  element: SelectedElement | null;
  /** The draft's `structureId` for which the selectors are valid. The edits of one frame share this object. */
  frameStructure: { id: string };
}

/** An edit that was not stored, and is taken back on screen. */
export interface FailedEdit extends PendingEdit {
  message: string;
  /** A model may be able to make an edit that has no place in the source. Another attempt helps if the request failed. */
  remedy: "comment" | "retry" | null;
}

/** Adds `edit` to its draft. Resolves to the failure, if there is one. */
export async function sendEdit(edit: PendingEdit): Promise<FailedEdit | undefined> {
  const { target, body, gestureId, element, frameStructure } = edit;
  let structureId: string | undefined;

  async function createStep(draft: DraftState): Promise<DraftStep> {
    structureId ??= frameStructure.id;
    if (element && structureId !== draft.structureId)
      throw new PatchRefusal({ code: "invalid", message: STALE_FRAME_MESSAGE });
    if (!isStructuralRequest(body)) return createPatchStep(draft.page, body);
    // The frame already shows the new structure. If the request fails, it matches no version of the draft.
    frameStructure.id = "";
    const step = await createPatchStep(draft.page, body);
    frameStructure.id = step.page === draft.page ? draft.structureId : step.page;
    return step;
  }

  try {
    await keepUntilSent({ target, body, gestureId }, addDraftStep(target, createStep, gestureId));
    return undefined;
  } catch (error) {
    const failedEdit = { ...edit, frameStructure: { id: structureId ?? frameStructure.id } };
    if (!(error instanceof PatchRefusal))
      return { ...failedEdit, message: toErrorInfo(error).message, remedy: "retry" };
    return { ...failedEdit, message: error.message, remedy: error.refusal.code === "invalid" ? null : "comment" };
  }
}
