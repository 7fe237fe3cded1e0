import type { Frame } from "playwright";
import type { ScreenshotArea } from "../browser/screenshot-strips";
import type { Tab } from "../browser/tab";
import { withTimeout } from "../timeout";

const MAX_FRAME_COUNT = 12;
const FRAME_TIMEOUT_MS = 1_000;
/** A frame in another process has shown its first rendering update by the time it starts the third. */
const UPDATE_COUNT = 3;

/** Runs in the page. Returns the border box of `element`, if it is a frame that the browser does not paint. */
function getThrottledArea(element: HTMLIFrameElement): (ScreenshotArea & { y: number }) | undefined {
  const { left, top, width, height } = element.getBoundingClientRect();
  const isOnPage = element.checkVisibility({ visibilityProperty: true }) && left < innerWidth && left + width > 0;
  const hasOtherOrigin = !element.contentDocument || element.contentDocument.querySelector("iframe") !== null;
  if (!hasOtherOrigin || !isOnPage || top < innerHeight || Math.min(width, height) < 2) return undefined;
  return { x: left + scrollX, y: top + scrollY, width, height };
}

/** Runs in the page. Scrolls until the viewport ends at `bottom`, without calling the page's scroll listeners. */
async function scrollSilently(bottom: number): Promise<void> {
  const controller = new AbortController();
  addEventListener("scroll", (event) => event.stopImmediatePropagation(), { capture: true, signal: controller.signal });
  scrollTo({ top: bottom - innerHeight, behavior: "instant" });
  await new Promise((resolve) => new ResizeObserver(resolve).observe(document.documentElement));
  controller.abort();
}

/** Runs in a frame. It uses an observer, because `requestAnimationFrame` follows the virtual clock. */
async function waitForUpdates(updateCount: number): Promise<void> {
  for (let index = 0; index < updateCount; index++) {
    await new Promise((resolve) => new IntersectionObserver(resolve).observe(document.documentElement));
  }
}

/** Returns false if the browser paints `frame` by itself. */
async function paintFrame(tab: Tab, frame: Frame): Promise<boolean> {
  const element = await frame.frameElement();
  const area = await element.evaluate(getThrottledArea);
  if (!area) return false;
  // Only the frame's top edge enters the viewport, so that no fixed element covers it.
  await tab.page.evaluate(scrollSilently, area.y + Math.min(area.height, 8));
  try {
    await withTimeout(FRAME_TIMEOUT_MS, frame.evaluate(waitForUpdates, UPDATE_COUNT));
    const png = await tab.takeScreenshot(area, true);
    await element.evaluate((node: HTMLElement, base64) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${base64}` });
      node.style.setProperty("background", `url(${image.src}) 0 0 / 100% 100% border-box`, "important");
      return image.decode();
    }, png.toString("base64"));
  } finally {
    await tab.page.evaluate(scrollSilently, 0);
  }
  return true;
}

/**
 * Chromium does not paint a cross-origin frame, such as a map or a video, outside the viewport. This scrolls to each
 * one, and sets its screenshot as its element's background.
 */
export async function paintEmbeddedFrames(tab: Tab): Promise<void> {
  const note = "An embedded frame below the first screen is blank in the pictures, but not for a visitor.";
  let paintedCount = 0;
  for (const frame of tab.page.mainFrame().childFrames()) {
    if (paintedCount === MAX_FRAME_COUNT) return tab.recorder.addNote(note);
    // A script can remove the frame at any time, and the page's CSP can block the background.
    if (await paintFrame(tab, frame).catch(() => frame.isDetached() || tab.recorder.addNote(note))) paintedCount++;
  }
}
