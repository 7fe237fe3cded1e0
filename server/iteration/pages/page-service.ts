import { AppError } from "../../../src/core/errors";
import type { Capture } from "../../../src/core/iteration/capture";
import {
  type CheckStatus,
  createEmptyCheck,
  type PageCheck,
  type PageSummary,
  type RenderedPage,
} from "../../../src/core/iteration/pages";
import { loadPage, Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { AffectedPageStore } from "../../storage/repositories/affected-pages";
import type { IterationStore, StoredCard } from "../../storage/repositories/iterations";
import type { ReviewStore } from "../../storage/repositories/reviews";
import type { CardAudits } from "../audits/card-audits";
import {
  hasPage,
  type IterationSource,
  listAncestors,
  type SourceLoader,
  type SourceRef,
} from "../chains/iteration-source";
import type { CaptureProvider } from "../review/capture-provider";
import { compareCaptures, findNewlyHiddenTexts } from "./compare-captures";
import type { PageChecker } from "./page-checker";
import type { PageHistory } from "./page-history";
import { matchPagePath } from "./page-path";
import { readPageTitle } from "./page-title";

/** Serves the API's requests for the pages of a card or an Original. */
export class PageService {
  constructor(
    private readonly sources: SourceLoader,
    private readonly history: PageHistory,
    private readonly checker: PageChecker,
    private readonly captures: CaptureProvider,
    private readonly cardAudits: CardAudits,
    private readonly affectedPages: AffectedPageStore,
    private readonly iterations: IterationStore,
    private readonly reviews: ReviewStore,
    private readonly assets: AssetStore,
  ) {}

  /** Renders nothing. */
  async listPages(ref: SourceRef): Promise<PageSummary[]> {
    const source = this.sources.load(ref);
    if (!hasPage(source)) return [];
    const site = await Site.load(this.assets, source.page);
    const lastChanges = await this.#findLastChanges(source.cardId, site);
    this.checker.startPendingChecks();
    const summarizeAudit = this.cardAudits.createSummarizer(source);
    const summaries: PageSummary[] = [];
    for (const path of site.pagePaths) {
      const card = lastChanges.get(path);
      const title = await readPageTitle(site, path);
      const audit = await summarizeAudit(path);
      if (card === null) {
        summaries.push({ path, title, audit, changed: false, changedBy: null, check: createEmptyCheck("checking") });
        continue;
      }
      summaries.push({
        path,
        title,
        audit,
        changed: card?.id === source.cardId,
        changedBy: card?.id ?? null,
        check: await (card ? this.#getCheck(card, path) : this.#describeUnchangedPage(source, path)),
      });
    }
    return summaries;
  }

  /** Like `listPages`, but first runs the checks that are queued. */
  async listCheckedPages(ref: SourceRef, signal: AbortSignal): Promise<PageSummary[]> {
    await this.#analyzeBranch(ref);
    for (const { path, changedBy, check } of await this.listPages(ref))
      if (changedBy && check.status === "checking") await this.checker.checkPage(changedBy, path, signal);
    return this.listPages(ref);
  }

  /** Queues the checks that are `unchecked` or `failed`, of all changed pages or of those among `paths`. */
  async requestChecks(ref: SourceRef, paths?: readonly string[]): Promise<void> {
    await this.#analyzeBranch(ref);
    await this.#queueChecks(ref, ["unchecked", "failed"], paths);
  }

  async #analyzeBranch(ref: SourceRef): Promise<void> {
    for (const { id } of listAncestors(this.iterations, this.sources.load(ref).cardId))
      await this.history.listAffectedPages(id);
  }

  async #queueChecks(ref: SourceRef, statuses: readonly CheckStatus[], paths?: readonly string[]): Promise<void> {
    const { page, cardId } = this.sources.load(ref);
    if (page === null) return;
    const site = await Site.load(this.assets, page);
    const { pagePaths } = site;
    const requestedPaths = new Set(paths?.map((path) => matchPagePath(pagePaths, path)) ?? pagePaths);
    const pathsByCard = new Map<string, string[]>();
    for (const [path, card] of await this.#findLastChanges(cardId, site)) {
      if (!card || !requestedPaths.has(path)) continue;
      const { id } = card;
      const check = this.affectedPages.getCheck(id, path);
      if (check && statuses.includes(check.status)) pathsByCard.set(id, [...(pathsByCard.get(id) ?? []), path]);
    }
    for (const [id, cardPaths] of pathsByCard) this.history.saveCheck(id, cardPaths, createEmptyCheck("checking"));
    this.checker.startPendingChecks();
  }

  /** Renders the page unless it has a capture, and queues its check if it has none. */
  async getPage(ref: SourceRef, path?: string): Promise<RenderedPage> {
    const source = await this.sources.loadAtPath(ref, path);
    if (!hasPage(source))
      throw new AppError("invalid", `Chain "${source.chain.id}" starts from a goal, so it has no Original.`);
    const capture = await this.captures.getCapture(source);
    await this.#queueChecks(ref, ["unchecked"], [source.path]);
    return { path: source.path, capture, review: this.reviews.getLatest(source.chain.id, source) };
  }

  /** Returns, by path, the last card that changed each page, or null if that is not known yet. */
  async #findLastChanges(cardId: string | null, site: Site): Promise<Map<string, StoredCard | null>> {
    const pagePaths = new Set(site.pagePaths);
    const cardsByPath = new Map<string, StoredCard | null>();
    for (const card of listAncestors(this.iterations, cardId)) {
      if (card.artifacts.changed_files.some((path) => path === card.path || !pagePaths.has(path)))
        cardsByPath.set(card.path, card);
      const affectedPages = await this.history.peekAffectedPages(card);
      for (const { path } of affectedPages ?? []) cardsByPath.set(path, card);
      if (!affectedPages) for (const path of pagePaths) if (path !== card.path) cardsByPath.set(path, null);
    }
    return cardsByPath;
  }

  async #getCheck(card: StoredCard, path: string): Promise<PageCheck> {
    if (path !== card.path) return this.affectedPages.getCheck(card.id, path) ?? createEmptyCheck("unchecked");
    const { input_capture, output_capture } = card.artifacts;
    const { page_input, artifacts } = card;
    const readEarlierHtml = async (): Promise<string> =>
      (await loadPage(this.assets, page_input ?? card.page, path)).html;
    // A model's reply that hides text is accepted only if that was requested.
    const isUnverified = artifacts.change.kind === "by-hand" || artifacts.all_pages !== undefined;
    const hiddenTexts =
      input_capture && isUnverified ? await findNewlyHiddenTexts(readEarlierHtml, input_capture, output_capture) : [];
    return compareCaptures(input_capture, output_capture, hiddenTexts);
  }

  async #describeUnchangedPage(source: IterationSource, path: string): Promise<PageCheck> {
    const original = this.sources.loadRoot(source.chain.id, path);
    const capture: Capture | undefined = hasPage(original) ? await this.captures.findCapture(original) : undefined;
    return capture ? compareCaptures(capture, capture) : createEmptyCheck("unchecked");
  }
}
