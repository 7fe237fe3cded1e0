import type { BrowserStatus } from "../../src/core/browser";
import { hasUnfinishedChecks } from "../../src/core/iteration/capture";
import type { CaptureOptions, PageInput, Renderer, ServedPage } from "../render/types";
import type { AssetStore } from "../storage/assets/asset-store";
import type { Environment } from "../storage/environment";
import type * as Operations from "./renderer-operations";

function toServedPage(page: PageInput): ServedPage {
  return typeof page === "string" ? { html: page } : page;
}

/** Combines the browser pool, screenshots and audits. Their modules are loaded on first use. */
export function createRenderer(environment: Environment, assets: AssetStore): Renderer {
  let status: BrowserStatus = { sandboxWarning: null };
  const statusListeners = new Set<() => void>();
  function setStatus(nextStatus: BrowserStatus): void {
    if (nextStatus.sandboxWarning === status.sandboxWarning) return;
    status = nextStatus;
    for (const listener of statusListeners) listener();
  }

  let operationsPromise: Promise<typeof Operations & { pool: Operations.BrowserPool }> | undefined;
  function loadOperations(): NonNullable<typeof operationsPromise> {
    operationsPromise ??= import("./renderer-operations").then((operations) => ({
      ...operations,
      pool: new operations.BrowserPool(environment, setStatus, operations.warmUpAudit),
    }));
    return operationsPromise;
  }

  return {
    capture: async (page, signal, { onFirstScreen } = {}) => {
      const { pool, capturePage } = await loadOperations();
      // An attempt that was aborted or timed out can still be storing its first screen.
      let isSettled = false;
      const options: CaptureOptions = {
        onFirstScreen: onFirstScreen && ((screenshot): unknown => isSettled || onFirstScreen(screenshot)),
      };
      return pool
        .run(signal, (openTab, timeoutMs) => capturePage(openTab, assets, toServedPage(page), timeoutMs, options))
        .finally(() => (isSettled = true));
    },
    completeChecks: async (page, capture, signal) => {
      if (!hasUnfinishedChecks(capture.findings)) return capture;
      const { pool, auditFullPage, WHOLE_PAGE_TIMEOUT_MS } = await loadOperations();
      const findings = await pool.run(
        signal,
        (openTab, timeoutMs, pause) => auditFullPage(openTab, toServedPage(page), timeoutMs, pause),
        WHOLE_PAGE_TIMEOUT_MS,
      );
      return { ...capture, findings };
    },
    audit: async (page, signal) => {
      const { pool, runCompleteAudit } = await loadOperations();
      return runCompleteAudit(pool, page, signal);
    },
    takeScreenshot: async (page, options, signal) => {
      const { pool, takeScreenshot, storeScreenshot } = await loadOperations();
      const { png, ...warnings } = await pool.run(signal, (openTab) =>
        takeScreenshot(openTab, toServedPage(page), { ...options, isTransparent: true }),
      );
      return { ...(await storeScreenshot(assets, png)), ...warnings };
    },
    renderImage: async (page, options, signal, timeoutMs) => {
      const { pool, takeScreenshot } = await loadOperations();
      return (await pool.run(signal, (openTab) => takeScreenshot(openTab, toServedPage(page), options), timeoutMs)).png;
    },
    captureViewport: async (page, viewport, signal) => {
      const { pool, captureViewport } = await loadOperations();
      return pool.run(signal, (openTab) => captureViewport(openTab, page, viewport));
    },
    rasterizeSvg: async (markup, size, signal) => {
      const { pool, rasterizeSvg } = await loadOperations();
      return pool.run(signal, (openTab) => rasterizeSvg(openTab, markup, size));
    },
    checkLayout: async (page, size, signal) => {
      const { pool, checkLayout } = await loadOperations();
      return pool.run(signal, (openTab) => checkLayout(openTab, toServedPage(page), size));
    },
    inspectElements: async (page, targets, signal) => {
      const { pool, inspectElements } = await loadOperations();
      return pool.run(signal, (openTab) => inspectElements(openTab, page, targets));
    },
    compareElements: async (before, after, signal) => {
      const { pool, compareElements, WHOLE_PAGE_TIMEOUT_MS } = await loadOperations();
      return pool.run(signal, (openTab) => compareElements(openTab, before, after), WHOLE_PAGE_TIMEOUT_MS);
    },
    inspectFindings: async (page, findings, signal) => {
      const { pool, inspectFindings } = await loadOperations();
      return pool.run(signal, (openTab) => inspectFindings(openTab, page, findings));
    },
    runInTab: async (page, job, signal, timeoutMs) => {
      const { pool } = await loadOperations();
      return pool.run(signal, async (openTab) => job(await openTab(page && { page, purpose: "desktop" })), timeoutMs);
    },
    printPdf: async (page, signal) => {
      const { pool, printPdf } = await loadOperations();
      return pool.run(signal, (openTab) => printPdf(openTab, toServedPage(page)));
    },
    toModelParts: async (capture) => (await loadOperations()).toModelParts(assets, capture),
    fixFindings: async (page, signal, options) => {
      const { pool, fixFindings } = await loadOperations();
      return fixFindings(pool, toServedPage(page), signal, options);
    },
    warmUp: () => {
      // A launch error is ignored here, because the next render reports it.
      loadOperations()
        .then(({ pool }) => pool.warmUp())
        .catch(() => {});
    },
    getStatus: () => status,
    onStatusChange: (listener) => statusListeners.add(listener),
    close: async () => (await operationsPromise)?.pool.close(),
  };
}
