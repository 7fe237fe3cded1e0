import { AppError } from "../../src/core/errors";
import type { Capture } from "../../src/core/iteration/capture";
import type { JobContext } from "../jobs/types";
import type { Renderer } from "../render/types";
import type { SitePage } from "../sites/site";
import { addWorkflowFonts } from "../sites/workflow-fonts";
import { captureOutput } from "./capture-output";
import { listChanges } from "./inventory/changes";
import { type ContentGuard, MAX_LISTED_CHANGES } from "./inventory/content-guard";
import { assertLocksHold } from "./locks/keep-locks";
import type { PlaceableImage } from "./prompts/attachments";
import type { SiteView } from "./prompts/site-view";
import { applyReply } from "./reply/apply-reply";
import type { PageReply } from "./reply/parse-reply";
import { ReplyRejectedError } from "./reply/rejection";
import type { MediaServices, OutputPage, WriteRequest } from "./write-page";

interface ReplyChecks {
  request: WriteRequest;
  /** What the author of the reply was shown, and so what its edits refer to. */
  view: SiteView;
  placeableImages: readonly PlaceableImage[];
  guard: ContentGuard;
}

const MAX_QUOTED_ERRORS = 5;

/**
 * Applies the reply of a model or an agent, and renders the result. Throws `ReplyRejectedError` if the reply is invalid,
 * loses content, alters a locked element or renders blank.
 */
export async function acceptReply(
  reply: PageReply,
  { request: { input, settings, editablePaths }, view, placeableImages, guard }: ReplyChecks,
  { assets, renderer }: MediaServices,
  context: JobContext,
): Promise<Omit<OutputPage, "calls">> {
  const { page: editedPage, ...outcome } = await applyReply(reply, { view, placeableImages, editablePaths, assets });
  const fields = { ...outcome, summary: reply.summary };
  if (input && outcome.change.kind === "none") return { ...input, ...fields };
  const sourceChanges = await guard.checkSource(editedPage);
  const page = await addWorkflowFonts(editedPage, settings.fonts ?? []);
  const capture = await renderOrReject(page, renderer, context);
  if (input) await assertLocksHold(settings.locks, input.page, page, renderer, context.signal);
  const changes = [...sourceChanges, ...(await guard.checkHiddenText(capture))];
  const content_changes = changes.length > 0 ? listChanges(changes, MAX_LISTED_CHANGES) : undefined;
  return { page, capture, content_changes, ...fields };
}

async function renderOrReject(page: SitePage, renderer: Renderer, context: JobContext): Promise<Capture> {
  const capture = await captureOutput(page, renderer, context).catch((error: unknown) => {
    const isPageError = error instanceof AppError && (error.code === "limit" || error.code === "render-failed");
    throw isPageError ? new ReplyRejectedError(`The page could not be rendered. ${error.message}`) : error;
  });
  if (!capture.blank) return capture;
  const errorLogs = capture.console_logs.filter((line) => line.startsWith("[error]")).slice(0, MAX_QUOTED_ERRORS);
  throw new ReplyRejectedError(["The page renders blank.", ...errorLogs].join("\n"));
}
