import PQueue from "p-queue";
import { AppError, type ErrorInfo } from "../../../src/core/errors";
import type { CallRecord } from "../../../src/core/iteration/record";
import type { Settings } from "../../../src/core/iteration/settings";
import { BUILTIN_FIX } from "../../../src/core/models";
import { isPagePath } from "../../../src/core/site-paths";
import type { Site } from "../../sites/site";
import type { StoredCard } from "../../storage/repositories/iterations";
import type { ChainEvents } from "../chains/chain-events";
import { type ActiveChainJob, toChainFailure } from "../chains/chain-jobs";
import type { CardSource } from "../chains/iteration-source";
import type { CaptureProvider } from "../review/capture-provider";
import { type MediaServices, type OutputPage, writePage } from "../write-page";
import { mergeSites } from "./merge-sites";
import type { PagePlan } from "./plan";

const MAX_CONCURRENT_PAGES = 6;
const MAX_EXAMPLES = 2;

/** What the calls for one page gave. It has either an `output` or an `error`. */
export interface PageResult {
  path: string;
  calls: CallRecord[];
  output?: OutputPage;
  error?: ErrorInfo;
}

/** The inputs that all pages of one job share. */
export interface PageWriterContext {
  job: ActiveChainJob;
  source: CardSource;
  settings: Settings;
  earlierSteps: readonly StoredCard[];
}

/** The scope names no card, so a page that failed after a paid reply replays it when the next card retries the page. */
export function getPageJournalScope(chainId: string, path: string): string {
  return `chain ${chainId} all pages ${path}`;
}

/** Has the code model give the new look to the pages that need a call, and merges their edits into one site. */
export class PageWriter {
  constructor(
    private readonly captures: CaptureProvider,
    private readonly chainEvents: ChainEvents,
    private readonly media: MediaServices,
  ) {}

  /** Rejects only if the job is cancelled. Each page that fails has an `error`, and leaves the site as it was. */
  async writePages(
    context: PageWriterContext,
    initialSite: Site,
    plans: readonly PagePlan[],
  ): Promise<{ site: Site; results: PageResult[] }> {
    const queue = new PQueue({ concurrency: MAX_CONCURRENT_PAGES });
    const results = await Promise.all(plans.map((plan) => queue.add(() => this.#tryPage(context, initialSite, plan))));
    let site = initialSite;
    // The merge order is that of the pages and not of the replies, so that a repeated job sends equal requests.
    for (const [index, result] of results.entries()) {
      context.job.signal.throwIfAborted();
      if (!result.output) continue;
      const mergedSite = await mergeSites(initialSite, site, result.output.page.site);
      if (mergedSite) {
        site = mergedSite;
        continue;
      }
      const rejected = "Its edits to a shared file conflict with those for another page.";
      const discardedCalls = result.calls.map((call, callIndex) =>
        callIndex === result.calls.length - 1 ? { ...call, rejected } : call,
      );
      const nextResult = await this.#tryPage(context, site, plans[index] as PagePlan);
      results[index] = { ...nextResult, calls: [...discardedCalls, ...nextResult.calls] };
      site = nextResult.output?.page.site ?? site;
    }
    context.job.signal.throwIfAborted();
    return { site, results };
  }

  async #tryPage(context: PageWriterContext, site: Site, plan: PagePlan): Promise<PageResult> {
    const { chain, progress } = context.job.state;
    const { path } = plan;
    const result = await this.#writePage(context, site, plan).then(
      (output): PageResult => ({ path, calls: output.calls, output }),
      (cause: unknown): PageResult => {
        const { code, message, calls } = toChainFailure(cause);
        return { path, calls, error: { code, message } };
      },
    );
    const pageProgress = progress.allPages?.pages.find((page) => page.path === path);
    if (pageProgress) pageProgress.result = result.output ? "succeeded" : "failed";
    this.chainEvents.emitChanged(chain);
    return result;
  }

  async #writePage(
    { job, source, settings, earlierSteps }: PageWriterContext,
    site: Site,
    { path, examples, outdatedNames = [] }: PagePlan,
  ): Promise<OutputPage> {
    job.signal.throwIfAborted();
    if (settings.code_model === BUILTIN_FIX || !examples)
      throw new AppError("no-key", `It needs a code model, which ${BUILTIN_FIX} is not. Connect one in Settings.`);
    const { chain } = source;
    const examplePaths = examples.paths.slice(0, MAX_EXAMPLES);
    const reportProgress = (): void => {};
    const exampleSource = { ...source, path: examplePaths[0] ?? source.path, capture: null };
    const carryOver = {
      examples: await Promise.all(
        examplePaths.map(async (examplePath) => ({
          before: await examples.baseline.getPage(examplePath),
          after: await site.getPage(examplePath),
        })),
      ),
      capture: await this.captures.getCapture(exampleSource, { signal: job.signal, reportProgress }),
    };
    const capture = await this.captures.getDraftCapture(chain, { page: await site.save(), path }, job.signal);
    // The content check accepts a changed name only if it was requested, and a hand edit made no request.
    const renameRequests = outdatedNames.map((name) => `Replace “${name}” with the name that the other page now has.`);
    const request = {
      input: { page: await site.getPage(path), capture },
      critique: "",
      settings: { ...settings, request: [settings.request, ...renameRequests].join("\n").trim() },
      earlierSteps,
      carryOver,
      editablePaths: [path, ...site.publicPaths.filter((filePath) => !isPagePath(filePath))],
    };
    const output = await job.runTask({ journalScope: getPageJournalScope(chain.id, path) }, (task) =>
      writePage(request, this.media, { ...task, reportProgress }),
    );
    await this.captures.saveCapture(chain, { page: await output.page.site.save(), path }, output.capture);
    return output;
  }
}
