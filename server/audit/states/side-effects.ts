import type { Tab } from "../../render/browser/tab";

const guardedTabs = new WeakSet<Tab>();
/** What a panel needs in order to be drawn. */
const ASSET_TYPES = new Set(["image", "font", "stylesheet", "script", "media"]);

/** Returns true for a request that only reads an asset or one of the page's own files. */
export function isHarmlessRequest(
  request: { method: string; url: string; resourceType: string },
  pageOrigin: string,
): boolean {
  const { method, url, resourceType } = request;
  return method === "GET" && (ASSET_TYPES.has(resourceType) || new URL(url).origin === pageOrigin);
}

/** Keeps a clicked button from ordering, deleting or sending anything, in the tab and in any window that it opens. */
export async function blockSideEffects(tab: Tab): Promise<void> {
  if (guardedTabs.has(tab)) return;
  guardedTabs.add(tab);
  tab.isDiscarded = true;
  const pageOrigin = new URL(tab.page.url()).origin;
  await tab.page.context().route("**", (route, request) => {
    const summary = { method: request.method(), url: request.url(), resourceType: request.resourceType() };
    // The tab may close while a request is paused.
    return (isHarmlessRequest(summary, pageOrigin) ? route.fallback() : route.abort()).catch(() => {});
  });
}
