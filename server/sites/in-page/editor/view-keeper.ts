import type { FrameEvent, FrameView } from "../../../../src/core/editing/frame-messages";
import type { ElementReader } from "./element-reader";

/** Reports what the page shows, and returns a function that makes this page show the view of its previous version. */
export function createViewKeeper(
  reader: ElementReader,
  send: (event: FrameEvent) => void,
): (view: FrameView, skipsEntrance: boolean, onLoad: () => void) => void {
  /** Many pages start an entrance transition 100 ms after `load`. */
  const entranceDelayMs = 150;
  const loadTimeoutMs = 2000;
  let scrollOffsets: FrameView["scrollOffsets"] = {};
  let hasStarted = false;

  const waitForDuration = (durationMs: number): Promise<void> =>
    new Promise((resolve) => setTimeout(resolve, durationMs));
  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  const loaded = new Promise((resolve) => addEventListener("load", resolve)).then(() => document.fonts.ready);

  function reportView({ target }: Event): void {
    const element = target instanceof Element ? target : (document.scrollingElement as Element);
    scrollOffsets[reader.buildSelector(element)] = { left: element.scrollLeft, top: element.scrollTop };
    send({ type: "view", view: { hash: location.hash, scrollOffsets } });
  }

  function restoreScrollOffsets(): void {
    for (const [selector, offsets] of Object.entries(scrollOffsets))
      document.querySelector(selector)?.scrollTo({ ...offsets, behavior: "instant" });
  }

  async function waitForLayout(hash: string, skipsEntrance: boolean, onLoad: () => void): Promise<void> {
    await parsed;
    if (hash) location.replace(location.href.replace(/#.*|$/, hash));
    restoreScrollOffsets();
    await Promise.race([loaded, waitForDuration(loadTimeoutMs)]);
    await waitForDuration(document.scripts.length > 0 ? entranceDelayMs : 0);
    restoreScrollOffsets();
    await new Promise(requestAnimationFrame);
    for (const animation of skipsEntrance ? document.getAnimations() : []) {
      const hasEnd = Number.isFinite(animation.effect?.getComputedTiming().endTime);
      if (hasEnd && animation.playState === "running" && animation.playbackRate !== 0) animation.finish();
    }
    onLoad();
    // The second callback runs once the first frame with the restored view has been painted.
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    send({ type: "settled" });
  }

  addEventListener("scroll", reportView, true);
  addEventListener("hashchange", reportView);
  return (view, skipsEntrance, onLoad) => {
    scrollOffsets = view.scrollOffsets;
    if (hasStarted) return restoreScrollOffsets();
    hasStarted = true;
    void waitForLayout(view.hash, skipsEntrance, onLoad);
  };
}
