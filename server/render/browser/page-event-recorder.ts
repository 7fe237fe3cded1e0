import type { ConsoleMessage, Page, Request } from "playwright";
import { truncateText } from "../../../src/core/format";
import { type Finding, type FindingKind, MAX_FINDINGS_PER_KIND } from "../../../src/core/iteration/capture";
import { NETWORK_OFF_CAUSE } from "../../../src/core/iteration/network-findings";
import { PROXY_ERROR_STATUS } from "../network/egress-proxy";
import { withTimeout } from "../timeout";

export const MAX_LOG_LINES = 200;
/** The prefix of console messages that the renderer's init script sends as capture notes. */
export const NOTE_PREFIX = "\u2063note ";
const MAX_LINE_LENGTH = 1_000;
const MAX_NOTES = 50;
const NETWORK_IDLE_TIMEOUT_MS = 2_000;
/** The additional time for the site's own files, which are late only on a busy machine. */
const OWN_REQUEST_TIMEOUT_MS = 4_000;

const AWAITED_RESOURCE_TYPES = new Set(["document", "script", "stylesheet", "font", "image", "fetch", "xhr"]);
const RESOURCE_LABELS: Partial<Record<string, string>> = {
  document: "frame",
  fetch: "request",
  xhr: "request",
  other: "file",
};

/** Records a page's console messages, uncaught errors, failed requests, dialogs and popups. */
export class PageEventRecorder {
  readonly notes = new Set<string>();
  /** The URL paths that were requested from the page's own origin, including those that were cached or not found. */
  readonly requestedUrlPaths = new Set<string>();
  /** True if the page has opened a window or a frame of another origin, whose storage `Tab.reset` does not clear. */
  hasOtherOrigins = false;
  hasRemoteFiles = false;
  /** Receives each entry of `requestedUrlPaths`, for a job that loads several documents. */
  onOwnRequest?: (urlPath: string) => void;
  private readonly consoleLines: string[] = [];
  private readonly findingsByKey = new Map<string, Finding>();
  private readonly countsByKind = new Map<FindingKind, number>();
  private readonly pendingRequests = new Set<Request>();
  /** Pending requests that have exceeded a timeout, and are not awaited again. */
  private readonly overdueRequests = new WeakSet<Request>();
  private onNetworkIdle?: () => void;

  constructor(
    page: Page,
    private readonly pageUrl: URL,
    private readonly isNetworkEnabled: boolean,
  ) {
    page.on("console", (message) => this.handleConsoleMessage(message));
    page.on("pageerror", ({ name, message }) => {
      const text = this.sanitizeMessage(`Uncaught ${name ? `${name}: ` : ""}${message}`);
      this.addLogLine(`[error] ${text}`);
      this.addFinding({ kind: "error", message: text });
    });
    page.on("dialog", (dialog) => {
      this.addNote(
        `The page opens a dialog (${dialog.type()}: “${truncateText(dialog.message(), 100)}”), which was dismissed.`,
      );
      dialog.dismiss().catch(() => {});
    });
    page.on("popup", (popup) => {
      this.hasOtherOrigins = true;
      this.addNote("The page opens another window, which was closed.");
      popup.close().catch(() => {});
    });
    page.on("request", (request) => this.handleRequestStart(request));
    page.on("requestfinished", (request) => this.handleRequestEnd(request));
    page.on("response", (response) => {
      const status = response.status();
      if (status >= 400)
        this.recordFailedRequest(response.request(), status < PROXY_ERROR_STATUS ? `answered ${status}` : undefined);
    });
    page.on("requestfailed", (request) => {
      const error = request.failure()?.errorText ?? "";
      if (error === "csp") this.recordFailedRequest(request, "is blocked by the page's own Content-Security-Policy");
      else if (error !== "net::ERR_ABORTED") this.recordFailedRequest(request);
      this.handleRequestEnd(request);
    });
  }

  private get awaitedRequests(): Request[] {
    return [...this.pendingRequests].filter((request) => !this.overdueRequests.has(request));
  }

  /** Uncaught errors and failed requests, sorted by message so that the order is deterministic. */
  get findings(): Finding[] {
    for (const request of this.pendingRequests) this.recordFailedRequest(request, "did not arrive in time");
    return [...this.findingsByKey.values()].sort((a, b) => a.message.localeCompare(b.message));
  }

  /** The console's lines, then the failed requests. Those are sorted, because requests fail in no fixed order. */
  get logs(): string[] {
    const failedRequests = this.findings.filter(({ kind }) => kind === "failed-request");
    return [...this.consoleLines, ...failedRequests.map(({ message }) => `[error] ${message}`)].slice(0, MAX_LOG_LINES);
  }

