import type { Frame, Page, Route } from "playwright";
import { AppError } from "../../../src/core/errors";
import { DESKTOP } from "../../../src/core/iteration/capture";
import { URL_IMPORT_LIMITS } from "../../../src/core/url-import";
import type { Tab } from "../../render/browser/tab";
import { withTimeout } from "../../render/timeout";
import type { Renderer } from "../../render/types";
import { detectEncoding } from "../encoding";
import { type Download, DownloadError, type Downloader } from "./downloader";
import { type DocumentState, serializeDocument } from "./in-page/serialize-document";

/** A GET request that the page sent while it was rendered. */
export interface PageRequest {
  url: URL;
  /** Playwright's resource type, such as `image` or `script`. */
  type: string;
  isData: boolean;
  isPending: boolean;
}

export interface RenderedPage extends DocumentState {
  screenshot: Buffer;
  requests: PageRequest[];
  /** The first request that got no response, with the reason. */
  firstFailure?: DownloadError;
  /** The address to which a script or a `<meta>` refresh tried to navigate. */
  redirectUrl?: string;
}

/** A page that polls or streams never becomes idle, so its requests are awaited for at most this long. */
const NETWORK_IDLE_TIMEOUT_MS = 10_000;
const MAX_IDLE_ROUNDS = 6;
/** Requests of these types never end, or only report the visit. */
const BLOCKED_TYPES = ["eventsource", "ping", "cspviolationreport"];
/** The body is already decoded, and the `Downloader` holds the cookies. */
const OMITTED_HEADER_PATTERN = /^(content-(encoding|length)|transfer-encoding|connection|set-cookie)$/;

type RedirectRecord = { burnishRedirectUrl?: string };

/** An init script. The renderer cancels the navigation itself. */
function recordRedirect(): void {
  navigation.addEventListener("navigate", ({ destination }) => {
    if (!destination.sameDocument) (window as RedirectRecord).burnishRedirectUrl ??= destination.url;
  });
}

function fulfillRoute(route: Route, { status, headers, body }: Download): Promise<void> {
  const entries = Object.entries(headers).filter(([name]) => !OMITTED_HEADER_PATTERN.test(name));
  return route.fulfill({
    status,
    body,
    headers: Object.fromEntries(entries.map(([name, value]) => [name, String(value)])),
  });
}

/** Without a declaration, Chromium decodes UTF-8 as windows-1252, and the copy would differ from the garbled page. */
function withCharset(page: Download): Download {
  if (/charset=/i.test(page.headers["content-type"] ?? "")) return page;
  const contentType = `${page.mimeType || "text/html"}; charset=${detectEncoding(page.body)}`;
  return { ...page, headers: { ...page.headers, "content-type": contentType } };
}

/** An `about:blank` frame belongs to the origin of its parent, so every ancestor counts. */
function isInForeignFrame(frame: Frame | null, origin: string): boolean {
  if (!frame) return false;
  const isForeign = /^https?:/.test(frame.url()) && new URL(frame.url()).origin !== origin;
  return isForeign || isInForeignFrame(frame.parentFrame(), origin);
}

/** Answers the requests of one page from the `Downloader`, because the browser itself can reach no local address. */
class RequestInterceptor {
  readonly requests: PageRequest[] = [];
  firstFailure?: DownloadError;
  readonly #pendingRequests = new Set<Promise<unknown>>();

  constructor(
    private readonly source: Download,
    private readonly referrerOrigins: readonly string[],
    private readonly downloader: Downloader,
  ) {}

  async navigate(page: Page): Promise<void> {
    await page.addInitScript(recordRedirect);
    await page.route("**/*", (route) => {
      const request = this.#handleRoute(route).catch((error: unknown) => {
        if (error instanceof DownloadError) this.firstFailure ??= error;
        // `abort` fails only if the tab has closed.
        return route.abort().catch(() => {});
      });
      this.#pendingRequests.add(request);
      return request.finally(() => this.#pendingRequests.delete(request));
    });
    await page.goto(this.source.url.href, { timeout: 0 });
  }

  /** A response can cause further requests, as when a script loads data and then the images that it names. */
  async waitForIdle(tab: Tab): Promise<void> {
    const deadline = performance.now() + NETWORK_IDLE_TIMEOUT_MS;
    for (let round = 0; round < MAX_IDLE_ROUNDS && this.#pendingRequests.size > 0; round++) {
      await withTimeout(Math.max(deadline - performance.now(), 0), Promise.all(this.#pendingRequests));
      await tab.resizeAndWait(DESKTOP);
      if (performance.now() > deadline) return;
    }
  }

  async #handleRoute(route: Route): Promise<void> {
    const request = route.request();
    const [url, type, method, frame] = [
      new URL(request.url()),
      request.resourceType(),
      request.method(),
      request.frame(),
    ];
    const { origin } = this.source.url;
    if (request.isNavigationRequest() && !frame.parentFrame()) return fulfillRoute(route, withCharset(this.source));
    if (BLOCKED_TYPES.includes(type)) return route.abort();
    // A frame of another origin is not copied. It loads through the renderer's proxy, as it will in the copy.
    if (isInForeignFrame(frame, origin) || (request.isNavigationRequest() && url.origin !== origin))
      return route.continue();

    const isData = type === "fetch" || type === "xhr";
    const pageRequest = { url, type, isData, isPending: true };
    if (method === "GET") this.requests.push(pageRequest);
    const download = await this.downloader
      .download(url, {
        method,
        headers: request.headers(),
        body: request.postDataBuffer() ?? undefined,
        referrerOrigins: this.referrerOrigins,
        isData,
      })
      .finally(() => Object.assign(pageRequest, { isPending: false }));
    // The URLs in a stylesheet or a module are relative to its final address, which only a redirect tells the browser.
    const needsRedirect =
      /stylesheet|script/.test(type) && download.url.origin !== origin && download.url.href !== url.href;
    return needsRedirect
      ? route.fulfill({ status: 302, headers: { location: download.url.href } })
      : fulfillRoute(route, download);
  }
}

/** Renders the downloaded page `source` at its own address, in the same way as the renderer will render its copy. */
export async function renderLivePage(
  source: Download,
  referrerOrigins: readonly string[],
  { downloader, renderer, signal }: { downloader: Downloader; renderer: Renderer; signal: AbortSignal },
): Promise<RenderedPage> {
  const interceptor = new RequestInterceptor(source, referrerOrigins, downloader);
  let state: Omit<RenderedPage, "screenshot" | "requests"> | undefined;
  async function readState(tab: Tab): Promise<void> {
    await interceptor.waitForIdle(tab);
    const redirectUrl = await tab.page.evaluate(() => (window as RedirectRecord).burnishRedirectUrl);
    state = { ...(await tab.callFunction(serializeDocument)), redirectUrl };
  }
  const live = { navigate: (page: Page): Promise<void> => interceptor.navigate(page), onStable: readState };
  const screenshot = await renderer.renderImage({ html: "", live }, { scale: 1 }, signal, URL_IMPORT_LIMITS.renderMs);
  if (!state) throw new AppError("internal", "The renderer returned a screenshot without calling `onStable`.");
  return { ...state, screenshot, requests: interceptor.requests, firstFailure: interceptor.firstFailure };
}
