import type { ForcedState, Highlight } from "../../core/iteration/picker";
import { clampWidth, DEFAULT_VIEWPORT, type Viewport } from "../../core/iteration/viewport";
import { defineSessionStore } from "./active-session";

interface PageViewportState extends Viewport {
  /** The elements that a panel's hovered or focused row refers to. */
  highlight: Highlight | null;
  forcedState: ForcedState | null;
}

/** How the page view shows its live page. It is not in the view store, so that a drag renders only the stage. */
export const usePageViewport = defineSessionStore<PageViewportState>(() => ({
  ...DEFAULT_VIEWPORT,
  highlight: null,
  forcedState: null,
}));

export function setViewport({ width, scheme }: Partial<Viewport>): void {
  usePageViewport.setState((current) => ({
    width: clampWidth(width ?? current.width),
    scheme: scheme ?? current.scheme,
  }));
}

/** Outlines the elements that match `selectors` in the live page, and scrolls the first visible one into view. */
function highlightElements(selectors: string[], label?: string): void {
  usePageViewport.setState({ highlight: { selectors, label, variant: "info" } });
}

export function clearHighlight(): void {
  usePageViewport.setState({ highlight: null });
}

/** Returns the props of a row that highlights `selectors` while it is hovered or focused. */
export function getHighlightHandlers(
  selectors: string[],
  label?: string,
): Record<"onPointerEnter" | "onPointerLeave" | "onFocus" | "onBlur", () => void> {
  const showHighlight = (): void => highlightElements(selectors, label);
  return {
    onPointerEnter: showHighlight,
    onPointerLeave: clearHighlight,
    onFocus: showHighlight,
    onBlur: clearHighlight,
  };
}

/** Shows an element of the live page as hovered or focused. Null releases it. */
export function forceElementState(forcedState: ForcedState | null): void {
  usePageViewport.setState({ forcedState });
}