  reset(): void {
    this.hasRemoteFiles = false;
    this.consoleLines.length = 0;
    for (const collection of [
      this.notes,
      this.findingsByKey,
      this.countsByKind,
      this.pendingRequests,
      this.requestedUrlPaths,
    ])
      collection.clear();
  }

  /** Waits until no request is pending, or for a timeout. Returns false at once if there is no request to wait for. */
  async waitForNetworkIdle(): Promise<boolean> {
    if (this.awaitedRequests.length === 0) return false;
    const networkIdle = new Promise<true>((resolve) => {
      this.onNetworkIdle = (): void => resolve(true);
    });
    const isIdle =
      (await withTimeout(NETWORK_IDLE_TIMEOUT_MS, networkIdle)) ??
      (this.awaitedRequests.some((request) => this.isOwnRequest(request)) &&
        (await withTimeout(OWN_REQUEST_TIMEOUT_MS, networkIdle)));
    if (!isIdle) for (const request of this.pendingRequests) this.overdueRequests.add(request);
    return true;
  }

  /** Adds a `not-checked` finding, because content that did not load was not measured. */
  recordLoadTimeout(): void {
    this.addNote("The page did not finish loading in time, and is shown as far as it had loaded.");
    this.addFinding({
      kind: "not-checked",
      message: "The page did not finish loading in time, so a part of it may be missing.",
    });
  }

  addNote(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text);
  }

  private handleConsoleMessage(message: ConsoleMessage): void {
    const text = this.sanitizeMessage(message.text());
    if (text.startsWith(NOTE_PREFIX)) this.addNote(text.slice(NOTE_PREFIX.length));
    // Chromium's message omits the URL and the real cause. `recordFailedRequest` records both.
    else if (!text.startsWith("Failed to load resource")) this.addLogLine(`[${message.type()}] ${text}`);
  }

  private addLogLine(line: string): void {
    if (this.consoleLines.length < MAX_LOG_LINES) this.consoleLines.push(line);
    else this.addNote(`The console printed more than ${MAX_LOG_LINES} lines. The rest are left out.`);
  }

  private addFinding(finding: Finding, key = finding.message): void {
    if (this.findingsByKey.has(key)) return;
    const count = this.countsByKind.get(finding.kind) ?? 0;
    if (count >= MAX_FINDINGS_PER_KIND) {
      this.addNote(`Only the first ${MAX_FINDINGS_PER_KIND} ${finding.kind} findings are listed.`);
      return;
    }
    this.countsByKind.set(finding.kind, count + 1);
    this.findingsByKey.set(key, finding);
  }

  private recordFailedRequest(request: Request, reason?: string): void {
    const url = request.url();
    if (url === `${this.pageUrl.href}favicon.ico` || !url.startsWith("http")) return;
    const defaultCause = this.isNetworkEnabled ? "is unreachable, or not on the public internet" : NETWORK_OFF_CAUSE;
    const cause = this.isOwnRequest(request) && reason === "answered 404" ? "did not come with the page" : reason;
    const resourceLabel = RESOURCE_LABELS[request.resourceType()] ?? request.resourceType();
    const message = `The ${resourceLabel} ${truncateText(this.sanitizeMessage(url), 200)} did not load: it ${cause ?? defaultCause}.`;
    this.addFinding({ kind: "failed-request", message }, url);
  }

  private isOwnRequest(request: Request): boolean {
    return request.url().startsWith(this.pageUrl.href);
  }

  private handleRequestStart(request: Request): void {
    const resourceType = request.resourceType();
    if (this.isOwnRequest(request)) {
      const { pathname } = new URL(request.url());
      this.requestedUrlPaths.add(pathname);
      this.onOwnRequest?.(pathname);
    } else if (resourceType === "document") {
      // A frame from the web is awaited only by the load event, because an advertisement can load without end.
      this.hasOtherOrigins ||= this.isNetworkEnabled;
      return;
    } else this.hasRemoteFiles ||= this.isNetworkEnabled && request.url().startsWith("http");
    if (AWAITED_RESOURCE_TYPES.has(resourceType)) this.pendingRequests.add(request);
  }

  private handleRequestEnd(request: Request): void {
    this.pendingRequests.delete(request);
    if (this.awaitedRequests.length === 0) this.onNetworkIdle?.();
  }

  /** Truncates `text` and removes `pageUrl`, which is random and would make messages differ between renders. */
  private sanitizeMessage(text: string): string {
    return truncateText(text, MAX_LINE_LENGTH)
      .replaceAll(this.pageUrl.href, "")
      .replaceAll(this.pageUrl.host, "this-page");
  }
}
