import { withLockPaths } from "../../../src/core/editing/locks";
import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import type { AllPagesEstimate } from "../../../src/core/iteration/pages";
import type { Artifacts } from "../../../src/core/iteration/record";
import type { Settings } from "../../../src/core/iteration/settings";
import { addSpend, costToSpend, isBuiltin, NO_SPEND } from "../../../src/core/models";
import { isSiteAsset } from "../../../src/core/site-paths";
import type { Models } from "../../models/types";
import { Site } from "../../sites/site";
import type { IterationStore } from "../../storage/repositories/iterations";
import { toArtifacts } from "../artifacts";
import { reportStage } from "../call-model";
import { captureOutput } from "../capture-output";
import type { ChainEvents } from "../chains/chain-events";
import type { ActiveChainJob, ChainJobResult } from "../chains/chain-jobs";
import { type CardSource, type IterationSource, listAncestors } from "../chains/iteration-source";
import type { TakeRecorder } from "../chains/take-recorder";
import { followLocks } from "../locks/follow-locks";
import { removeLockedChanges } from "../locks/keep-locks";
import type { CaptureProvider } from "../review/capture-provider";
import type { Reviewer } from "../review/reviewer";
import type { MediaServices, OutputPage } from "../write-page";
import type { PageResult } from "./page-writer";
import type { PagePlan } from "./plan";

const MAX_LISTED_PATHS = 10;

export function assertCanApplyToAllPages(source: IterationSource): asserts source is CardSource {
  if (source.cardId === null)
    throw new AppError(
      "invalid",
      '"allPages" carries the changes of earlier cards, and there are none. Make a card first.',
    );
  if (!isSiteAsset(source.page ?? ""))
    throw new AppError("invalid", '"allPages" needs a site, and this card has one page. Bring a folder or a zip.');
}

/** "Apply to all pages": repeats what the chain changed on some pages in the others, as one card. */
export class AllPagesRunner {
  constructor(
    private readonly recorder: TakeRecorder,
    private readonly captures: CaptureProvider,
    private readonly reviewer: Reviewer,
    private readonly iterations: IterationStore,
    private readonly chainEvents: ChainEvents,
    private readonly models: Pick<Models, "resolveModel" | "estimateCost">,
    private readonly media: MediaServices,
  ) {}

  async estimate(source: IterationSource, codeModel = source.settings.code_model): Promise<AllPagesEstimate> {
    assertCanApplyToAllPages(source);
    const slug = this.models.resolveModel(codeModel, "code");
    const callSpend = isBuiltin(slug) ? NO_SPEND : costToSpend(this.models.estimateCost(slug, "code"));
    const { plans } = await this.#createPlans(source);
    return {
      pages: plans.map(({ path, action, reason }) => ({ path, action, reason })),
      spend: plans.reduce((sum, { action }) => (action === "call" ? addSpend(sum, callSpend) : sum), NO_SPEND),
    };
  }

  async run(
    job: ActiveChainJob,
    source: CardSource,
    settings: Settings,
    { shouldReview }: { shouldReview: boolean },
  ): Promise<ChainJobResult> {
    const startedAt = Date.now();
    const inputCapture = await this.captures.getCapture(source, job);
    reportStage(job, "coding");
    const { inputSite, plans } = await this.#createPlans(source);
    const callPlans = plans.filter(({ action }) => action === "call");
    job.state.progress.allPages = { pages: callPlans.map(({ path }) => ({ path })) };
    this.chainEvents.emitChanged(source.chain);

    const carriedSite = await inputSite.withFiles(
      Object.fromEntries(plans.flatMap(({ path, html }) => (html === undefined ? [] : [[path, html]]))),
    );
    const { PageWriter, getPageJournalScope } = await import("./page-writer");
    const keepLocks = (after: Site): ReturnType<typeof removeLockedChanges> =>
      removeLockedChanges(
        settings.locks,
        { before: inputSite, after, path: source.path },
        this.media.renderer,
        job.signal,
      );
    const carried = await keepLocks(carriedSite);
    const carryStep = { before: inputSite, after: carried.site, path: source.path };
    const { locks = settings.locks } = await followLocks(settings.locks, carryStep);
    const pageSettings = locks ? withLockPaths({ ...settings, locks }, source.path) : settings;
    const context = {
      job,
      source,
      settings: pageSettings,
      earlierSteps: listAncestors(this.iterations, source.cardId),
    };
    const writer = new PageWriter(this.captures, this.chainEvents, this.media);
    const { site: mergedSite, results } = await writer.writePages(context, carried.site, callPlans);
    // Replies that each keep the locks can alter one when they are merged.
    const { site, warnings: lockWarnings } =
      results.length > 1 ? await keepLocks(mergedSite) : { site: mergedSite, warnings: [] };
    const changedPaths = site.listChangedPaths(inputSite);
    const failure = describeFailures(results);
    if (failure && changedPaths.length === 0 && results.every(({ error }) => error))
      throw new AppError(failure.code, failure.message, { calls: failure.calls });

    const page = await site.getPage(source.path);
    const isPageUnchanged = !changedPaths.some((path) => inputCapture.loadedPaths?.includes(path) ?? true);
    const capture = isPageUnchanged ? inputCapture : await captureOutput(page, this.media.renderer, job);
    const lockedPaths = [...carried.site.listChangedPaths(carriedSite), ...site.listChangedPaths(mergedSite)];
    const all_pages = listOutcomes(plans, results, lockedPaths);
    const output = { page, capture, ...describeChange(all_pages, results, settings, changedPaths) };
    output.warnings.push(...carried.warnings, ...lockWarnings);
    const stageResults = { inputCapture, reviewResult: null, output, inputSite, startedAt, visionMs: 0 };
    const artifacts = toArtifacts(stageResults, this.media.assets);
    // The calls overlap, so the sum of their durations can exceed the total.
    const { total, code } = artifacts.timings;
    const timings = { total, vision: 0, code: Math.min(code, total), render: Math.max(total - code, 0) };
    const take = await this.recorder.toTake(source, settings, {
      outputPage: page,
      artifacts: { ...artifacts, timings, all_pages },
    });
    const journalScopes = results.flatMap(({ path, error }) =>
      error ? [] : getPageJournalScope(source.chain.id, path),
    );
    this.recorder.commit(job, { ...take, journalScopes }, job.id, { isActive: true });
    if (shouldReview && !job.signal.aborted) this.reviewer.startFollowUpReview(job.id);
    const retry = { allPages: true, settings: { request: settings.request }, takes: [{}] };
    return { iterationId: job.id, partialFailure: failure && { ...failure, from: job.id, retry } };
  }

