import type { Browser, CDPSession, Page } from "playwright";
import { advanceTime, installClock, resetClock } from "../in-page/clock";
import { listCssRules } from "../in-page/css-rules";
import { findScrollPanel, type Layout, measureLayout } from "../in-page/layout";
import { installPageRestrictions } from "../in-page/page-restrictions";
import {
  createPageHelpers,
  finishEntrance,
  finishPage,
  handleResponses,
  installScrollObserver,
  revealContent,
} from "../in-page/wait-until-stable";
import type { EgressProxy } from "../network/egress-proxy";
import type { FileCache } from "../network/file-cache";
import { PageOrigin, type PageWithFonts } from "../network/page-origin";
import { configureDownloadTracking, serveCachedFiles } from "../network/request-cache";
import { createManagedBrowserError, SuspectedPageError } from "../render-errors";
import { raceWithSignal, withTimeout } from "../timeout";
import { MAX_LOG_LINES, NOTE_PREFIX, PageEventRecorder } from "./page-event-recorder";
import { type Arguments, deferCall, RemoteHandle, toSource } from "./remote-call";
import type { Screen } from "./screen";
import { captureInStrips, MAX_SURFACE_PX, type ScreenshotArea } from "./screenshot-strips";
import { isWritable } from "./static-page";
import { canCaptureUnclipped } from "./unclipped-capture";

/** The virtual time in which a page's entrance is expected to end. */
const ENTRANCE_MS = 2_000;
/** Limits a sequence of requests in which each response causes the next, so that polling ends. */
const MAX_REQUEST_ROUNDS = 6;
const RESPONSE_HANDLING_MS = 250;

export const PAGE_HELPERS = deferCall(createPageHelpers, advanceTime, findScrollPanel, listCssRules);

const INIT_SCRIPT = [
  toSource(installPageRestrictions, [MAX_LOG_LINES, NOTE_PREFIX]),
  toSource(installClock, []),
  toSource(installScrollObserver, []),
].join(";");

/** Without a name, each navigation would add a world, and every later document would get a context for each of them. */
const WORLD_NAME = "burnish";

const unclippedCaptureSupport = new WeakMap<Browser, Promise<boolean>>();

export interface LoadOptions {
  /** The result of `getDocumentShellKey`. */
  shellKey?: string;
  /** Runs when the first screen is complete, before the page is scrolled. */
  onFirstScreen?(): Promise<void>;
}

/**
 * A page in its own browser context. Measurements run in an isolated world, which the page's scripts and CSP cannot
 * affect.
 */
export class Tab {
  readonly recorder: PageEventRecorder;
  /** `BrowserPool` sets this for each job. */
  loadTimeoutMs = 9_000;
  /** Set by a job that changes the browser context in a way that `reset` does not undo. */
  isDiscarded = false;
  private readonly crashController = new AbortController();
  /** A damaged asset fails the job with its own error, so that the page is not blamed for a failed request. */
  private readonly origin = new PageOrigin((error) => this.crashController.abort(error));
  private readonly documentSessions: CDPSession[] = [];
  private readonly installedLibraries = new Set<string>();
  private documentUrl = "";
  private isolatedWorldId?: number;
  private frameId = "";
  private shellKey?: string;
  private primedScreen?: Screen;
  private emulatedFlags = { isMobile: false, isTransparent: false, isDark: false };
  private deviceScale = 1;
  private handleCount = 0;
  private pendingCommandCount = 0;

  private constructor(
    readonly page: Page,
    private readonly session: CDPSession,
    private readonly proxy: EgressProxy,
    private readonly isUnclipped: boolean,
  ) {
    this.recorder = new PageEventRecorder(page, this.origin.url, proxy.isNetworkEnabled);
    proxy.addOrigin(this.origin);
    // CDP commands to a crashed page never settle, so `sendCommand` races them with `crashController`.
    page.on("crash", () =>
      this.crashController.abort(
        new SuspectedPageError("render-failed", "The page crashes the browser. It may need too much memory."),
      ),
    );
    page.on("close", () => this.crashController.abort(new Error("The page was closed.")));
  }

