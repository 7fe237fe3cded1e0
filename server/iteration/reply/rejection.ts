/**
 * Thrown when a reply cannot be applied to the page. `message` is sent to the model on a retry and shown to the
 * designer.
 */
export class ReplyRejectedError extends Error {}
