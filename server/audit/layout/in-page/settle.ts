import type { PageHelpers } from "../../../render/in-page/wait-until-stable";

/** Lets the page react to a resize: runs its listeners and their timers, and finishes transitions. */
export async function settleAfterResize(helpers: PageHelpers): Promise<void> {
  const DEBOUNCE_MS = 600;
  const hasScripts = helpers.hasScripts();
  if (hasScripts) await helpers.waitForFrame();
  await helpers.advanceTime(hasScripts ? DEBOUNCE_MS : 0);
  // A slideshow or a delayed pop-up would otherwise make the layout depend on the number of earlier resizes.
  performance.dispatchEvent(new Event("burnish:clear-timers"));
  document.documentElement.getBoundingClientRect();
  if (document.fonts.status === "loading" || [...document.images].some(({ complete }) => !complete))
    await helpers.waitForFontsAndImages();
}