  static async open(browser: Browser, proxy: EgressProxy, fileCache: FileCache): Promise<Tab> {
    const context = await browser.newContext({ viewport: null, acceptDownloads: false });
    const page = await context.newPage();
    const [session] = await Promise.all([context.newCDPSession(page), page.addInitScript(INIT_SCRIPT)]);
    // Chromium sends a window a mouse move at (0, 0) after resizing it, which would put an element into `:hover`.
    await session.send("Input.setIgnoreInputEvents", { ignore: true });
    const isUnclipped = unclippedCaptureSupport.get(browser) ?? canCaptureUnclipped(session);
    unclippedCaptureSupport.set(browser, isUnclipped);
    const tab = new Tab(page, session, proxy, await isUnclipped);
    await Promise.all([
      session.send("Page.enable"),
      proxy.isNetworkEnabled && serveCachedFiles(session, fileCache, tab.origin.url),
    ]);
    return tab;
  }

  /** False if a CDP command is still running, or if a page has left state that `reset` does not clear. */
  get isReusable(): boolean {
    const hasPersistentState = this.isDiscarded || this.origin.hasServiceWorker || this.recorder.hasOtherOrigins;
    return this.pendingCommandCount === 0 && !hasPersistentState && !this.crashController.signal.aborted;
  }

  /** Rejects if the tab crashed while idle, and stays pending if it hangs. */
  async assertResponsive(): Promise<Tab> {
    await this.sendCommand("Runtime.evaluate", { expression: "0" });
    return this;
  }

  /** Navigates to `unstyledHtml`, so that the next `loadPage` can write into the document instead of navigating. */
  async primeDocument(screen: Screen, unstyledHtml: string): Promise<void> {
    if (this.primedScreen === screen) return;
    this.primedScreen = this.shellKey = undefined;
    await this.openDocument(this.origin.replaceHtml(unstyledHtml), screen);
    this.primedScreen = screen;
  }

  /** Unloads a page that ran code, and clears everything that it could have stored. Only the site's files stay cached. */
  async reset(screen: Screen, unstyledHtml: string): Promise<void> {
    const { hasRemoteFiles } = this.recorder;
    await this.primeDocument(screen, unstyledHtml);
    await Promise.all([
      // `FileCache` keeps remote files by stricter rules than the browser's.
      hasRemoteFiles && this.sendCommand("Network.clearBrowserCache"),
      this.sendCommand("Storage.clearDataForOrigin", { origin: this.origin.url.origin, storageTypes: "all" }),
      this.sendCommand("Network.clearBrowserCookies"),
      this.sendCommand("Page.resetNavigationHistory"),
      this.evaluate('sessionStorage.clear(); name = ""; history.replaceState(null, "")'),
    ]);
  }

  /** Loads `page`, and puts it into its state after a full scroll: lazy content is loaded and entrances are over. */
  async loadPage(page: PageWithFonts, screen: Screen, options: LoadOptions = {}): Promise<{ isAnimating: boolean }> {
    await this.openDocument(page, screen, options.shellKey);
    const state = await this.waitUntilStable(ENTRANCE_MS, options.onFirstScreen);
    await page.live?.onStable(this);
    return state;
  }

  /** Loads `page` only until its first screen is complete, without scrolling it. */
  async loadFirstScreen(page: PageWithFonts, screen: Screen): Promise<void> {
    await this.openDocument(page, screen);
    await this.waitForEntrance(ENTRANCE_MS);
  }

  /** Resizes to `screen` and waits again, because a resize can load other fonts and images and trigger scripts. */
  async resizeAndWait(screen: Screen): Promise<void> {
    await this.emulateScreen(screen);
    await this.waitUntilStable(0);
  }

