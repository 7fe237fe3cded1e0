import { chromium } from "playwright";
import { requireBrowser } from "../server/render/browser/find-browser";
import { measureTime } from "./measure";

export function launchBrowser(args = []) {
  return chromium.launch({ executablePath: requireBrowser({ process: process.env, file: {} }), args });
}

export function openStudioPage(browser) {
  return browser.newPage({ viewport: { width: 1600, height: 1000 }, reducedMotion: "reduce" });
}

/** Waits for two animation frames, so that the frame which shows the last input event has been painted. */
export function waitForPaint(page) {
  return page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** Checks for `selector` on every frame. A locator checks only every 500 ms after a while, which would distort a time. */
export function waitForElement(page, selector, { text = "", isPresent = true } = {}) {
  return page.waitForFunction(
    (query) =>
      [...document.querySelectorAll(query.selector)].some(({ textContent }) => textContent.includes(query.text)) ===
      query.isPresent,
    { selector, text, isPresent },
  );
}

/** Returns the time from the start of `action` until `waitForElement` has resolved and that frame has been painted. */
export function measureAction(page, action, selector, options = {}) {
  return measureTime(async () => {
    await action();
    await waitForElement(page, selector, options);
    await waitForPaint(page);
  });
}
