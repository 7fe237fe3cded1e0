import type { ImportedSite, PageCopy } from "../../../src/core/api/endpoints/url-imports";
import { AppError } from "../../../src/core/errors";
import { formatWebAddress, URL_IMPORT_LIMITS } from "../../../src/core/url-import";
import type { Renderer } from "../../render/types";
import type { AssetStore } from "../../storage/assets/asset-store";
import { Site } from "../site";
import type { AddressPolicy } from "./address-rules";
import { Downloader } from "./downloader";
import { type CollectedFiles, decodeDownload, FileCollector, getPageKey } from "./file-collector";
import { measureMatch } from "./measure-match";
import { NotHtmlError, type VisitedPage, visitPage } from "./visit-page";
import { listWarnings } from "./warnings";

interface CopyOptions {
  maxPages: number;
  policy: AddressPolicy;
  assets: AssetStore;
  renderer: Renderer;
  signal: AbortSignal;
  reportStage(stage: string): void;
}

export interface Candidate extends PageCopy, CollectedFiles {
  site: Site;
}

/** The other method is tried only if the preferred one loses more than this share of pixels, and must gain as much. */
const MATCH_TOLERANCE = 0.002;
/** A source with a lower share of the rendered words is a shell that scripts fill, which a model cannot usefully edit. */
const MIN_SOURCE_WORD_SHARE = 0.5;
/** Links that fail or redirect to a known page do not count toward `maxPages`, so their number is limited separately. */
const MAX_EXTRA_VISITS = 20;
const NON_PAGE_PATH_PATTERN = /\.(?!(x?html?|php\d?|aspx?|jsp|cfm)$)[a-z]\w{1,4}$/i;

function isBuiltByScripts(sourceHtml: string, visibleText: string): boolean {
  const listWords = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  const sourceWords = new Set(
    listWords(sourceHtml.replace(/<(script|style|noscript|title)\b.*?(<\/\1|$)|<[^<>]*>/gis, " ")),
  );
  const visibleWords = listWords(visibleText);
  return (
    /<script/i.test(sourceHtml) &&
    visibleWords.filter((word) => sourceWords.has(word)).length < visibleWords.length * MIN_SOURCE_WORD_SHARE
  );
}

/** Visits the entry page and the pages that it links to, breadth first, and then copies each. */
class SiteCopier {
  readonly #collector: FileCollector;
  readonly #pagesByPath = new Map<string, VisitedPage>();
  /** By page key, in the order of discovery. */
  readonly #linkUrls = new Map<string, URL>();
  readonly #visitedKeys = new Set<string>();
  readonly #pageErrors: string[] = [];

  constructor(
    private readonly entryPage: VisitedPage,
    private readonly context: CopyOptions & { downloader: Downloader },
  ) {
    this.#collector = new FileCollector(entryPage.source.url.origin, context.downloader);
  }

