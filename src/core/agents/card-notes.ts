import { z } from "zod";
import { locksSchema } from "../editing/locks";
import { AppError } from "../errors";
import { type ElementComment, type Settings, settingsSchema } from "../iteration/settings";

/** A comment without a `path` is on the page of its card. */
const noteCommentSchema = settingsSchema.shape.comments.element.extend({ path: z.string().nullish() });

/** The part of a card's unsent draft that an agent must know. Without `locks`, those of the card hold. */
export const cardNotesSchema = z.object({
  request: z.string().default(""),
  comments: z.array(noteCommentSchema).default([]),
  locks: locksSchema.optional(),
});
export type CardNotes = z.output<typeof cardNotesSchema>;

/** The notes that hold for a card's next step. Each comment and lock has its `path`. */
export const openNotesSchema = z.object({
  request: z.string(),
  comments: z.array(noteCommentSchema.extend({ id: z.string(), path: z.string() })),
  locks: locksSchema,
});
export type OpenNotes = z.output<typeof openNotesSchema>;

/** Returns the comments with `commentIds`, as settings of a step on the page `pagePath`. */
export function selectComments(
  { comments }: OpenNotes,
  commentIds: readonly string[],
  pagePath: string,
): ElementComment[] {
  return commentIds.map((commentId) => {
    const match = comments.find(({ id }) => id === commentId);
    if (!match) {
      const ids = comments.map(({ id }) => id).join(", ") || "none";
      throw new AppError("invalid", `Invalid "commentIds": the card has no comment "${commentId}". It has: ${ids}.`);
    }
    const { id: _id, path, ...comment } = match;
    if (path === pagePath) return comment;
    throw new AppError("invalid", `Comment "${commentId}" is on ${path}. Carry it out in a step with that "path".`);
  });
}

/** Returns the request and the comments that an agent's card with `settings` did not carry out. */
export function selectOpenNotes<Comment extends ElementComment>(
  { request = "", comments = [] }: { request?: string; comments?: Comment[] },
  settings: Settings,
): { request: string; comments: Comment[] } {
  return {
    request: settings.request.includes(request.trim()) ? "" : request,
    comments: comments.filter(
      ({ element, text }) => !settings.comments.some((other) => other.element === element && other.text === text),
    ),
  };
}
