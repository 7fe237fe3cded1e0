import { z } from "zod";
import { decodePlainText } from "../file-format";
import { assetIdSchema } from "../values";
import { pagePathSchema } from "./pages";
import { settingsSchema } from "./settings";

export const FEEDBACK_FORMAT = "burnish-feedback";

/** Stands for a chain's Original where the id of a card is expected. */
export const ORIGINAL_ID = "original";

export const REVIEW_LIMITS = {
  pageCount: 12,
  /** With Base64 applied twice, this still fits in an email of 25 MB. */
  imageBytes: 12 * 1024 * 1024,
  pageHeight: 16_000,
  commentCount: 200,
  commentLength: 2_000,
  nameLength: 80,
  feedbackBytes: 2 * 1024 * 1024,
};

const clientCommentSchema = z.object({
  path: pagePathSchema,
  device: z.enum(["desktop", "phone"]),
  /** The position in the screenshot, at the device's width in CSS pixels. */
  x: z.number().min(0).max(REVIEW_LIMITS.pageHeight),
  y: z.number().min(0).max(REVIEW_LIMITS.pageHeight),
  text: z.string().max(REVIEW_LIMITS.commentLength),
});
export type ClientComment = z.output<typeof clientCommentSchema>;

/** The file that a client sends back. */
export const feedbackFileSchema = z.object({
  format: z.literal(FEEDBACK_FORMAT),
  version: z.literal(1),
  chainId: z.string(),
  /** The asset of the version that the client saw. */
  page: assetIdSchema,
  name: z.string().max(REVIEW_LIMITS.nameLength),
  approved: z.boolean(),
  savedAt: z.iso.datetime({ offset: true }),
  comments: z.array(clientCommentSchema).max(REVIEW_LIMITS.commentCount),
});
export type FeedbackFile = z.output<typeof feedbackFileSchema>;

const storedCommentSchema = settingsSchema.shape.comments.element.extend({
  id: z.string().describe("The same in each record that has a version of this comment. The latest one applies."),
  path: z.string(),
  clientText: z.string().describe("What the client wrote. `text` is what a model gets, and can be reworded."),
  removed: z.boolean(),
});
export type StoredComment = z.output<typeof storedCommentSchema>;

export const commentPatchSchema = storedCommentSchema.pick({ text: true, removed: true }).partial().strict();
export type CommentPatch = z.output<typeof commentPatchSchema>;

/** What one feedback file added to a chain. Versions are named by their assets, which a duplicate of the chain shares. */
export const feedbackContentSchema = feedbackFileSchema
  .pick({ page: true, name: true, approved: true, savedAt: true })
  .extend({
    targetPage: assetIdSchema.describe("The version that has the comments. `page` is the one that the client saw."),
    addedAt: z.number(),
    comments: z.array(storedCommentSchema),
  });
export type FeedbackContent = z.output<typeof feedbackContentSchema>;

export const storedFeedbackSchema = feedbackContentSchema.extend({ id: z.string() });
export type StoredFeedback = z.output<typeof storedFeedbackSchema>;

export const feedbackResultSchema = z.object({
  page: assetIdSchema.describe("The version that the client saw."),
  feedback: storedFeedbackSchema.nullable().describe("The new record, or null if the file added nothing."),
  unmatchedCount: z.number().describe("The added comments whose element or page the version `to` does not have."),
});
export type FeedbackResult = z.output<typeof feedbackResultSchema>;

/** Also true for a damaged feedback file, so that its own parser reports the error. */
export function isFeedbackFile(bytes: Uint8Array): boolean {
  return (
    bytes.length <= REVIEW_LIMITS.feedbackBytes &&
    new RegExp(`^\\s*\\{.*"format"\\s*:\\s*"${FEEDBACK_FORMAT}"`, "s").test(decodePlainText(bytes).text)
  );
}
