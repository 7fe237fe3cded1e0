import { hash } from "node:crypto";
import type { ClientComment, FeedbackFile, StoredFeedback } from "../../../src/core/iteration/client-feedback";
import { type CardSummary, getLatestComments, isCommentSent } from "../../../src/core/iteration/feedback-state";

export interface IncomingComment extends ClientComment {
  id: string;
  clientText: string;
}

/** A comment is identified by its position, because each later file of a client repeats it, perhaps with other text. */
function identifyComments({ page, comments }: FeedbackFile): IncomingComment[] {
  const countsByPosition = new Map<string, number>();
  return comments
    .filter(({ text }) => text.trim())
    .map((comment) => {
      const position = JSON.stringify([page, comment.path, comment.device, comment.x, comment.y]);
      const count = (countsByPosition.get(position) ?? 0) + 1;
      countsByPosition.set(position, count);
      return { ...comment, id: hash("sha256", position + count).slice(0, 12), clientText: comment.text };
    });
}

/**
 * Returns the comments of `file` that `records` lack or that the client has rewritten. With `targetPage`, it also returns
 * the unsent ones that are on another version. A removed comment returns only with the file that it came from.
 */
export function selectNewComments(
  file: FeedbackFile,
  targetPage: string | undefined,
  records: readonly StoredFeedback[],
  cards: readonly CardSummary[],
): IncomingComment[] {
  const latestComments = getLatestComments(records);
  return identifyComments(file).flatMap((incoming) => {
    const record = latestComments.get(incoming.id);
    if (!record) return incoming;
    const { comment, feedback } = record;
    const ageDifference = Date.parse(file.savedAt) - Date.parse(feedback.savedAt);
    if (comment.clientText !== incoming.clientText) return ageDifference >= 0 ? incoming : [];
    if (comment.removed) return ageDifference === 0 ? incoming : [];
    const isMoved = targetPage !== undefined && targetPage !== feedback.targetPage && !isCommentSent(record, cards);
    return isMoved ? { ...incoming, text: comment.text } : [];
  });
}
