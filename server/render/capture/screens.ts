import type { RemoteHandle } from "../browser/remote-call";
import type { Screen } from "../browser/screen";
import type { Tab } from "../browser/tab";
import { advanceTime } from "../in-page/clock";
import { findScrollPanel } from "../in-page/layout";
import { getScroller, measureScroller, restoreMenu, saveMenu, scrollAndAdvance } from "../in-page/scroll";
import { applyWireframeStyles } from "../in-page/wireframe";
import type { RenderWarnings, ServedPage } from "../types";
import { collectRenderWarnings } from "./screenshot";

export interface ScrollPosition {
  top: number;
  delayMs: number;
}

/** Returns a PNG of what a visitor first sees of `page` on `screen`. */
export async function captureFirstScreen(
  tab: Tab,
  page: ServedPage,
  screen: Screen,
  { isWireframe = false } = {},
): Promise<{ png: Buffer } & RenderWarnings> {
  await tab.loadFirstScreen(page, screen);
  if (isWireframe) await tab.callFunction(applyWireframeStyles);
  const png = await tab.takeViewportPng();
  return { png, ...(await collectRenderWarnings(tab)) };
}

/**
 * Returns a PNG of the viewport at each position that `planScroll` returns. The page really scrolls, so that fixed and
 * sticky elements behave as they do for a visitor.
 */
export async function captureScroll(
  tab: Tab,
  page: ServedPage,
  screen: Screen,
  planScroll: (extent: ReturnType<typeof measureScroller>) => ScrollPosition[],
): Promise<{ frames: { png: Buffer; delayMs: number }[] } & RenderWarnings> {
  let menu: RemoteHandle<ReturnType<typeof saveMenu>> | undefined;
  await tab.loadPage(page, screen, {
    onFirstScreen: async () => {
      menu = await tab.evaluateHandle(saveMenu);
    },
  });
  if (menu) await tab.callFunction(restoreMenu, menu);
  const scroller = await tab.evaluateHandle(getScroller, findScrollPanel);
  const frames = [];
  for (const { top, delayMs } of planScroll(await tab.callFunction(measureScroller, scroller))) {
    await tab.callFunction(scrollAndAdvance, scroller, top, Math.min(delayMs, 1000), advanceTime);
    frames.push({ png: await tab.takeViewportPng(), delayMs });
  }
  return { frames, ...(await collectRenderWarnings(tab)) };
}