  /** The planner is loaded on first use, because its parser would slow down the start of the server. */
  async #createPlans({ page, cardId }: CardSource): Promise<{ inputSite: Site; plans: PagePlan[] }> {
    const { assets } = this.media;
    const { planAllPages } = await import("./plan");
    const inputSite = await Site.load(assets, page);
    return { inputSite, plans: await planAllPages(assets, listAncestors(this.iterations, cardId), inputSite) };
  }
}

function listOutcomes(
  plans: readonly PagePlan[],
  results: readonly PageResult[],
  lockedPaths: readonly string[],
): NonNullable<Artifacts["all_pages"]> {
  return plans.flatMap(({ path, html }): NonNullable<Artifacts["all_pages"]> => {
    const { error, output } = results.find((result) => result.path === path) ?? {};
    if (error) return [{ path, outcome: "failed", error: error.message }];
    if (lockedPaths.includes(path)) return [{ path, outcome: "locked" }];
    if (output && output.change.kind !== "none") return [{ path, outcome: "written" }];
    return html === undefined ? [] : [{ path, outcome: "carried" }];
  });
}

function formatPaths(paths: readonly string[]): string {
  const omittedCount = paths.length - MAX_LISTED_PATHS;
  return paths.slice(0, MAX_LISTED_PATHS).join(", ") + (omittedCount > 0 ? ` and ${omittedCount} more` : "");
}

/** Pages that failed for one reason share one line. */
function listFailureLines(results: readonly PageResult[]): string[] {
  const messages = new Set(results.flatMap(({ error }) => error?.message ?? []));
  return [...messages].map((message) => {
    const paths = results.flatMap(({ path, error }) => (error?.message === message ? path : []));
    return `The new look was not applied to ${formatPaths(paths)}. ${message}`;
  });
}

function describeFailures(
  results: readonly PageResult[],
): Pick<NonNullable<ChainJobResult["partialFailure"]>, "code" | "message" | "calls"> | undefined {
  const failedResults = results.filter(({ error }) => error);
  const code = failedResults[0]?.error?.code;
  return (
    code && { code, message: listFailureLines(results).join("\n"), calls: failedResults.flatMap(({ calls }) => calls) }
  );
}

function describeChange(
  outcomes: NonNullable<Artifacts["all_pages"]>,
  results: readonly PageResult[],
  { request }: Settings,
  changedPaths: readonly string[],
): Omit<OutputPage, "page" | "capture"> {
  const listPaths = (outcome: string): string[] =>
    outcomes.flatMap((page) => (page.outcome === outcome ? page.path : []));
  const [carriedPaths, writtenPaths, lockedPaths] = [listPaths("carried"), listPaths("written"), listPaths("locked")];
  const pageCount = carriedPaths.length + writtenPaths.length;
  const collectLines = (getLines: (output: OutputPage) => string[] | undefined): string[] =>
    results.flatMap(({ path, output }) => ((output && getLines(output)) ?? []).map((line) => `${path}: ${line}`));
  const contentChanges = collectLines((output) => output.content_changes);
  const sentences = [
    pageCount > 0 && `Applied the new look to ${formatCount(pageCount, "more page")}.`,
    carriedPaths.length > 0 && `Copied with no call: ${formatPaths(carriedPaths)}.`,
    writtenPaths.length > 0 && `Written by the code model: ${formatPaths(writtenPaths)}.`,
    lockedPaths.length > 0 &&
      `A lock kept changes out of ${formatPaths(lockedPaths)}. Unlock it and apply again to add them.`,
    pageCount + lockedPaths.length === 0 &&
      (listPaths("failed").length > 0
        ? "Not every page has the new look yet."
        : "No other page needed a change to its HTML."),
  ];
  const isRequestUnused = request.trim() !== "" && results.length === 0;
  return {
    change: { kind: changedPaths.length > 0 ? "edits" : "none", edits: changedPaths.length },
    summary: sentences.filter(Boolean).join(" "),
    warnings: [
      ...listFailureLines(results),
      ...(isRequestUnused
        ? ["No page needed a call, so your request was not carried out. Make it on one page first."]
        : []),
      ...collectLines((output) => output.warnings),
    ],
    content_changes: contentChanges.length > 0 ? contentChanges : undefined,
    calls: results.flatMap(({ calls }) => calls),
  };
}
