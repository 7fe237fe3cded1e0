import { hash } from "node:crypto";
import type { Viewport } from "../../src/core/iteration/viewport";
import type { Renderer } from "../render/types";
import type { AssetStore } from "../storage/assets/asset-store";
import { loadPage } from "./site";

/** Smaller thumbnails are resized from the one of this width, so that a page is rendered only once. */
const MAX_THUMBNAIL_WIDTH = 1024;

function getVariantPrefix(path: string | undefined): string {
  return path === undefined ? "" : `${hash("sha256", path).slice(0, 16)}.`;
}

/** Returns the path of a full-page PNG of the page at `path`, or of the entry page. */
export function getPageScreenshot(
  { assets, renderer }: { assets: AssetStore; renderer: Renderer },
  asset: string,
  viewport: Viewport,
  path?: string,
): Promise<string> {
  // Concurrent requests share the render, so no single request may abort it.
  return assets.deriveFile(asset, `${getVariantPrefix(path)}${viewport.width}-${viewport.scheme}.png`, async () =>
    renderer.captureViewport(await loadPage(assets, asset, path), viewport, new AbortController().signal),
  );
}

/** Returns the path of a WebP thumbnail of the first viewport of the page at `path`, or of the entry page. */
export function getPageThumbnail(
  dependencies: { assets: AssetStore; renderer: Renderer },
  asset: string,
  width: number,
  path?: string,
): Promise<string> {
  const { assets, renderer } = dependencies;
  async function renderFirstScreen(): Promise<Buffer> {
    const options = { scale: 1, firstScreen: true };
    return renderer.renderImage(await loadPage(assets, asset, path), options, new AbortController().signal);
  }
  return assets.deriveFile(asset, `${getVariantPrefix(path)}${width}.webp`, async () => {
    const source = await (width < MAX_THUMBNAIL_WIDTH
      ? getPageThumbnail(dependencies, asset, MAX_THUMBNAIL_WIDTH, path)
      : renderFirstScreen());
    const { sharp } = await import("../storage/assets/sharp");
    return sharp(source)
      .resize({ width, height: width * 3, fit: "inside" })
      .webp({ quality: 88, effort: 0 })
      .toBuffer();
  });
}
