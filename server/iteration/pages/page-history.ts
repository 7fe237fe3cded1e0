import { type AffectedPage, MAX_AUTOMATIC_PAGE_CHECKS, type PageCheck } from "../../../src/core/iteration/pages";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Database } from "../../storage/database";
import type { AffectedPageStore } from "../../storage/repositories/affected-pages";
import type { ChainStore } from "../../storage/repositories/chains";
import type { IterationStore, StoredCard } from "../../storage/repositories/iterations";
import type { ChainEvents } from "../chains/chain-events";

const MAX_SMALL_SITE_PAGES = 20;

/** Records which pages each card changed besides its own, and what their checks found. */
export class PageHistory {
  readonly #pendingAnalyses = new Map<string, Promise<void>>();

  constructor(
    private readonly db: Database,
    private readonly store: AffectedPageStore,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainEvents: ChainEvents,
    private readonly assets: AssetStore,
  ) {}

  /** Analyzes the card first, unless that has been done. */
  async listAffectedPages(cardId: string): Promise<AffectedPage[]> {
    const pages = this.store.list(cardId);
    if (pages) return pages;
    const analysis =
      this.#pendingAnalyses.get(cardId) ??
      this.#analyzeCard(this.iterations.getCard(cardId)).finally(() => this.#pendingAnalyses.delete(cardId));
    this.#pendingAnalyses.set(cardId, analysis);
    await analysis;
    return this.store.list(cardId) ?? [];
  }

  /** Like `listAffectedPages`, but returns null instead of waiting for the analysis of a large site, which takes seconds. */
  async peekAffectedPages({ id, page }: StoredCard): Promise<AffectedPage[] | null> {
    const pages = this.store.list(id);
    if (pages) return pages;
    const { pagePaths } = await Site.load(this.assets, page);
    return pagePaths.length > MAX_SMALL_SITE_PAGES ? null : this.listAffectedPages(id);
  }

  saveCheck(cardId: string, paths: readonly string[], check: PageCheck): void {
    this.#updateCard(cardId, () => {
      for (const path of paths) this.store.setCheck(cardId, path, check);
    });
  }

  async #analyzeCard({ id, page, page_input, path: ownPath }: StoredCard): Promise<void> {
    const after = await Site.load(this.assets, page);
    const paths = await this.#findChangedPages(page_input, after);
    const pages = paths
      .filter((path) => path !== ownPath)
      .map((path, index) => ({ path, status: index < MAX_AUTOMATIC_PAGE_CHECKS ? "checking" : "unchecked" }) as const);
    this.#updateCard(id, () => this.store.saveAnalysis(id, pages));
  }

  /** If a file cannot be read, every page counts as changed, and the checks then report the error. */
  async #findChangedPages(inputAsset: string | null, after: Site): Promise<string[]> {
    // It is loaded on first use, because its parsers would slow down the start of the server.
    const { findChangedPages } = await import("./find-changed-pages");
    try {
      return inputAsset ? await findChangedPages(await Site.load(this.assets, inputAsset), after) : after.pagePaths;
    } catch {
      return after.pagePaths;
    }
  }

  #updateCard(cardId: string, write: () => void): void {
    const { chain_id } = this.iterations.getLink(cardId);
    this.db.transaction(() => {
      write();
      this.iterations.incrementRevisions(chain_id, [cardId]);
    });
    this.chainEvents.emitChanged(this.chains.get(chain_id));
  }
}
