import type { Viewport } from "../../src/core/iteration/viewport";
import type { OpenTab } from "../render/browser/browser-pool";
import { toScreen } from "../render/browser/screen";
import { extractInlineFonts } from "../render/browser/static-page";
import { withFullPagePainted } from "../render/capture/full-page";
import type { ServedPage } from "../render/types";
import { takeFullPageScreenshot } from "./capture-page";

/** Returns a full-page PNG like those of a capture, at any width and in either color scheme. */
export async function captureViewport(openTab: OpenTab, sourcePage: ServedPage, viewport: Viewport): Promise<Buffer> {
  const page = extractInlineFonts(sourcePage);
  const screen = toScreen(viewport);
  const tab = await openTab({ page, purpose: screen.isMobile ? "phone" : "desktop" });
  await tab.loadPage(page, screen);
  return withFullPagePainted(tab, () => takeFullPageScreenshot(tab, screen, `${viewport.width} px`));
}
