import type { AgentEdit } from "../../../src/core/agents/agent-edit";
import { selectComments } from "../../../src/core/agents/card-notes";
import { AppError } from "../../../src/core/errors";
import type { Settings } from "../../../src/core/iteration/settings";
import type { JobManager } from "../../jobs/job-manager";
import type { TaskContext } from "../../jobs/types";
import { loadPage } from "../../sites/site";
import { acceptReply } from "../accept-reply";
import { toArtifacts } from "../artifacts";
import type { ChainJobs } from "../chains/chain-jobs";
import { hasPage, type PageSource, type SourceLoader } from "../chains/iteration-source";
import type { NodeSynchronizer } from "../chains/node-synchronizer";
import type { SettingsResolver } from "../chains/settings-resolver";
import type { TakeRecorder } from "../chains/take-recorder";
import { ContentGuard } from "../inventory/content-guard";
import { SiteView } from "../prompts/site-view";
import { ReplyRejectedError } from "../reply/rejection";
import type { CaptureProvider } from "../review/capture-provider";
import type { TransitionResult } from "../transition";
import type { MediaServices } from "../write-page";
import { assertNoPrivateUrlAdded, toPageReply } from "./agent-reply";
import { createAgentTokens } from "./agent-tokens";
import type { CardNoteService } from "./card-notes";

/** Makes a card from an agent's edits, in place of the code model's reply. */
export class AgentEditor {
  constructor(
    private readonly jobs: JobManager,
    private readonly chainJobs: ChainJobs,
    private readonly sources: SourceLoader,
    private readonly synchronizer: NodeSynchronizer,
    private readonly settingsResolver: SettingsResolver,
    private readonly notes: CardNoteService,
    private readonly captures: CaptureProvider,
    private readonly recorder: TakeRecorder,
    private readonly media: MediaServices,
  ) {}

  /** Returns the id of the new card. The checks run outside the chain's job, so a rejection stores no failure. */
  async submitEdit(chainId: string, cardId: string | undefined, edit: AgentEdit, signal: AbortSignal): Promise<string> {
    const notes = await this.notes.getNotes(chainId, cardId);
    this.chainJobs.assertIdle(chainId);
    const ref = cardId === undefined ? { chain: await this.synchronizer.synchronizeChain(chainId) } : { card: cardId };
    const source = await this.sources.loadAtPath(ref, edit.path);
    if (!hasPage(source)) throw new AppError("invalid", `Chain "${chainId}" starts from a goal, and has no page yet.`);
    const settings = {
      ...this.settingsResolver.resolveManualEdit(source, { locks: notes.locks }),
      request: edit.request,
      comments: selectComments(notes, edit.commentIds, source.path),
    };

    const getLastCardId = (): string | null => this.sources.loadLatest(source.chain.id).cardId;
    const lastCardId = getLastCardId();

    signal.throwIfAborted();
    const checkJob = this.jobs.start<undefined, string>(
      { type: "agent-edit", workflowId: source.chain.workflowId },
      async (job) => {
        const result = await job.runTask({}, (task) => this.#checkEdit(source, settings, edit, task));
        const take = await this.recorder.toTake(source, settings, result);
        job.signal.throwIfAborted();
        // The new card would replace one that was added meanwhile, or restore one that was undone.
        if (getLastCardId() !== lastCardId)
          throw new AppError("conflict", "The chain's cards changed while the edit was checked. Send it again.");
        const chainJob = this.chainJobs.start(
          { type: "edit", source, params: edit, codeModels: [""], agent: edit.agent },
          async (activeJob) => {
            this.recorder.commit(activeJob, take, activeJob.id, { isActive: true });
            return { iterationId: activeJob.id };
          },
        );
        await chainJob.done;
        return chainJob.id;
      },
    );
    signal.addEventListener("abort", () => checkJob.cancel());
    return checkJob.done.catch((error: unknown) => {
      throw error instanceof ReplyRejectedError ? new AppError("bad-reply", error.message) : error;
    });
  }

  async #checkEdit(
    source: PageSource,
    settings: Settings,
    edit: AgentEdit,
    task: TaskContext,
  ): Promise<TransitionResult> {
    const { assets, renderer } = this.media;
    const startedAt = Date.now();
    const reply = toPageReply(edit);
    const page = await loadPage(assets, source.page, source.path);
    const input = { page, capture: await this.captures.getCapture(source, task) };
    const request = { input, settings, critique: "", approvals: edit.approvals };
    const guard = new ContentGuard(request, renderer, task, () => {});
    const view = new SiteView(page, createAgentTokens());
    const output = await acceptReply(reply, { request, view, placeableImages: [], guard }, this.media, task);
    if (output.change.kind === "none") throw new ReplyRejectedError("The edit changes nothing.");
    await assertNoPrivateUrlAdded(page.site, output.page.site);
    const stageResults = { inputCapture: input.capture, reviewResult: null, inputSite: page.site, visionMs: 0 };
    const artifacts = toArtifacts({ ...stageResults, output: { ...output, calls: [] }, startedAt }, assets);
    return { outputPage: output.page, artifacts };
  }
}
