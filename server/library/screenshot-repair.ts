import type { Capture, Screenshot } from "../../src/core/iteration/capture";
import type { Renderer } from "../render/types";
import { loadPage } from "../sites/site";
import type { AssetStore } from "../storage/assets/asset-store";
import type { Database } from "../storage/database";
import { type PageAddress, PageCaptureStore } from "../storage/repositories/page-captures";

/** Renders a card's page again when one of its screenshots is missing or damaged. */
export class ScreenshotRepair {
  /** The renders in progress, by page, because the studio requests all screenshots of a card at once. */
  readonly #pendingRenders = new Map<string, Promise<Capture>>();

  constructor(
    private readonly db: Database,
    private readonly assets: AssetStore,
    private readonly renderer: Renderer,
  ) {}

  /** Does nothing if `asset` can be read, or is not a screenshot. */
  async repairAsset(asset: string): Promise<void> {
    const { assets } = this;
    if (!asset.endsWith(".png") || assets.findPath(asset)) return;
    const row = new PageCaptureStore(this.db).findByScreenshot(asset);
    if (!row) return;
    const storedCapture = row.capture;
    const newCapture = await this.#renderPage(row);
    const pairs: [Screenshot, Screenshot][] = [
      [storedCapture.desktop, newCapture.desktop],
      [storedCapture.phone, newCapture.phone],
      ...storedCapture.frames.map((frame, index): [Screenshot, Screenshot] => [
        frame,
        newCapture.frames[index] ?? newCapture.desktop,
      ]),
    ];
    // A render with equal bytes has already repaired the asset itself.
    for (const [screenshot, newScreenshot] of pairs)
      if (!assets.has(screenshot.asset)) await assets.putSubstitute(screenshot.asset, newScreenshot.asset);
  }

  /** Returns `capture` with screenshots that can be read, each with the size of its file. */
  async repairCapture(capture: Capture): Promise<Capture> {
    const repairScreenshot = async (screenshot: Screenshot): Promise<Screenshot> => {
      await this.repairAsset(screenshot.asset);
      if (this.assets.has(screenshot.asset)) return screenshot;
      const { sharp } = await import("../storage/assets/sharp");
      const { width, height } = await sharp(this.assets.getVerifiedPath(screenshot.asset)).metadata();
      return { ...screenshot, width, height };
    };
    const [desktop, phone, ...frames] = await Promise.all([
      repairScreenshot(capture.desktop),
      repairScreenshot(capture.phone),
      ...capture.frames.map(repairScreenshot),
    ]);
    return { ...capture, desktop, phone, frames };
  }

  #renderPage({ page, path }: PageAddress): Promise<Capture> {
    const key = `${page} ${path}`;
    const render =
      this.#pendingRenders.get(key) ??
      loadPage(this.assets, page, path)
        .then((sitePage) => this.renderer.capture(sitePage, new AbortController().signal))
        .finally(() => this.#pendingRenders.delete(key));
    this.#pendingRenders.set(key, render);
    return render;
  }

  /** Garbage collection must wait for a repair, because no row references its new screenshots. */
  isIdle(): boolean {
    return this.#pendingRenders.size === 0;
  }
}
