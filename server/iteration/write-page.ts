import type { ContentApproval } from "../../src/core/agents/agent-edit";
import { AppError } from "../../src/core/errors";
import type { Capture } from "../../src/core/iteration/capture";
import type { Artifacts, CallRecord } from "../../src/core/iteration/record";
import type { Settings } from "../../src/core/iteration/settings";
import { parseSlug } from "../../src/core/models";
import { isTextPath } from "../../src/core/site-paths";
import type { ImageService } from "../images/images";
import type { TaskContext } from "../jobs/types";
import type { Renderer } from "../render/types";
import type { SitePage } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";
import { acceptReply } from "./accept-reply";
import type { AuditService } from "./audits/audit-service";
import { type CodeReply, CodeSession } from "./code-session";
import { ContentGuard } from "./inventory/content-guard";
import type { CarryOver } from "./prompts/carry-over";
import type { EarlierStep } from "./prompts/history";
import type { SiteView } from "./prompts/site-view";
import type { ReplyFormat } from "./prompts/system-prompts";
import { parseReply } from "./reply/parse-reply";
import { ReplyRejectedError } from "./reply/rejection";

export interface MediaServices {
  assets: AssetStore;
  images: ImageService;
  renderer: Renderer;
  audits: AuditService;
}

export interface CapturedPage {
  page: SitePage;
  capture: Capture;
}

export interface OutputPage
  extends CapturedPage,
    Pick<Artifacts, "change" | "summary" | "warnings" | "calls" | "content_changes" | "text_only"> {}

export interface WriteRequest {
  /** Null to write a first page from the goal. */
  input: CapturedPage | null;
  critique: string;
  settings: Settings;
  /** The card's ancestors, root first. */
  earlierSteps?: readonly EarlierStep[];
  carryOver?: CarryOver;
  /** If set, a reply may change only these files, and may create none. */
  editablePaths?: readonly string[];
  /** Set for an agent's edit: its own answer to the check of changed content, in place of the code model's. */
  approvals?: readonly ContentApproval[];
}

const MAX_ATTEMPTS = 3;
/** Up to this length in characters, the model writes the full document as fast as it would write edits. */
const MAX_SMALL_PAGE_LENGTH = 2_500;

/** A document cannot change a stylesheet outside it, so it is never requested for a page that has one. */
function selectFormat({ page, html, stylesheets }: SiteView, isLastAttempt: boolean): ReplyFormat {
  const hasOtherCode = page?.site.publicPaths.some((path) => path !== page.path && isTextPath(path));
  if (stylesheets.length > 0 || (hasOtherCode && !isLastAttempt)) return "files";
  return html.length > MAX_SMALL_PAGE_LENGTH && !isLastAttempt ? "edits" : "document";
}

/** Adds the page's copies of locked elements, for the prompt. With `carryOver`, a copy may still have to be updated. */
async function withSharedLocks(request: WriteRequest): Promise<WriteRequest> {
  const { input, settings, carryOver } = request;
  if (!input || !settings.locks || carryOver) return request;
  const { addSharedLocks } = await import("./locks/shared-locks");
  return { ...request, settings: { ...settings, locks: await addSharedLocks(settings.locks, input.page) } };
}

/**
 * Has the code model write the next page, then validates and renders it. A reply that is invalid, loses content, alters
 * a locked element or renders blank is requested again with the reason, up to `MAX_ATTEMPTS` times in all. The model's one request for more
 * files is not an attempt.
 */
export async function writePage(
  ownRequest: WriteRequest,
  media: MediaServices,
  task: TaskContext,
): Promise<OutputPage> {
  const request = await withSharedLocks(ownRequest);
  const session = await CodeSession.create(request, media, task);
  const { calls, placeableImages } = session;
  const guard = new ContentGuard(request, media.renderer, task, (call) => calls.push(call));

  let rejectedCall: CallRecord | undefined;
  let replayedReply: CodeReply | undefined = await session.replayReleasedReply();
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; ) {
    const format = selectFormat(session.view, attempt === MAX_ATTEMPTS);
    const { reply, call, view } = replayedReply ?? (await session.requestCode(format, rejectedCall));
    replayedReply = undefined;
    try {
      const parsedReply = parseReply(reply.text, reply.finish);
      if (!("fileRequests" in parsedReply)) {
        const output = await acceptReply(parsedReply, { request, view, placeableImages, guard }, media, task);
        const warnings = [...output.warnings, ...session.warnings];
        return { ...output, warnings, calls, text_only: session.isTextOnly || undefined };
      }
      if (view.requestOutcomes)
        throw new ReplyRejectedError("The reply asks for files again, which it can do only once.");
      await view.showFiles(parsedReply.fileRequests);
    } catch (error) {
      if (!(error instanceof ReplyRejectedError)) throw error;
      call.rejected = error.message;
      rejectedCall = call;
      attempt++;
    }
  }
  const message = `${parseSlug(request.settings.code_model).model} gave no usable page in ${MAX_ATTEMPTS} attempts. ${rejectedCall?.rejected} Try again, ask for less at once, or choose another code model.`;
  throw new AppError("bad-reply", message, { calls });
}
