import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { CustomResponse } from "proxy-chain";
import type { ServedPage } from "../types";
import { getPageUrlPath, serveFile } from "./static-files";

export interface PageWithFonts extends ServedPage {
  /** Base64 font data, keyed by URL path on the page's origin. */
  fonts?: ReadonlyMap<string, string>;
}

interface ServedFile {
  /** Undefined if the file was not found. */
  asset: string | undefined;
  isCached: boolean;
  /** The text of a stylesheet. */
  css?: string;
}

const IMMUTABLE = "max-age=86400, immutable";
/** These files are expensive to decode and rarely edited. All others are requested again for each document. */
const CACHED_TYPE_PATTERN = /^(image|font)\/|^text\/javascript/;

/**
 * The origin from which one tab loads its pages. The browser caches some of its files, so the origin moves to a new
 * hostname when a page has another version of one of them.
 */
export class PageOrigin {
  /** A unique domain under `localhost`, which makes the page a secure context, as it is when published. */
  readonly domain = `${randomUUID()}.localhost`;
  /** `setPage` mutates the hostname. Subdomains of `domain` share a renderer process. */
  readonly url = new URL(`http://v0.${this.domain}/`);
  hasServiceWorker = false;
  private page?: PageWithFonts;
  private version = 0;
  private readonly servedFiles = new Map<string, ServedFile>();

  /** `onReadError` receives the error for a missing or damaged asset. */
  constructor(private readonly onReadError: (error: unknown) => void) {}

  /**
   * Returns the URL of `page`, and whether any file that was served before has changed. `hasSameShell` is true if `page`
   * runs no code and has the stylesheet links of the previous page.
   */
  setPage(page: PageWithFonts, hasSameShell: boolean): { pageUrl: string; hasChangedFiles: boolean } {
    this.page = page;
    const changedFiles = [...this.servedFiles].filter(([urlPath, { asset }]) => findAsset(page, urlPath) !== asset);
    // Each row of a layout has its own photo, and lacks those of the other rows.
    if (hasSameShell && changedFiles.every(([urlPath]) => !findAsset(page, urlPath) && !this.mayRequest(page, urlPath)))
      return { pageUrl: this.url.origin + getPageUrlPath(page), hasChangedFiles: false };
    for (const [urlPath] of changedFiles) this.servedFiles.delete(urlPath);
    if (changedFiles.some(([, { isCached }]) => isCached)) {
      this.url.hostname = `v${++this.version}.${this.domain}`;
      this.servedFiles.clear();
    }
    return { pageUrl: this.url.origin + getPageUrlPath(page), hasChangedFiles: changedFiles.length > 0 };
  }

  /** Returns the current page with other HTML. Serving it keeps the cached files. */
  replaceHtml(html: string): ServedPage {
    return { html, path: this.page?.path, site: this.page?.site };
  }

  async respond({ method = "GET", url: href = "", headers }: IncomingMessage): Promise<CustomResponse> {
    const { page } = this;
    const url = new URL(href);
    if (!page || url.host !== this.url.host) return { statusCode: 404 };
    const font = page.fonts?.get(url.pathname);
    if (font) return { headers: { "Cache-Control": IMMUTABLE }, body: Buffer.from(font, "base64") };
    this.hasServiceWorker ||= "service-worker" in headers;
    try {
      const response = await serveFile(page, { method, url, range: headers.range });
      const contentType = response.headers["Content-Type"] ?? "";
      // A response that outlives its page is not cached, because `setPage` has not compared it with the next one.
      const isCached = page === this.page && CACHED_TYPE_PATTERN.test(contentType);
      if (url.pathname !== getPageUrlPath(page) && !this.servedFiles.get(url.pathname)?.isCached)
        this.servedFiles.set(url.pathname, {
          asset: findAsset(page, url.pathname),
          isCached,
          css: contentType.startsWith("text/css") ? response.body?.toString() : undefined,
        });
      return {
        statusCode: response.status,
        headers: { ...response.headers, "Cache-Control": isCached ? IMMUTABLE : "no-cache" },
        body: response.body,
      };
    } catch (error) {
      if (page === this.page) this.onReadError(error);
      return { statusCode: 500 };
    }
  }

  /** Returns false only if neither `page` nor a served stylesheet names the file at `urlPath`. */
  private mayRequest(page: ServedPage, urlPath: string): boolean {
    // A name with other characters can be written with several escapes.
    const filename = /\/([\w.-]+)$/.exec(urlPath)?.[1];
    if (!filename || this.servedFiles.get(urlPath)?.css !== undefined) return true;
    return page.html.includes(filename) || [...this.servedFiles.values()].some(({ css }) => css?.includes(filename));
  }
}

function findAsset({ site }: ServedPage, urlPath: string): string | undefined {
  return site?.files.get(site.findPath(urlPath) ?? "")?.asset;
}
