import type { Viewport } from "../../../src/core/iteration/viewport";
import { sharp } from "../../storage/assets/sharp";
import { toScreen } from "../browser/screen";
import type { Tab } from "../browser/tab";
import type { ServedPage } from "../types";

const SAMPLE_GRID = { width: 16, height: 4 };

/** Makes the text of an element invisible, and returns the part of the page that it covered in the viewport. */
function hideText(selector: string): { x: number; y: number; width: number; height: number } | null {
  const element = CSS.supports(`selector(${selector})`) ? document.querySelector<HTMLElement>(selector) : null;
  if (!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return null;
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  element.style.cssText +=
    ";transition:none!important;-webkit-text-fill-color:transparent!important;text-shadow:none!important";
  const range = document.createRange();
  range.selectNodeContents(element);
  const { left, top, right, bottom } = range.getBoundingClientRect();
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  const [width, height] = [Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y];
  return width >= 1 && height >= 1 ? { x: x + scrollX, y: y + scrollY, width, height } : null;
}

/** Returns a grid of the colors behind the text of the element `selector`, or none if that text is not visible. */
export async function sampleBackdrop(
  tab: Tab,
  page: ServedPage,
  viewport: Viewport,
  selector: string,
): Promise<string[]> {
  await tab.loadPage(page, toScreen(viewport));
  const area = await tab.callFunction(hideText, selector);
  if (!area) return [];
  const screenshot = await tab.takeScreenshot(area, false);
  const pixels = await sharp(screenshot)
    .resize({ ...SAMPLE_GRID, fit: "fill" })
    .removeAlpha()
    .raw()
    .toBuffer();
  return (pixels.toString("hex").match(/.{6}/g) ?? []).map((hex) => `#${hex}`);
}
