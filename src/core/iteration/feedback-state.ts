// A chain's feedback records are only appended to. What a card shows is derived here, so that Undo, Redo and a replaced
// card need no update of their own.

import { isBuiltin } from "../models";
import type { Card, Chain } from "./chain";
import type { ChainEntry } from "./chain-entries";
import type { StoredComment, StoredFeedback } from "./client-feedback";
import type { ElementComment } from "./settings";

export interface CommentRecord {
  comment: StoredComment;
  feedback: StoredFeedback;
}

export type CardSummary = Pick<Card, "path" | "settings" | "artifacts" | "created_at">;

/** Returns the latest version of each comment by its id, in the order in which the comments first arrived. */
export function getLatestComments(records: readonly StoredFeedback[]): Map<string, CommentRecord> {
  return new Map(
    records.flatMap((feedback) => feedback.comments.map((comment) => [comment.id, { comment, feedback }])),
  );
}

/** Returns the latest record of each client who has seen the version `page`. */
export function listVerdicts(records: readonly StoredFeedback[], page: string | null): StoredFeedback[] {
  const verdicts = records
    .filter((feedback) => feedback.page === page)
    .sort((a, b) => Date.parse(a.savedAt) - Date.parse(b.savedAt));
  return [...new Map(verdicts.map((feedback) => [feedback.name, feedback])).values()];
}

/** The selector is not compared, because it is sent as it applies to the card, which may have moved the element. */
function hasSameTarget(a: ElementComment, b: ElementComment): boolean {
  return a.element === b.element && a.width === b.width && a.x === b.x && a.y === b.y;
}

/** Whether a model or an agent got the comment for one of `cards`. The built-in fixer reads no comments. */
export function isCommentSent({ comment, feedback }: CommentRecord, cards: readonly CardSummary[]): boolean {
  return cards.some(
    ({ path, settings, artifacts, created_at }) =>
      created_at >= feedback.addedAt &&
      path === comment.path &&
      (artifacts.agent !== undefined || !isBuiltin(settings.code_model)) &&
      settings.comments.some((sentComment) => hasSameTarget(sentComment, comment)),
  );
}

/** Returns the unsent comments of `entry`: those that were added to it, or to an ancestor before it was made. */
export function listOpenComments({ feedback, original, iterations }: Chain, entry: ChainEntry): CommentRecord[] {
  if (feedback.length === 0) return [];
  const ancestorPages = [original?.page, ...iterations.slice(0, entry.index + 1).map(({ page }) => page)];
  const appliesToEntry = ({ targetPage, addedAt }: StoredFeedback): boolean =>
    targetPage === entry.page || (ancestorPages.includes(targetPage) && addedAt <= (entry.card?.created_at ?? 0));
  return [...getLatestComments(feedback).values()].filter(
    (record) => appliesToEntry(record.feedback) && !isCommentSent(record, iterations),
  );
}
