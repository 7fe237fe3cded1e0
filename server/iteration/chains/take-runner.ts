import type { EditRequest } from "../../../src/core/api/endpoints/iterations";
import type { TakeResult } from "../../../src/core/iteration/chain";
import type { Settings } from "../../../src/core/iteration/settings";
import type { JobContext } from "../../jobs/types";
import { loadPage, Site } from "../../sites/site";
import { createId } from "../../storage/ids";
import type { IterationStore } from "../../storage/repositories/iterations";
import { toArtifacts } from "../artifacts";
import { captureOutput } from "../capture-output";
import { warnOfAlteredLocks } from "../locks/keep-locks";
import type { CaptureProvider } from "../review/capture-provider";
import type { Reviewer } from "../review/reviewer";
import { transition } from "../transition";
import type { MediaServices } from "../write-page";
import type { ChainEvents } from "./chain-events";
import { type ActiveChainJob, type ChainJobResult, toChainFailure } from "./chain-jobs";
import { hasPage, type IterationSource, listAncestors, type PageSource } from "./iteration-source";
import { applyManualEdit } from "./manual-edit";
import type { Take, TakeRecorder } from "./take-recorder";

/** Executes the transitions and hand edits of a chain job. */
export class TakeRunner {
  constructor(
    private readonly recorder: TakeRecorder,
    private readonly captures: CaptureProvider,
    private readonly reviewer: Reviewer,
    private readonly iterations: IterationStore,
    private readonly chainEvents: ChainEvents,
    private readonly media: MediaServices,
  ) {}

  /** Runs all takes in parallel and stores each when it ends. The first to succeed is active and has the job's id. */
  async runTakes(
    job: ActiveChainJob,
    source: IterationSource,
    takeSettings: readonly Settings[],
    { shouldReview }: { shouldReview: boolean },
  ): Promise<ChainJobResult> {
    let hasActiveTake = false;
    const outcomes = await Promise.allSettled(
      takeSettings.map(async (settings, index) => {
        let result: TakeResult = "failed";
        try {
          const take = await this.createTake(job, source, settings, index);
          const isActive = !hasActiveTake;
          this.recorder.commit(job, take, isActive ? job.id : createId(), { isActive });
          hasActiveTake = true;
          result = "succeeded";
          if (isActive && shouldReview && !job.signal.aborted) this.reviewer.startFollowUpReview(job.id);
        } finally {
          const takeProgress = job.state.progress.takes[index];
          if (takeProgress) takeProgress.result = result;
          this.chainEvents.emitChanged(source.chain);
        }
      }),
    );
    const rejections = outcomes.flatMap((outcome, index) =>
      outcome.status === "rejected" ? { index, error: outcome.reason as unknown } : [],
    );

    if (!hasActiveTake) throw rejections[0]?.error;
    if (rejections.length === 0 || job.signal.aborted) return { iterationId: job.id };
    const failures = rejections.map(({ index, error }) => ({ ...toChainFailure(error), takeNumber: index + 1 }));
    const partialFailure = {
      code: failures[0]?.code ?? "internal",
      message: failures.map(({ takeNumber, message }) => `Take ${takeNumber} failed. ${message}`).join("\n"),
      calls: failures.flatMap(({ calls }) => calls),
      succeededTakeId: job.id,
    };
    return { iterationId: job.id, partialFailure };
  }

  /** Runs one transition from `source`. The caller stores the take with `TakeRecorder.commit`. */
  createTake(job: ActiveChainJob, source: IterationSource, settings: Settings, index: number): Promise<Take> {
    // Journal rows are stored under this string, so its format must not change.
    const journalScope = `chain ${source.chain.id} from ${source.cardId} take ${index}`;
    const reportProgress: JobContext["reportProgress"] = (progress) => job.reportProgress({ ...progress, index });
    // The critique has a journal scope of its own, so it uses the job's client and not the task's.
    const context = { signal: job.signal, client: job.client, reportProgress };
    return job.runTask({ journalScope }, async (task) => {
      const inputPage = hasPage(source) ? await loadPage(this.media.assets, source.page, source.path) : null;
      const result = await transition(
        inputPage,
        settings,
        listAncestors(this.iterations, source.cardId),
        {
          captureInput: () => this.captures.getCapture(source as PageSource, context),
          critiqueInput: (subject) => this.reviewer.critiquePage(source as PageSource, subject, context),
        },
        this.media,
        { ...task, reportProgress },
      );
      return { ...(await this.recorder.toTake(source, settings, result)), journalScopes: [journalScope] };
    });
  }

  /** Stores the designer's edit as a card. A blank page or lost content causes a warning, not an error. */
  async runManualEdit(
    job: ActiveChainJob,
    source: IterationSource,
    settings: Settings,
    request: EditRequest,
  ): Promise<ChainJobResult> {
    const { assets, renderer } = this.media;
    const startedAt = Date.now();
    const page = await applyManualEdit(assets, source, request, settings.fonts ?? []);
    const inputSite = hasPage(source) ? await Site.load(assets, source.page) : null;
    // A render error is ignored, because the edit may fix an Original that cannot be rendered.
    const inputCapture =
      hasPage(source) && inputSite?.files.has(source.path)
        ? await this.captures.getCapture(source, job).catch(() => null)
        : null;
    const capture = await captureOutput(page, renderer, job);
    const warnings = capture.blank ? ["The page renders blank."] : [];
    // A lock that is new in this card was set on the edited element.
    const keptLocks = settings.locks?.filter((lock) =>
      source.settings.locks?.some((old) => old.selector === lock.selector),
    );
    if (inputSite && keptLocks) {
      const step = { before: inputSite, after: page.site, path: source.path };
      warnings.push(...(await warnOfAlteredLocks(keptLocks, step, renderer, job.signal)));
    }
    const change = { kind: "by-hand", edits: 0 } as const;
    const output = { page, capture, change, summary: request.summary ?? "Edited by hand.", warnings, calls: [] };
    const stageResults = { inputCapture, reviewResult: null, output, inputSite, startedAt, visionMs: 0 };
    const artifacts = toArtifacts(stageResults, assets);
    const take = await this.recorder.toTake(source, settings, { outputPage: page, artifacts });
    this.recorder.commit(job, take, job.id, { isActive: true });
    return { iterationId: job.id };
  }
}
