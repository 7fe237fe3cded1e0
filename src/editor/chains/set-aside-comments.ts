import type { Card, Chain } from "../../core/iteration/chain";
import { getLastEntry } from "../../core/iteration/chain-entries";
import { getLatestComments, isCommentSent } from "../../core/iteration/feedback-state";
import { type DraftComment, editDraft, getDraft, listUnsentComments } from "./card-drafts";

/** The selector is not compared, because it depends on the version of the page. */
function isSameComment(first: DraftComment, second: DraftComment): boolean {
  return first.text === second.text && first.element === second.element && first.path === second.path;
}

function listClientComments(chain: Chain, inactiveCards: readonly Card[]): DraftComment[] {
  const activePages = [chain.original, ...chain.iterations].map((version) => version?.page);
  return [...getLatestComments(chain.feedback).values()].flatMap((record) => {
    const { id: _id, clientText: _clientText, removed, ...comment } = record.comment;
    const page = record.feedback.targetPage;
    const isSetAside = !activePages.includes(page) && inactiveCards.some((card) => card.page === page);
    const isOpen = !removed && !isCommentSent(record, [...chain.iterations, ...inactiveCards]);
    return isSetAside && isOpen ? { ...comment, page } : [];
  });
}

/** Returns the unsent comments, the designer's and the clients', that are only on the inactive ones of `cards`. */
export function listSetAsideComments(chain: Chain, cards: readonly Card[]): DraftComment[] {
  const activeIds = [null, ...chain.iterations.map(({ id }) => id)];
  const inactiveCards = cards.filter(({ id }) => !activeIds.includes(id));
  const ownComments = [...chain.iterations, ...inactiveCards].reduce(
    (comments, card) => listUnsentComments({ comments }, card),
    inactiveCards.flatMap(({ id }) => getDraft(chain, id).comments ?? []),
  );
  const activeComments = activeIds.flatMap((id) => getDraft(chain, id).comments ?? []);
  return [...listClientComments(chain, inactiveCards), ...ownComments].filter(
    (comment, index, comments) =>
      ![...activeComments, ...comments.slice(0, index)].some((other) => isSameComment(comment, other)),
  );
}

/** Moves the comments of `listSetAsideComments` to the last card, so that removing one there is final. */
export function moveSetAsideComments(chain: Chain, cards: readonly Card[]): void {
  const { id } = getLastEntry(chain);
  const movedComments = listSetAsideComments(chain, cards);
  for (const card of cards) {
    const { comments = [] } = getDraft(chain, card.id);
    const otherComments = comments.filter((comment) => !movedComments.some((moved) => isSameComment(comment, moved)));
    if (otherComments.length < comments.length) editDraft(chain, card.id, { comments: otherComments });
  }
  editDraft(chain, id, { comments: [...(getDraft(chain, id).comments ?? []), ...movedComments] });
}
