import type { clientReviewEndpoints } from "../../../src/core/api/endpoints/client-review";
import type { ClientReviewService } from "../../iteration/client-review/client-review-service";
import { createAttachmentHeaders, toFileResponse } from "../response";
import type { Handlers } from "../router";

export function createClientReviewHandlers(reviews: ClientReviewService): Handlers<typeof clientReviewEndpoints> {
  return {
    getReviewFile: async ({ chainId, ...query }, context) =>
      toFileResponse(context, await reviews.createReviewFile(chainId, query, context.req.raw.signal), "html", {
        "Cache-Control": "no-store",
        ...createAttachmentHeaders("review.html"),
      }),
    addFeedback: ({ chainId, to, body }, context) => reviews.addFeedback(chainId, to, body, context.req.raw.signal),
    updateFeedback: ({ chainId, feedbackId, body }) => {
      reviews.setFeedbackActive(chainId, feedbackId, body.active);
      return {};
    },
    updateClientComment: ({ chainId, feedbackId, commentId, body }) => {
      reviews.updateComment(chainId, feedbackId, commentId, body);
      return {};
    },
  };
}
