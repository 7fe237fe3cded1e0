import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { Browser, BrowserType, LaunchOptions } from "playwright";
import type { BrowserStatus } from "../../../src/core/browser";
import { AppError } from "../../../src/core/errors";
import { EgressProxy } from "../network/egress-proxy";
import { FileCache } from "../network/file-cache";
import { withTimeout } from "../timeout";
import { Tab } from "./tab";
import { TabPool, type TabRequest, type WarmUpTab } from "./tab-pool";

const RESPONSE_TIMEOUT_MS = 8_000;

const CHROMIUM_ARGS = [
  // Disable traffic that bypasses the proxy: WebRTC over UDP (headless shells and full browsers use different flags),
  // QUIC and DNS lookups.
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // Make rasterization deterministic and independent of earlier frames.
  "--disable-partial-raster",
  "--disable-lcd-text",
  "--font-render-hinting=none",
  // Otherwise a large image with `decoding="async"` is left out of the first frame that shows it, which is the screenshot.
  "--disable-checker-imaging",
  // Past the default limit of 512 MB for raster tiles, parts of a tall page with many layers are left out.
  "--force-gpu-mem-available-mb=4096",
  // `mainFrameClipsContent` is explained in `canCaptureUnclipped`. The other settings are Playwright's, which this replaces.
  "--blink-settings=mainFrameClipsContent=false,primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
  // A navigation keeps its frame and compositor, which saves a third of its time. The first feature is Playwright's.
  "--enable-features=CDPScreenshotNewSurface,RenderDocument:level/crashed-frame",
  // Each raster tile is a shared memory mapping, and a full page would need hundreds at the default size.
  "--default-tile-width=1280",
  "--default-tile-height=1024",
  // Pages are short-lived, so raise the JIT thresholds and collect garbage less often.
  "--js-flags=--invocation-count-for-maglev=20000,--invocation-count-for-turbofan=60000,--min-semi-space-size=16",
];

/** Matches the launch errors of Chromium and Playwright on a system that does not permit the sandbox. */
const SANDBOX_ERROR_PATTERN =
  /sandboxing failed|No usable sandbox|SUID sandbox helper|Failed to move to new namespace|sandbox\/linux\//;
const SANDBOX_RISK_MESSAGE = "A malicious page could exploit a browser bug to read your files and keys.";

/**
 * Loading Playwright blocks the event loop, so each of its two bundles gets a turn of its own. `import` would take half
 * as long again, because Node first scans a bundle for its exports.
 */
async function loadChromium(): Promise<BrowserType> {
  const requireModule = createRequire(createRequire(import.meta.url).resolve("playwright"));
  await setImmediate();
  try {
    requireModule("playwright-core/lib/utilsBundle");
  } catch {
    // Another version of Playwright may not export this bundle, and then loads in one turn.
  }
  await setImmediate();
  const { chromium } = requireModule("playwright");
  await setImmediate();
  return chromium;
}

/** Launches Chromium with the OS sandbox, and without it only if the sandbox is unavailable. */
async function launchChromium(options: LaunchOptions): Promise<{ browser: Browser; status: BrowserStatus }> {
  const chromium = await loadChromium();
  const launchUnsandboxed = async (cause: string, remedy: string): ReturnType<typeof launchChromium> => ({
    browser: await chromium.launch({ ...options, chromiumSandbox: false }),
    status: {
      sandboxWarning: `Pages are rendered without Chromium’s sandbox, because ${cause}. ${SANDBOX_RISK_MESSAGE} ${remedy}`,
    },
  });
  if (process.getuid?.() === 0) return launchUnsandboxed("Burnish runs as root", "Run Burnish as another user.");
  try {
    return { browser: await chromium.launch({ ...options, chromiumSandbox: true }), status: { sandboxWarning: null } };
  } catch (error) {
    if (!SANDBOX_ERROR_PATTERN.test((error as Error).message)) throw error;
    return launchUnsandboxed(
      "this system does not permit it",
      "Allow unprivileged user namespaces, or set BURNISH_BROWSER to an installed Google Chrome.",
    );
  }
}

