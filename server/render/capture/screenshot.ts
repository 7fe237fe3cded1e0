import { AppError } from "../../../src/core/errors";
import { DESKTOP, type Screenshot } from "../../../src/core/iteration/capture";
import { LIMITS } from "../../../src/core/limits";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { OpenTab } from "../browser/browser-pool";
import { extractInlineFonts, getDocumentShellKey } from "../browser/static-page";
import type { Tab } from "../browser/tab";
import { findMissingFonts, findMissingGlyphs } from "../in-page/fonts";
import { fitLayout, getContentHeight } from "../in-page/layout";
import type { RenderWarnings, ScreenshotOptions, ServedPage } from "../types";
import { withFullPagePainted } from "./full-page";

type PageRenderOptions = ScreenshotOptions & { isTransparent?: boolean };

export async function storeScreenshot(assets: AssetStore, png: Buffer): Promise<Screenshot> {
  return { asset: await assets.put(png, "png"), width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}

/**
 * Loads `sourcePage` at the size in `options`, or else at its intrinsic size. The returned `height` is undefined if it
 * depends on the content.
 */
export async function loadPageAtSize(
  openTab: OpenTab,
  sourcePage: ServedPage,
  options: PageRenderOptions,
): Promise<{ tab: Tab; width: number; height?: number }> {
  const { scale, isTransparent } = options;
  const page = extractInlineFonts(sourcePage);
  const tab = await openTab({ page, purpose: "screenshot" });
  const initialSize = { width: options.width ?? DESKTOP.width, height: options.height ?? DESKTOP.height };
  await tab.loadPage(page, { ...initialSize, scale, isTransparent }, { shellKey: getDocumentShellKey(page.html) });
  const { width = initialSize.width, height } = await tab.callFunction(fitLayout, {
    width: options.width,
    height: options.height,
  });
  assertWithinPixelLimit(width, height ?? 1, scale);
  if (width !== initialSize.width || (height && height !== initialSize.height)) {
    await tab.resizeAndWait({ width, height: height ?? initialSize.height, scale, isTransparent });
  }
  return { tab, width, height };
}

function assertWithinPixelLimit(width: number, height: number, scale: number): void {
  if (width * height * scale ** 2 <= LIMITS.imagePixels) return;
  throw new AppError(
    "limit",
    `A screenshot of ${width} × ${height} px at scale ${scale} exceeds the limit of 200 megapixels. Use a lower scale or a smaller size.`,
  );
}

export async function collectRenderWarnings(tab: Tab): Promise<RenderWarnings> {
  const missingFonts = await tab.callFunction(findMissingFonts);
  const missingGlyphMessages = await tab.callFunction(findMissingGlyphs);
  return { missingFonts, problems: [...tab.recorder.findings.map(({ message }) => message), ...missingGlyphMessages] };
}

export async function takeScreenshot(
  openTab: OpenTab,
  sourcePage: ServedPage,
  options: PageRenderOptions,
): Promise<{ png: Buffer } & RenderWarnings> {
  const { tab, width, height: fixedHeight } = await loadPageAtSize(openTab, sourcePage, options);
  function captureArea(height: number): Promise<Buffer> {
    assertWithinPixelLimit(width, height, options.scale);
    return tab.takeScreenshot({ width, height }, !fixedHeight && height > DESKTOP.height);
  }
  const png = await (fixedHeight || options.firstScreen
    ? captureArea(fixedHeight ?? DESKTOP.height)
    : withFullPagePainted(tab, async () => captureArea(await tab.callFunction(getContentHeight))));
  return { png, ...(await collectRenderWarnings(tab)) };
}
