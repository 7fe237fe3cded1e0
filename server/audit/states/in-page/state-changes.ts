import type { advanceTime } from "../../../render/in-page/clock";
import type { ElementRegistry } from "../../contrast/in-page/element-registry";

/** Sets `attribute` to `trigger` on the elements `ids`, and to `ancestor` on those around them. */
export function markWithAncestors(registry: ElementRegistry, ids: number[], attribute: string): void {
  for (const element of ids.map(registry.getElement)) {
    element.setAttribute(attribute, "trigger");
    for (let node = element.parentElement; node && !node.hasAttribute(attribute); node = node.parentElement)
      node.setAttribute(attribute, "ancestor");
  }
}

/** Lets the page react to a click or a media change for `durationMs` of virtual time, and scrolls back to the top. */
export async function finishReaction(advance: typeof advanceTime, durationMs: number): Promise<void> {
  // `hashchange`, `resize`, `toggle` and `animationend` have been dispatched by the task after the next frame.
  const waitForFrame = (): Promise<unknown> =>
    new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, 1_000);
    });
  await waitForFrame();
  const hadActivity = await advance(durationMs);
  const isScrolled = scrollY !== 0;
  scrollTo({ top: 0, behavior: "instant" });
  if (!hadActivity && !isScrolled) return;
  await waitForFrame();
  await advance(durationMs / 2);
}

/** Returns true if one of the elements `ids` is laid out, but transparent. */
export function hasTransparentElement(registry: ElementRegistry, ids: number[]): boolean {
  return ids
    .map(registry.getElement)
    .some((element) => element.checkVisibility() && !element.checkVisibility({ opacityProperty: true }));
}