  callFunction<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    ...args: NoInfer<Arguments<Args>>
  ): Promise<Awaited<Result>> {
    return this.evaluate(toSource(fn, args)) as Promise<Awaited<Result>>;
  }

  /** Runs deferred `calls` one after another in a single round trip, and returns their results. */
  runCalls<Results extends unknown[]>(
    ...calls: { [Index in keyof Results]: RemoteHandle<Results[Index] | Promise<Results[Index]>> }
  ): Promise<Results> {
    return this.evaluate(`(async () => [${calls.map(({ source }) => `await ${source}`)}])()`) as Promise<Results>;
  }

  async evaluateHandle<Args extends unknown[], Result>(
    fn: (...args: Args) => Result,
    ...args: NoInfer<Arguments<Args>>
  ): Promise<RemoteHandle<Awaited<Result>>> {
    const name = `handle${++this.handleCount}`;
    await this.evaluate(`(async () => { globalThis.${name} = await ${toSource(fn, args)} })()`);
    return new RemoteHandle(name);
  }

  async evaluate(expression: string): Promise<unknown> {
    const request = { expression, contextId: this.isolatedWorldId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.sendCommand("Runtime.evaluate", request).catch((error: Error) => {
      if (!/context|navigated/i.test(error.message) || this.page.isClosed()) throw error;
      throw new SuspectedPageError(
        "render-failed",
        "The page replaces itself with another as it opens. Remove the redirect.",
      );
    });
    if (!exceptionDetails) return result.value;
    const cause = exceptionDetails.exception?.description?.split("\n")[0];
    throw new SuspectedPageError("render-failed", `The page could not be measured (${cause}).`);
  }

  /**
   * Runs `source` in the isolated world, unless it has run in this document. The tab keeps it under `name` for later
   * documents, because sending a large script takes longer than running it.
   */
  async loadLibrary(name: string, source: string): Promise<void> {
    const loaderName = JSON.stringify(`load ${name}`);
    if (!this.installedLibraries.has(name)) {
      await this.sendCommand("Page.addScriptToEvaluateOnNewDocument", {
        source: `globalThis[${loaderName}] = () => { globalThis[${loaderName}] = () => {}; ${source}\n}`,
        worldName: WORLD_NAME,
        runImmediately: true,
      });
      this.installedLibraries.add(name);
    }
    await this.evaluate(`globalThis[${loaderName}]()`);
  }

  /** Opens a CDP session that is detached when the tab loads another document. */
  async openDocumentSession(): Promise<CDPSession> {
    const session = await this.page.context().newCDPSession(this.page);
    this.documentSessions.push(session);
    return session;
  }

  measureLayout(): Promise<Layout> {
    return this.callFunction(measureLayout, findScrollPanel);
  }

  /** Returns a PNG of `area` of the page. Its size is in CSS pixels multiplied by `area.scale`. */
  async takeScreenshot(
    area: ScreenshotArea,
    isBeyondViewport: boolean,
    encoding?: { format: "jpeg"; quality: number },
  ): Promise<Buffer> {
    const clip = { x: 0, y: 0, scale: 1, ...area };
    const pixelRatio = clip.scale * this.deviceScale;
    if (clip.height * pixelRatio > MAX_SURFACE_PX) {
      const image = await captureInStrips(clip, pixelRatio, (strip) => this.takeScreenshot(strip, isBeyondViewport));
      return (encoding ? image.jpeg({ quality: encoding.quality }) : image.png({ compressionLevel: 1 })).toBuffer();
    }
    const options = { clip, captureBeyondViewport: isBeyondViewport && !this.isUnclipped, optimizeForSpeed: true };
    return Buffer.from((await this.sendCommand("Page.captureScreenshot", { ...options, ...encoding })).data, "base64");
  }

  /** Returns a JPEG of the viewport, which is faster to encode and to transfer than a PNG. */
  async takeViewportJpeg(): Promise<Buffer> {
    const options = { format: "jpeg", quality: 80, optimizeForSpeed: true } as const;
    return Buffer.from((await this.sendCommand("Page.captureScreenshot", options)).data, "base64");
  }

  async takeViewportPng(): Promise<Buffer> {
    return Buffer.from((await this.sendCommand("Page.captureScreenshot", { optimizeForSpeed: true })).data, "base64");
  }

  async close(): Promise<void> {
    this.proxy.removeOrigin(this.origin);
    await this.page.context().close();
  }

  /** Resizes without waiting for the page to react. */
  async emulateScreen(screen: Screen): Promise<void> {
    const { width, height, scale = 1, isMobile = false, isTransparent = false, isDark = false } = screen;
    const previous = this.emulatedFlags;
    this.emulatedFlags = { isMobile, isTransparent, isDark };
    this.deviceScale = scale;
    const size = { width, height, screenWidth: width, screenHeight: height };
    await Promise.all([
      this.sendCommand("Emulation.setDeviceMetricsOverride", { ...size, deviceScaleFactor: scale, mobile: isMobile }),
      isDark !== previous.isDark && this.page.emulateMedia({ colorScheme: isDark ? "dark" : "light" }),
      isMobile !== previous.isMobile && this.sendCommand("Emulation.setTouchEmulationEnabled", { enabled: isMobile }),
      isTransparent !== previous.isTransparent &&
        this.sendCommand(
          "Emulation.setDefaultBackgroundColorOverride",
          isTransparent ? { color: { r: 0, g: 0, b: 0, a: 0 } } : {},
        ),
    ]);
  }

  /**
   * The HTML is written into a primed document, or over a page with the same `shellKey` and files. In all other cases
   * the tab navigates, because an overwritten document retains some styles and files.
   */
  private async openDocument(page: PageWithFonts, screen: Screen, shellKey?: string): Promise<void> {
    const { html } = page;
    const hasSameShell = shellKey !== undefined && shellKey === this.shellKey && this.recorder.findings.length === 0;
    const { pageUrl, hasChangedFiles } = this.origin.setPage(page, hasSameShell);
    const canUsePrimedDocument =
      this.primedScreen !== undefined && this.primedScreen.isMobile === screen.isMobile && isWritable(html);
    const shouldWrite =
      !page.live && pageUrl === this.documentUrl && (canUsePrimedDocument || (hasSameShell && !hasChangedFiles));
    this.documentUrl = pageUrl;
    this.primedScreen = undefined;
    this.shellKey = shellKey;
    this.recorder.reset();
    this.handleCount = 0;
    await Promise.all([
      ...this.documentSessions.splice(0).map((session) => session.detach()),
      this.emulateScreen(screen),
      this.proxy.isNetworkEnabled && configureDownloadTracking(this.sendCommand, html),
    ]);
    if (!(await withTimeout(this.loadTimeoutMs, shouldWrite ? this.writeDocument(html) : this.navigateToPage(page)))) {
      this.recorder.recordLoadTimeout();
      await this.sendCommand("Page.stopLoading");
    }
    if (shouldWrite) return;
    this.frameId ||= (await this.sendCommand("Page.getFrameTree")).frameTree.frame.id;
    this.isolatedWorldId = (
      await this.sendCommand("Page.createIsolatedWorld", { frameId: this.frameId, worldName: WORLD_NAME })
    ).executionContextId;
  }

  /** Returns true if the page still has active timers. */
  private async waitForEntrance(entranceMs: number): Promise<boolean> {
    const hasActiveTimers = await this.callFunction(finishEntrance, PAGE_HELPERS, entranceMs);
    return (await this.waitForRequests()) ? this.callFunction(finishEntrance, PAGE_HELPERS, 0) : hasActiveTimers;
  }

  private async waitUntilStable(
    entranceMs: number,
    onFirstScreen?: () => Promise<void>,
  ): Promise<{ isAnimating: boolean }> {
    const hasActiveTimers = await this.waitForEntrance(entranceMs);
    await onFirstScreen?.();
    await this.callFunction(revealContent, PAGE_HELPERS, hasActiveTimers);
    await this.waitForRequests();
    const isAnimating = await this.callFunction(finishPage, PAGE_HELPERS);
    return {
      isAnimating: (await this.waitForRequests()) ? await this.callFunction(finishPage, PAGE_HELPERS) : isAnimating,
    };
  }

  /** Waits for pending requests and for those that their responses cause. Returns true if there were any. */
  private async waitForRequests(): Promise<boolean> {
    let roundCount = 0;
    for (; roundCount < MAX_REQUEST_ROUNDS && (await this.recorder.waitForNetworkIdle()); roundCount++)
      await this.callFunction(handleResponses, PAGE_HELPERS, RESPONSE_HANDLING_MS);
    return roundCount > 0;
  }

  /** Unlike `document.write`, `Page.setDocumentContent` runs microtasks between scripts, as a navigation does. */
  private async writeDocument(html: string): Promise<true> {
    const loadEvent = new Promise((resolve) => this.session.once("Page.loadEventFired", resolve));
    await Promise.all([
      this.callFunction(resetClock),
      this.sendCommand("Page.setDocumentContent", { frameId: this.frameId, html }),
    ]);
    await raceWithSignal(loadEvent, this.crashController.signal);
    return true;
  }

  private async navigateToPage(page: PageWithFonts): Promise<true> {
    await (page.live
      ? page.live.navigate(this.page)
      : this.page.goto(this.documentUrl, { timeout: 0 }).catch((error: Error) => {
          // The page's host name exists only in the egress proxy, so the browser did not use that proxy.
          throw error.message.includes("ERR_NAME_NOT_RESOLVED") ? createManagedBrowserError() : error;
        }));
    return true;
  }

  private readonly sendCommand: CDPSession["send"] = (method, params) => {
    this.pendingCommandCount++;
    return raceWithSignal(this.session.send(method, params), this.crashController.signal).finally(
      () => this.pendingCommandCount--,
    );
  };
}
