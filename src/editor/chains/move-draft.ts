import { api } from "../../client/api";
import { summarizeEdits } from "../../core/editing/patch";
import { truncateText } from "../../core/format";
import type { Chain } from "../../core/iteration/chain";
import { type ChainEntry, getLastEntry } from "../../core/iteration/chain-entries";
import { isDeepEqual } from "../document/structural-sharing";
import { addDraftStep, discardEditDraft, getCardTarget, getEditDraft, hasDraftEdits } from "../drafts/edit-drafts";
import { selectCard } from "../session/view";
import { type DraftComment, type DraftEdits, editDraft, getDraft, listUnsentComments } from "./card-drafts";

/** Returns the comments in `draft`, which is that of `entry`, that no later card has sent or has a copy of. */
export function listCommentsToMove(chain: Chain, entry: ChainEntry, draft: DraftEdits): DraftComment[] {
  return chain.iterations.slice(entry.index + 1).reduce((comments, card) => {
    const copies = getDraft(chain, card.id).comments ?? [];
    return listUnsentComments({ comments }, card).filter(
      (comment) => !copies.some((copy) => isDeepEqual(copy, comment)),
    );
  }, draft.comments ?? []);
}

async function moveEdits(chain: Chain, entry: ChainEntry, lastEntry: ChainEntry): Promise<void> {
  const source = getCardTarget(chain, entry);
  if (!hasDraftEdits(source)) return;
  await addDraftStep(getCardTarget(chain, lastEntry), async ({ page }) => {
    // It is read here, after the edits that were still queued.
    const { page: edited, edits } = getEditDraft(source);
    const { asset } = await api.mergePage({ assetId: page, body: { base: source.basePage, edited } });
    const label = truncateText(summarizeEdits(edits.map((edit) => edit.label)), 400);
    return { page: asset, label, isStructural: true };
  });
  await discardEditDraft(source);
}

/**
 * Moves the unsaved edits and the unsent comments of `entry` to the last card, and selects it. They are left behind
 * when a designer goes on working while the next card is being made. If the edits conflict, nothing moves.
 */
export async function moveDraftToLastCard(chain: Chain, entry: ChainEntry): Promise<void> {
  const lastEntry = getLastEntry(chain);
  await moveEdits(chain, entry, lastEntry);
  const comments = listCommentsToMove(chain, entry, getDraft(chain, entry.id));
  if (comments.length > 0) {
    editDraft(chain, lastEntry.id, { comments: [...(getDraft(chain, lastEntry.id).comments ?? []), ...comments] });
    editDraft(chain, entry.id, { comments: [] });
  }
  selectCard({ chainId: chain.id, id: lastEntry.id });
}