/** A running Chromium process with its egress proxy and its pool of pre-opened tabs. */
export class WarmBrowser {
  /** The number of running jobs, which `BrowserPool` maintains. */
  jobCount = 0;
  private readonly tabPool: TabPool;
  /** Background jobs reuse only their own tabs, so that a capture always finds its tabs ready. */
  private readonly backgroundTabPool: TabPool;
  private isUnresponsive = false;

  private constructor(
    private readonly browser: Browser,
    proxy: EgressProxy,
    private readonly pid: number | undefined,
    readonly status: BrowserStatus,
    warmUpTab: WarmUpTab,
  ) {
    const fileCache = new FileCache();
    const openTab = (): Promise<Tab> => Tab.open(browser, proxy, fileCache);
    this.tabPool = new TabPool(openTab, warmUpTab);
    this.backgroundTabPool = new TabPool(openTab, warmUpTab);
  }

  static async launch(executablePath: string, isNetworkEnabled: boolean, warmUpTab: WarmUpTab): Promise<WarmBrowser> {
    const proxy = new EgressProxy(isNetworkEnabled);
    try {
      const { browser, status } = await launchChromium({
        executablePath,
        args: CHROMIUM_ARGS,
        // Without `<-loopback>`, Chromium bypasses the proxy for loopback addresses.
        proxy: { server: await proxy.listen(), bypass: "<-loopback>" },
        timeout: 30_000,
        handleSIGINT: false,
        handleSIGTERM: false,
        handleSIGHUP: false,
      });
      browser.on("disconnected", () => void proxy.close());
      const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
      return new WarmBrowser(browser, proxy, processInfo.find(({ type }) => type === "browser")?.id, status, warmUpTab);
    } catch (error) {
      await proxy.close();
      const { message } = error as Error;
      // The browser's own output follows Playwright's first line, and names a missing system library.
      const cause = /error while loading shared libraries: [^:\n]+/.exec(message)?.[0] ?? message.split("\n")[0];
      throw new AppError("no-browser", `${executablePath} did not start (${cause}). Run “burnish doctor”.`);
    }
  }

  get isAlive(): boolean {
    return this.browser.isConnected() && !this.isUnresponsive;
  }

  acquireTab(request: TabRequest | undefined, isBackground: boolean): Promise<Tab> {
    const pool = isBackground ? this.backgroundTabPool : this.tabPool;
    return this.killOnTimeout(pool.acquireTab(request).then((tab) => tab.assertResponsive()));
  }

  /** Returns true if `tab` will be reused. Otherwise the caller must call `closeTab`. */
  releaseTab(tab: Tab, isBackground: boolean): boolean {
    return (isBackground ? this.backgroundTabPool : this.tabPool).releaseTab(tab);
  }

  /** Closes `tab`, which also terminates a script in an infinite loop. */
  async closeTab(tab: Tab): Promise<void> {
    await this.killOnTimeout(tab.close()).catch(() => {});
  }

  /** Updates `isAlive` by probing the browser, because commands fail shortly before a disconnect is reported. */
  async checkHealth(): Promise<void> {
    if (!this.isAlive) return;
    await this.killOnTimeout(this.browser.newBrowserCDPSession().then((session) => session.detach())).catch(() => {
      this.isUnresponsive = true;
    });
  }

  prepareForCapture(): void {
    if (this.isAlive) this.tabPool.prepareForCapture();
  }

  replenishTabs(): void {
    if (this.isAlive) this.tabPool.replenishTabs();
  }

  async close(): Promise<void> {
    await this.killOnTimeout(this.browser.close()).catch(() => {});
  }

  /**
   * Awaits an `operation` that no page can delay. After `RESPONSE_TIMEOUT_MS` the browser is considered hung, and is
   * killed so that another can be launched.
   */
  private async killOnTimeout<Result>(operation: Promise<Result>): Promise<Result> {
    const outcome = await withTimeout(
      RESPONSE_TIMEOUT_MS,
      operation.then((result) => ({ result })),
    );
    if (outcome) return outcome.result;
    if (this.isAlive && this.pid) {
      this.isUnresponsive = true;
      process.kill(this.pid, "SIGKILL");
    }
    throw new Error(`The browser did not respond within ${RESPONSE_TIMEOUT_MS} ms.`);
  }
}
