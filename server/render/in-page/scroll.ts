import type { advanceTime } from "./clock";
import type { findScrollPanel } from "./layout";

/** Returns the element that scrolls the page's main content. */
export function getScroller(findPanel: typeof findScrollPanel): Element {
  return findPanel() ?? document.scrollingElement ?? document.documentElement;
}

export function measureScroller({ scrollHeight, clientHeight }: Element): { distance: number; screenHeight: number } {
  return { distance: scrollHeight - clientHeight, screenHeight: clientHeight };
}

/** Scrolls to `top`, and lets the page's scroll listeners and `durationMs` of its timers run. */
export async function scrollAndAdvance(
  scroller: Element,
  top: number,
  durationMs: number,
  advance: typeof advanceTime,
): Promise<void> {
  // Scroll snapping would round each intermediate position to a section.
  (scroller as HTMLElement).style.scrollSnapType = "none";
  scroller.scrollTo({ top, behavior: "instant" });
  await new Promise(requestAnimationFrame);
  await advance(durationMs);
}

type MenuState = [element: Element, name: string, value: string | null][];

/** Returns the attributes with which a scroll spy highlights a link to a section, on each such link and its parent. */
export function saveMenu(): MenuState {
  return [...document.querySelectorAll('a[href*="#"], :is(li, div):has(> a[href*="#"]:only-child)')].flatMap(
    (element) => ["class", "aria-current"].map((name): MenuState[0] => [element, name, element.getAttribute(name)]),
  );
}

/** A scroll spy keeps its last highlight when the page returns to a top that has no link, as it does after loading. */
export function restoreMenu(state: MenuState): void {
  for (const [element, name, value] of state) {
    const { top, bottom } = element.getBoundingClientRect();
    // A link below the first screen may owe its new class to an entrance, which must stay finished.
    if (top > innerHeight || bottom < 0) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}
