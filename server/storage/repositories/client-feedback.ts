import { AppError } from "../../../src/core/errors";
import {
  type CommentPatch,
  type FeedbackContent,
  feedbackContentSchema,
  type StoredFeedback,
} from "../../../src/core/iteration/client-feedback";
import type { Database } from "../database";
import { createId } from "../ids";
import { parseJsonColumn } from "../json-column";

interface FeedbackRow {
  id: string;
  content: string;
}

function parseContent({ id, content }: FeedbackRow): FeedbackContent {
  return parseJsonColumn(feedbackContentSchema, content, "client_feedback.content", id);
}

export class ClientFeedbackStore {
  constructor(private readonly db: Database) {}

  /** Returns the chain's active records, oldest first. */
  listActive(chainId: string): StoredFeedback[] {
    return this.db
      .all<FeedbackRow>("SELECT * FROM client_feedback WHERE chain_id = ? AND active ORDER BY rowid", chainId)
      .map((row) => ({ id: row.id, ...parseContent(row) }));
  }

  add(chainId: string, content: FeedbackContent): StoredFeedback {
    const id = createId();
    this.db.run("INSERT INTO client_feedback VALUES (?, ?, 1, ?)", id, chainId, JSON.stringify(content));
    return { id, ...content };
  }

  setActive(chainId: string, id: string, isActive: boolean): void {
    this.db.run("UPDATE client_feedback SET active = ? WHERE id = ?", Number(isActive), this.#getRow(chainId, id).id);
  }

  updateComment(chainId: string, id: string, commentId: string, patch: CommentPatch): void {
    const content = parseContent(this.#getRow(chainId, id));
    const comment = content.comments.find((candidate) => candidate.id === commentId);
    if (!comment) throw new AppError("not-found", `There is no comment “${commentId}” in feedback “${id}”.`);
    Object.assign(comment, patch);
    this.db.run("UPDATE client_feedback SET content = ? WHERE id = ?", JSON.stringify(content), id);
  }

  #getRow(chainId: string, id: string): FeedbackRow {
    const row = this.db.get<FeedbackRow>("SELECT * FROM client_feedback WHERE chain_id = ? AND id = ?", chainId, id);
    if (!row) throw new AppError("not-found", `There is no feedback “${id}” in chain “${chainId}”.`);
    return row;
  }
}
