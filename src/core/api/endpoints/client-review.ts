import { z } from "zod";
import { commentPatchSchema, feedbackResultSchema, ORIGINAL_ID, REVIEW_LIMITS } from "../../iteration/client-feedback";
import { pagePathSchema } from "../../iteration/pages";
import { type EndpointTable, emptyObjectSchema } from "../endpoint";

const chainParams = { chainId: z.string() };

function createVersionParameter(role: string, defaultValue: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(`${role}: a card's id, or \`${ORIGINAL_ID}\`. The default is ${defaultValue}.`);
}

export const clientReviewEndpoints = {
  getReviewFile: {
    method: "GET",
    path: "/chains/:chainId/review-file",
    summary: "Returns one HTML file in which a client compares two versions, comments and approves, with no network.",
    description: `It shows up to ${REVIEW_LIMITS.pageCount} pages, changed ones first, and names the others. No model is called.`,
    params: chainParams,
    query: {
      from: createVersionParameter("The earlier version", "the Original"),
      to: createVersionParameter("The version to review", "the chain's output"),
      path: pagePathSchema
        .optional()
        .describe("The page that the file opens on, and never omits. It defaults to the card's."),
    },
    response: { contentTypes: ["text/html"] },
  },
  addFeedback: {
    method: "POST",
    path: "/chains/:chainId/feedback",
    summary: "Adds the file that a client sent back to the chain's `feedback`, with each comment on its element.",
    description:
      "It adds only what is new, so a file can be sent twice. With `to`, the file's unsent comments move to the same elements in that version, and the approval stays with the version that the client saw. It is a 409 `conflict` if the chain never had that version. To iterate, send one page's comments as `settings.comments`, without `id`, `path`, `clientText` and `removed`.",
    params: chainParams,
    query: { to: createVersionParameter("The version that gets the comments", "the one that the client saw") },
    body: { maxBytes: REVIEW_LIMITS.feedbackBytes },
    response: feedbackResultSchema,
    changesWorkflow: true,
  },
  updateFeedback: {
    method: "PATCH",
    path: "/chains/:chainId/feedback/:feedbackId",
    summary: "Takes back what a feedback file added, or restores it.",
    params: { ...chainParams, feedbackId: z.string() },
    body: z.strictObject({ active: z.boolean() }),
    response: emptyObjectSchema,
    changesWorkflow: true,
  },
  updateClientComment: {
    method: "PATCH",
    path: "/chains/:chainId/feedback/:feedbackId/comments/:commentId",
    summary: "Rewords, removes or restores a client's comment.",
    params: { ...chainParams, feedbackId: z.string(), commentId: z.string() },
    body: commentPatchSchema,
    response: emptyObjectSchema,
    changesWorkflow: true,
  },
} as const satisfies EndpointTable;
