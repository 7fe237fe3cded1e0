import { getApiUrl } from "../core/api/client";
import { subscribeToEvents } from "./events";

export function getAssetUrl(assetId: string): string {
  return getApiUrl("getAsset", { assetId });
}

/** `name` is the file name without its extension. */
export function getAssetDownloadUrl(assetId: string, name: string): string {
  return getApiUrl("getAsset", { assetId, download: name });
}

/** Returns the URL of the thumbnail of an image or a page. `path` is a page of a site. */
export function getThumbnailUrl(assetId: string, width: 96 | 256 | 512 | 1024, path?: string): string {
  // Browsers cache a thumbnail permanently, so a change in how SVGs are rasterized needs a new URL.
  const version = assetId.endsWith(".svg") ? "2" : undefined;
  const isStill = /\.(gif|webp)$/.test(assetId) && matchMedia("(prefers-reduced-motion: reduce)").matches;
  return getApiUrl("getThumbnail", { assetId, width, path, version, animation: isStill ? "still" : undefined });
}

/** Reloads broken images after a `reset` event, because a browser never retries an image that failed to load. */
export function retryImagesOnReconnect(): void {
  subscribeToEvents((events) => {
    if (!events.some(({ type }) => type === "reset")) return;
    for (const image of document.images)
      if (image.complete && image.naturalWidth === 0) image.setAttribute("src", image.src);
  });
}
