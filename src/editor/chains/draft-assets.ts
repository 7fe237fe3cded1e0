import { api } from "../../client/api";
import { findAssetIds } from "../../core/workflow/asset-fields";
import { createRandomId } from "../document/ids";

const BROWSER_ID_KEY = "burnish.browser-id";
/** The server retains a new upload for weeks, so a long interval is safe. */
const REPORT_INTERVAL_MS = 60_000;

/**
 * Reports the assets that this browser's drafts reference, so that the server's garbage collection retains them, until
 * the returned function is called.
 */
export function watchDraftAssets(): () => void {
  let lastReportedAssets: string | undefined;

  async function reportAssets(): Promise<void> {
    const assets = [...new Set(findAssetIds(JSON.stringify(localStorage)))].sort();
    const storedBrowserId = localStorage.getItem(BROWSER_ID_KEY);
    if (String(assets) === lastReportedAssets || (assets.length === 0 && !storedBrowserId)) return;
    const browserId = storedBrowserId ?? createRandomId();
    localStorage.setItem(BROWSER_ID_KEY, browserId);
    // A tab also reports while it closes, and that request needs `keepalive`.
    await api.retainDraftAssets({ browserId, body: { assets } }, { keepalive: document.hidden });
    lastReportedAssets = String(assets);
  }

  // An error is ignored, because the next report sends the same assets again.
  const reportInBackground = (): void => void reportAssets().catch(() => {});
  const interval = setInterval(reportInBackground, REPORT_INTERVAL_MS);
  document.addEventListener("visibilitychange", reportInBackground);
  reportInBackground();
  return () => {
    clearInterval(interval);
    document.removeEventListener("visibilitychange", reportInBackground);
    reportInBackground();
  };
}
