import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Width } from "../../../src/core/iteration/capture";
import { REVIEW_LIMITS } from "../../../src/core/iteration/client-feedback";
import { CAPTURE_WIDTHS } from "../../../src/core/iteration/viewport";
import { toScreen } from "../../render/browser/screen";
import { extractInlineFonts } from "../../render/browser/static-page";
import type { Tab } from "../../render/browser/tab";
import { withFullPagePainted } from "../../render/capture/full-page";
import type { Layout } from "../../render/in-page/layout";
import type { Renderer, ServedPage } from "../../render/types";
import { loadPage } from "../../sites/site";
import { sharp } from "../../storage/assets/sharp";
import type { RenderServices } from "./client-review-service";

export const DEVICES = ["desktop", "phone"] as const;

/** Image pixels per CSS pixel, so that text is sharp on a high-density display. */
const PIXEL_DENSITIES: Record<Width, number> = { desktop: 1.5, phone: 2 };
/** The image is compressed again, and a page with photos takes longer to capture as a PNG. */
const SCREENSHOT_ENCODING = { format: "jpeg", quality: 95 } as const;

export interface ReviewImage {
  webp: Buffer;
  width: number;
  height: number;
  /** True if the page continues below the image. */
  isTruncated: boolean;
}

/**
 * Runs `job` on the full page. Screenshots and comments share this state, so that their coordinates agree. `zoom` is
 * below 1 if a phone shrinks the page to fit.
 */
export function withRenderedPage<Result>(
  renderer: Renderer,
  sourcePage: ServedPage,
  device: Width,
  signal: AbortSignal,
  job: (tab: Tab, layout: Layout & { zoom: number }) => Promise<Result>,
): Promise<Result> {
  const page = extractInlineFonts(sourcePage);
  const screen = toScreen({ width: CAPTURE_WIDTHS[device], scheme: "light" });
  async function runJob(tab: Tab): Promise<Result> {
    await tab.loadPage(page, screen);
    return withFullPagePainted(tab, async () => {
      const layout = await tab.measureLayout();
      return job(tab, { ...layout, zoom: screen.width / layout.width });
    });
  }
  return renderer.runInTab(page, runJob, signal);
}

/** Returns the compressed full-page screenshot of the page `path` in the page value `asset`. It is cached on disk. */
export async function getReviewImage(
  { assets, renderer }: RenderServices,
  asset: string,
  path: string,
  device: Width,
): Promise<ReviewImage> {
  const { pageHeight: maxHeight } = REVIEW_LIMITS;
  const imagePath = await assets.deriveFile(
    asset,
    `${hash("sha256", path).slice(0, 16)}.review-${device}.webp`,
    async () => {
      const page = await loadPage(assets, asset, path);
      // Concurrent requests share the render, so no single request may abort it.
      const jpeg = await withRenderedPage(renderer, page, device, new AbortController().signal, (tab, layout) => {
        const { x, width, zoom, screenHeight } = layout;
        const height = Math.min(layout.height, Math.floor(maxHeight / zoom));
        // A tall page gets a lower density, because a WebP has at most 16,383 rows.
        const scale = Math.min(PIXEL_DENSITIES[device] * zoom, maxHeight / height);
        return tab.takeScreenshot({ x, width, height, scale }, height > screenHeight || x > 0, SCREENSHOT_ENCODING);
      });
      return sharp(jpeg).webp({ quality: 76, effort: 2 }).toBuffer();
    },
  );
  const webp = await readFile(imagePath);
  const { width, height } = await sharp(webp).metadata();
  return { webp, width, height, isTruncated: (height * CAPTURE_WIDTHS[device]) / width >= maxHeight - 2 };
}
