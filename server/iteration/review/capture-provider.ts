import { hash } from "node:crypto";
import type { Capture } from "../../../src/core/iteration/capture";
import type { JobManager } from "../../jobs/job-manager";
import type { JobContext } from "../../jobs/types";
import { raceWithSignal } from "../../render/timeout";
import { hashLoadedFiles } from "../../sites/hash-loaded-files";
import { loadPage, Site } from "../../sites/site";
import type { ChainStore } from "../../storage/repositories/chains";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { FilesHasher, PageAddress, PageCaptureStore } from "../../storage/repositories/page-captures";
import { reportStage } from "../call-model";
import type { ChainEvents, ChainRef } from "../chains/chain-events";
import { toChainFailure } from "../chains/chain-jobs";
import { hasPage, type IterationSource, type PageSource } from "../chains/iteration-source";
import type { PageHistory } from "../pages/page-history";
import type { MediaServices } from "../write-page";

/** The earliest version of a site in which a page is as in a given source, and its capture if one is stored. */
interface PageVersion extends PageAddress {
  capture: Capture | undefined;
}

/**
 * Returns the capture of a source's page. A card stores the capture of the page that it is on. Any other page is
 * rendered on first use, and again only if a card has changed it.
 */
export class CaptureProvider {
  constructor(
    private readonly jobs: JobManager,
    private readonly history: PageHistory,
    private readonly store: PageCaptureStore,
    private readonly chains: ChainStore,
    private readonly iterations: IterationStore,
    private readonly chainEvents: ChainEvents,
    private readonly media: Pick<MediaServices, "assets" | "audits" | "renderer">,
  ) {}

  /** If the page must be rendered, that is reported to `context`, whose signal ends the wait but not the render. */
  async getCapture(source: PageSource, context?: Omit<JobContext, "client">): Promise<Capture> {
    const version = await this.#findVersion(source);
    if (version.capture) return version.capture;
    if (!context) return this.#renderCapture(source.chain, version);
    reportStage(context, "rendering");
    return raceWithSignal(this.#renderCapture(source.chain, version), context.signal);
  }

  /** Like `getCapture`, but never renders. */
  async findCapture(source: PageSource): Promise<Capture | undefined> {
    return (await this.#findVersion(source)).capture;
  }

  /** Returns the capture of a version that no card has yet. */
  async getDraftCapture(chain: ChainRef, address: PageAddress, signal: AbortSignal): Promise<Capture> {
    const capture = await this.#findStoredCapture(chain, address);
    return capture ?? raceWithSignal(this.#renderCapture(chain, address), signal);
  }

  /** Keeps a capture that was made elsewhere, so that its page is not rendered again for a check. */
  async saveCapture(chain: ChainRef, address: PageAddress, capture: Capture): Promise<void> {
    this.store.add(chain.id, address, capture, await this.#createHasher(address));
  }

  /** Renders and audits a new Original. Never rejects: a render error is stored as the chain's `failure`. */
  async prefetchOriginal(source: IterationSource): Promise<void> {
    if (!hasPage(source) || source.capture || source.chain.failure) return;
    try {
      await this.#renderCapture(source.chain, source);
      const site = await Site.load(this.media.assets, source.page);
      this.media.audits.scheduleAudit({ site, path: source.path }, "background");
    } catch (error) {
      const failure = { ...toChainFailure(error), from: null };
      if (failure.code === "cancelled" || failure.code === "not-found") return;
      this.chains.updateOrBuffer(source.chain.id, { failure });
      this.chainEvents.emitChanged(source.chain);
    }
  }

  async #findVersion(source: PageSource): Promise<PageVersion> {
    const { path } = source;
    let { cardId, page } = source;
    if (source.capture) return { page, path, capture: source.capture };
    while (cardId !== null) {
      const card = this.iterations.getCard(cardId);
      if (card.path === path) return { page, path, capture: card.artifacts.output_capture };
      const affectedPages = await this.history.peekAffectedPages(card);
      const mayHaveChanged = affectedPages?.some((affectedPage) => affectedPage.path === path) ?? true;
      if (card.page_input === null || mayHaveChanged) break;
      [cardId, page] = [card.parent_id, card.page_input];
    }
    const chain = this.chains.get(source.chain.id);
    if (chain.original === page && chain.originalPath === path)
      return { page, path, capture: chain.originalCapture ?? undefined };
    return { page, path, capture: await this.#findStoredCapture(chain, { page, path }) };
  }

  async #findStoredCapture(chain: ChainRef, address: PageAddress): Promise<Capture | undefined> {
    if (!this.store.hasPath(chain.id, address.path)) return undefined;
    return this.store.find(chain.id, address.path, await this.#createHasher(address));
  }

  async #createHasher({ page, path }: PageAddress): Promise<FilesHasher> {
    const site = await Site.load(this.media.assets, page);
    return (loadedPaths) => (loadedPaths ? hashLoadedFiles(site, path, loadedPaths) : hash("sha256", page));
  }

  async #renderCapture(chain: ChainRef, { page, path }: PageAddress): Promise<Capture> {
    const { assets, renderer } = this.media;
    const hashFiles = await this.#createHasher({ page, path });
    // The lock is per page and not per chain, because the items of a Fan-out often start from the same page.
    const capture = await this.jobs.start<undefined, Capture>(
      { type: "capture", workflowId: chain.workflowId, lockKey: `capture ${page} ${path}`, signature: page },
      async ({ signal }) => renderer.capture(await loadPage(assets, page, path), signal),
    ).done;
    // The chain is read again, because its Original may have been replaced during the render.
    const { original, originalPath } = this.chains.get(chain.id);
    if (original === page && originalPath === path) {
      this.chainEvents.emitOriginalCaptured(this.chains.update(chain.id, { originalCapture: capture }));
    } else {
      this.store.add(chain.id, { page, path }, capture, hashFiles);
      this.chainEvents.emitChanged(chain);
    }
    return capture;
  }
}