  async copyPages(typedUrl: URL): Promise<ImportedSite> {
    const { assets, reportStage } = this.context;
    const entryPath = this.#addPage(this.entryPage, typedUrl);
    await this.#visitLinks();
    let site = await Site.create(assets, entryPath, {});
    const candidates: Candidate[] = [];
    for (const [path, page] of this.#pagesByPath) {
      const pageCount = this.#pagesByPath.size;
      reportStage(`Copying and comparing ${path}${pageCount > 1 ? ` (${candidates.length + 1} of ${pageCount})` : ""}`);
      const candidate = await this.#selectCandidate(site, page, path);
      candidates.push(candidate);
      site = candidate.site;
    }
    const failures = new Map(candidates.flatMap((candidate) => [...candidate.failures]));
    return {
      type: "page",
      asset: await site.save(),
      name: formatWebAddress(this.entryPage.source.url),
      path: entryPath,
      pages: site.pagePaths,
      missing: [...failures.keys()].sort(),
      skipped: [],
      match: Math.min(...candidates.map(({ match }) => match)),
      copies: candidates.map(({ path, url, method, match }) => ({ path, url, method, match })),
      warnings: listWarnings({
        candidates,
        failures,
        pageErrors: this.#pageErrors,
        unvisitedCount: [...this.#linkUrls.keys()].filter((key) => !this.#visitedKeys.has(key)).length,
      }),
    };
  }

  #addPage(page: VisitedPage, linkUrl: URL): string {
    const path = this.#collector.registerPage(page, linkUrl);
    if (!this.#pagesByPath.has(path)) this.#pagesByPath.set(path, page);
    for (const url of [linkUrl, page.source.url]) this.#visitedKeys.add(getPageKey(url));
    for (const href of page.linkUrls.filter((href) => URL.canParse(href))) {
      const url = Object.assign(new URL(href), { hash: "" });
      const isPageLink = url.origin === page.source.url.origin && !NON_PAGE_PATH_PATTERN.test(url.pathname);
      if (isPageLink && !this.#linkUrls.has(getPageKey(url))) this.#linkUrls.set(getPageKey(url), url);
    }
    return path;
  }

  async #visitLinks(): Promise<void> {
    const { maxPages, reportStage, signal } = this.context;
    let visitCount = 1;
    // The iterator includes the links that `#addPage` adds during the loop.
    for (const [key, url] of this.#linkUrls) {
      if (this.#visitedKeys.has(key)) continue;
      if (this.#pagesByPath.size >= maxPages || ++visitCount > maxPages + MAX_EXTRA_VISITS) return;
      this.#visitedKeys.add(key);
      reportStage(`Loading ${formatWebAddress(url)} (page ${this.#pagesByPath.size + 1})`);
      try {
        const page = await visitPage(url, this.entryPage.referrerOrigins, this.context);
        if (page.source.url.origin === url.origin) this.#addPage(page, url);
      } catch (error) {
        if (signal.aborted || !(error instanceof AppError) || error.code === "no-browser") throw error;
        if (!(error instanceof NotHtmlError)) this.#pageErrors.push(error.message);
      }
    }
  }

  /** Prefers the served source, which keeps the page's scripts and gives small diffs, unless scripts build the page. */
  async #selectCandidate(site: Site, page: VisitedPage, path: string): Promise<Candidate> {
    const prefersSnapshot = isBuiltByScripts(decodeDownload(page.source), page.visibleText);
    const preferred = await this.#createCandidate(site, page, path, prefersSnapshot ? "snapshot" : "source");
    if (preferred.match >= 1 - MATCH_TOLERANCE) return preferred;
    const alternative = await this.#createCandidate(site, page, path, prefersSnapshot ? "source" : "snapshot");
    return alternative.match > preferred.match + MATCH_TOLERANCE ? alternative : preferred;
  }

  async #createCandidate(
    baseSite: Site,
    page: VisitedPage,
    path: string,
    method: PageCopy["method"],
  ): Promise<Candidate> {
    const { renderer, signal } = this.context;
    const isSource = method === "source";
    // A client-side router may have changed the address to which the snapshot's URLs are relative.
    const [url, html] = isSource
      ? [page.source.url, decodeDownload(page.source)]
      : [new URL(page.url), page.snapshotHtml];
    const collected = await this.#collector.collectFiles(page, { url, path }, html, isSource);
    const site = await baseSite.withFiles(
      Object.fromEntries([...collected.files].filter(([filePath]) => !baseSite.files.has(filePath))),
    );
    const screenshot = await renderer
      .renderImage(await site.getPage(path), { scale: 1 }, signal, URL_IMPORT_LIMITS.renderMs)
      .catch((error) => {
        // A source can hang or crash without its server, and its snapshot may still render.
        if (error instanceof AppError && ["limit", "render-failed"].includes(error.code)) return undefined;
        throw error;
      });
    const match = screenshot ? await measureMatch(page.screenshot, screenshot) : 0;
    return { ...collected, site, path, url: page.source.url.href, method, match };
  }
}

/** Copies the page at `typedUrl`, and up to `maxPages - 1` more of its origin, into a stored site. */
export async function copySite(typedUrl: URL, options: CopyOptions): Promise<ImportedSite> {
  // Requests that a page left open, such as a long poll, end with the import.
  const endController = new AbortController();
  const downloader = new Downloader(typedUrl, options.policy, AbortSignal.any([options.signal, endController.signal]));
  const context = { ...options, downloader };
  try {
    options.reportStage(`Loading ${formatWebAddress(typedUrl)}`);
    return await new SiteCopier(await visitPage(typedUrl, [], context), context).copyPages(typedUrl);
  } finally {
    endController.abort();
  }
}
