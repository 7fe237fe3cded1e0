import type { EditRequest } from "../../../src/core/api/endpoints/iterations";
import { AppError } from "../../../src/core/errors";
import type { AutoRequest, ChainJob } from "../../../src/core/iteration/chain";
import { selectFixableFindings } from "../../../src/core/iteration/network-findings";
import type { Settings, SettingsEdits } from "../../../src/core/iteration/settings";
import type { JobContext } from "../../jobs/types";
import type { Renderer } from "../../render/types";
import { type AllPagesRunner, assertCanApplyToAllPages } from "../all-pages/all-pages-runner";
import type { AutoPlan, AutoRunner } from "../auto/auto-runner";
import type { ActiveChainJob, ChainJobLinks, ChainJobs } from "./chain-jobs";
import type { IterationSource } from "./iteration-source";
import type { ManualEditResolver } from "./manual-edit";
import type { SettingsResolver } from "./settings-resolver";
import type { TakeRunner } from "./take-runner";

export interface IterationRequest {
  /** The edits to the source's settings. */
  settings: SettingsEdits;
  /** For each take, its overrides of `settings`. */
  takes: SettingsEdits[];
  /** Whether to review the new card as soon as it is stored. */
  review?: boolean;
  /** The page that the request named. The source is already loaded at it. */
  path?: string;
  allPages?: boolean;
  agent?: string;
}

/** Validates requests and starts their jobs. An invalid request throws before a job exists. */
export class ChainJobFactory {
  constructor(
    private readonly chainJobs: ChainJobs,
    private readonly settingsResolver: SettingsResolver,
    private readonly takeRunner: TakeRunner,
    private readonly autoRunner: AutoRunner,
    private readonly allPagesRunner: AllPagesRunner,
    private readonly renderer: Pick<Renderer, "warmUp">,
    private readonly editResolver: ManualEditResolver,
  ) {}

  startIteration(
    source: IterationSource,
    { review, agent, ...params }: IterationRequest,
    links: ChainJobLinks = {},
  ): ActiveChainJob {
    const takeSettings = this.resolveTakes(source, params);
    const codeModels = takeSettings.map(({ code_model }) => code_model);
    this.renderer.warmUp();
    const request = { source, params, codeModels, agent, ...links, getRetry: () => ({ retry: params }) };
    const options = { shouldReview: review === true };
    if (!params.allPages) {
      return this.chainJobs.start({ ...request, type: "iteration" }, (job) =>
        this.takeRunner.runTakes(job, source, takeSettings, options),
      );
    }
    assertCanApplyToAllPages(source);
    return this.chainJobs.start({ ...request, type: "all-pages" }, (job) =>
      this.allPagesRunner.run(job, source, takeSettings[0] as Settings, options),
    );
  }

  /** Returns the settings of each take. */
  resolveTakes(source: IterationSource, { settings, takes, allPages }: IterationRequest): Settings[] {
    if (allPages && takes.length > 1)
      throw new AppError("invalid", `"allPages" makes one card, but "takes" has ${takes.length} entries. Send one.`);
    if (allPages && [settings, ...takes].some(({ comments }) => comments?.length))
      throw new AppError("invalid", '"allPages" takes no "comments", which belong to one page. Send them first.');
    if (settings.fix_findings?.length && selectFixableFindings(settings.fix_findings).length === 0)
      throw new AppError(
        "invalid",
        'No edit can fix "fix_findings": their files did not load because BURNISH_PAGE_NETWORK is “off”.',
      );
    return takes.map((overrides) => this.settingsResolver.resolveIteration(source, { ...settings, ...overrides }));
  }

  startAuto(source: IterationSource, plan: AutoPlan, parent?: JobContext): ActiveChainJob {
    const codeModels = [this.settingsResolver.resolveIteration(source, plan.settings).code_model];
    this.renderer.warmUp();
    const getRetry = ({ from, auto }: ChainJob): { retryAuto: AutoRequest } => ({
      retryAuto: {
        // Once a card has won a round, its settings already contain the edits.
        settings: from === source.cardId ? plan.settings : {},
        rounds: plan.rounds - (auto?.round ?? 1) + 1,
        targetScore: plan.targetScore,
        path: plan.path,
      },
    });
    return this.chainJobs.start(
      { type: "auto", source, params: plan, codeModels, rounds: plan.rounds, parent, getRetry },
      (job) => this.autoRunner.run(job, source, plan),
    );
  }

  async startManualEdit(source: IterationSource, request: EditRequest): Promise<ActiveChainJob> {
    const settings = this.settingsResolver.resolveManualEdit(source, request.settings);
    // The edit is applied before its job exists too, so that an unusable path is refused and leaves no failure.
    const edit = await this.editResolver.resolveRequest(source, request, settings.fonts);
    return this.chainJobs.start({ type: "edit", source, params: request, codeModels: [""] }, (job) =>
      this.takeRunner.runManualEdit(job, source, settings, edit),
    );
  }
}
