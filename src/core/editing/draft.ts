import { z } from "zod";
import { assetIdSchema } from "../values";
import { addedChangeSchema } from "./changes";

export const MAX_DRAFT_STEPS = 500;

const changeSelectionSchema = z.strictObject({
  revert: z.array(z.string()),
  apply: z.array(addedChangeSchema),
});

/** One undoable step of a draft. It holds the resulting page value, so Undo and Redo need no patch. */
const draftStepSchema = z.strictObject({
  page: assetIdSchema,
  label: z.string().max(500),
  /** The changes of cards that `page` takes back or adds. */
  changes: changeSelectionSchema.optional(),
  /** The step may have added, moved or removed elements, so earlier selectors may match other elements. */
  isStructural: z.boolean().optional(),
  /** Consecutive edits with the same id, such as those of one drag, are one step. */
  gestureId: z.string().max(100).optional(),
});
export type DraftStep = z.output<typeof draftStepSchema>;

export const draftContentSchema = z.strictObject({
  steps: z.array(draftStepSchema).max(MAX_DRAFT_STEPS),
  /** The number of `steps` that are in effect. Redo applies the next one. */
  appliedCount: z.int().nonnegative(),
});
export type DraftContent = z.output<typeof draftContentSchema>;

/** The unsaved direct edits to a card, an Original or a layout. */
export const editDraftSchema = draftContentSchema.extend({
  nodeId: z.string(),
  /** The id of the card, or the asset id of the Original or the layout. */
  sourceId: z.string(),
  revision: z.int().nonnegative(),
});
export type EditDraft = z.output<typeof editDraftSchema>;

/** The unsaved edits of a card, as the API reports them. Its `page` and every step from it lack them. */
export const draftSummarySchema = z.object({
  /** Null for the Original. */
  cardId: z.string().nullable(),
  /** The page value with the edits. An edit request with this `page` saves them as a card. */
  page: z.string(),
  edits: z.array(z.string()),
});
export type DraftSummary = z.output<typeof draftSummarySchema>;

/** Returns the steps by which a draft differs from `basePage`. */
export function listDraftEdits({ steps, appliedCount }: DraftContent, basePage: string): DraftStep[] {
  const appliedSteps = steps.slice(0, appliedCount);
  return appliedSteps.slice(appliedSteps.findLastIndex(({ page }) => page === basePage) + 1);
}
