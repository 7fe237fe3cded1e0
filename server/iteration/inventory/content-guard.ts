import type { Capture } from "../../../src/core/iteration/capture";
import type { CallRecord } from "../../../src/core/iteration/record";
import type { Settings } from "../../../src/core/iteration/settings";
import type { TaskContext } from "../../jobs/types";
import type { Renderer } from "../../render/types";
import type { SitePage } from "../../sites/site";
import { ReplyRejectedError } from "../reply/rejection";
import type { WriteRequest } from "../write-page";
import { ChangeApprover, getChangeId } from "./approval";
import { type ContentChange, listChanges } from "./changes";
import { findHiddenContent } from "./hidden-content";
import { buildInventory } from "./inventory";
import { findSiteChanges } from "./site-changes";

export const MAX_LISTED_CHANGES = 30;

/** A look that is carried to another page includes what the chain's earlier requests asked for. */
function getApprovalSettings({ settings, carryOver, earlierSteps = [] }: WriteRequest): Settings {
  if (!carryOver) return settings;
  const allSettings = [...earlierSteps.map((step) => step.settings), settings];
  const request = allSettings
    .map((other) => other.request)
    .filter(Boolean)
    .join("\n");
  return { ...settings, request, comments: allSettings.flatMap(({ comments }) => comments) };
}

/** Compares each reply of a step with its input. Its checks throw `ReplyRejectedError` for an unrequested change. */
export class ContentGuard {
  readonly #approver: ChangeApprover;

  constructor(
    private readonly request: WriteRequest,
    private readonly renderer: Renderer,
    private readonly task: TaskContext,
    onCall: (call: CallRecord) => void,
  ) {
    this.#approver = new ChangeApprover(getApprovalSettings(request), task, onCall, request.approvals);
  }

  async checkSource(output: SitePage): Promise<ContentChange[]> {
    const { input } = this.request;
    return input ? this.#requireApproval(await findSiteChanges(input.page.site, output.site, output.path)) : [];
  }

  async checkHiddenText({ hiddenTexts = [] }: Capture): Promise<ContentChange[]> {
    const { input } = this.request;
    if (!input || hiddenTexts.length === 0) return [];
    const inputHiddenTexts =
      input.capture.hiddenTexts ?? (await this.renderer.capture(input.page, this.task.signal)).hiddenTexts;
    const newlyHiddenTexts = hiddenTexts.filter((text) => !inputHiddenTexts?.includes(text));
    if (newlyHiddenTexts.length === 0) return [];
    return this.#requireApproval(findHiddenContent(await buildInventory(input.page.html), newlyHiddenTexts));
  }

  async #requireApproval(changes: ContentChange[]): Promise<ContentChange[]> {
    const unrequestedChanges = await this.#approver.findUnrequested(changes);
    if (unrequestedChanges.length === 0) return changes;
    const listedChanges = this.request.approvals
      ? unrequestedChanges.map((change) => ({
          ...change,
          description: `[${getChangeId(change)}] ${change.description}`,
        }))
      : unrequestedChanges;
    const lines = listChanges(listedChanges, MAX_LISTED_CHANGES).map((line) => `- ${line}`);
    throw new ReplyRejectedError(
      `The reply removes or changes content that must stay as it is, since that was not asked for:\n${lines.join("\n")}`,
    );
  }
}
