import { getCardIndex, getLastEntry } from "../../core/iteration/chain-entries";
import { colorSchemeSchema, DEFAULT_VIEWPORT, type Viewport } from "../../core/iteration/viewport";
import { showToast } from "../../ui/toast";
import { showCard } from "../chains/card-actions";
import { useChains } from "../chains/chains";
import { useDocument } from "../document/document";
import { setViewport, usePageViewport } from "./page-viewport";
import { type CardRef, closeOverlays, closePageView, openPageView, useView } from "./view";

const ORIGINAL_SEGMENT = "original";
const PATHNAME_PATTERN = /^\/w\/[^/]+\/chains\/([^/]+)\/cards\/([^/]+)/;
/** Browsers limit the rate of `replaceState`, which a drag of the width strip would exceed. */
const VIEWPORT_WRITE_DELAY_MS = 150;

function parseViewport(): Viewport {
  const params = new URLSearchParams(location.search);
  return {
    width: Number(params.get("width")) || DEFAULT_VIEWPORT.width,
    scheme: colorSchemeSchema.catch(DEFAULT_VIEWPORT.scheme).parse(params.get("scheme")),
  };
}

/** Returns the card and the page that the browser's URL names, or undefined if it names the canvas. */
function parsePageViewUrl(): CardRef | undefined {
  const [, chainId, cardId] = PATHNAME_PATTERN.exec(location.pathname) ?? [];
  if (!chainId || !cardId) return undefined;
  const path = new URLSearchParams(location.search).get("page") ?? undefined;
  return { chainId, id: cardId === ORIGINAL_SEGMENT ? null : cardId, path };
}

function formatViewUrl(): string {
  const { pageView, selectedCard } = useView.getState();
  const canvasUrl = `/w/${useDocument.getState().id}`;
  if (!pageView || !selectedCard) return canvasUrl;
  const { width, scheme } = usePageViewport.getState();
  const params = new URLSearchParams({
    ...(pageView.path && { page: pageView.path }),
    ...(pageView.mode === "edit" && { mode: pageView.mode }),
    ...(width !== DEFAULT_VIEWPORT.width && { width: String(width) }),
    ...(scheme !== DEFAULT_VIEWPORT.scheme && { scheme }),
  });
  const search = params.size > 0 ? `?${params}` : "";
  return `${canvasUrl}/chains/${selectedCard.chainId}/cards/${selectedCard.id ?? ORIGINAL_SEGMENT}${search}`;
}

/** Opening and closing the page view add a history entry. Moving between cards and pages replaces it. */
function writeUrl(): void {
  const url = formatViewUrl();
  if (url === location.pathname + location.search) return;
  const isSameScreen = PATHNAME_PATTERN.test(url) === PATHNAME_PATTERN.test(location.pathname);
  history[isSameScreen ? "replaceState" : "pushState"](null, "", url);
}

function showUrlTarget(target: CardRef): void {
  const chain = useChains.getState().chains[target.chainId];
  if (chain?.current) {
    const isActive = target.id === null || getCardIndex(chain, target.id) >= 0;
    const id = isActive ? target.id : getLastEntry(chain).id;
    if (!isActive) showToast("That card was set aside, so the last card is shown. Compare can restore it.");
    setViewport(parseViewport());
    openPageView({ ...target, id }, new URLSearchParams(location.search).get("mode") === "edit" ? "edit" : "browse");
    showCard(chain, id);
  } else {
    history.replaceState(null, "", `/w/${useDocument.getState().id}`);
    closePageView();
    showToast("That card is no longer on the canvas. Earlier cards are in the node’s History.");
  }
}

function readUrl(): void {
  const target = parsePageViewUrl();
  if (target || useView.getState().pageView) closeOverlays();
  if (target) showUrlTarget(target);
  else closePageView();
}

/** Keeps the URL and the page view consistent, from when the chains are loaded until the returned function is called. */
export function watchPageViewUrl(): () => void {
  const workflowPathname = `/w/${useDocument.getState().id}`;
  // After navigation to another workflow, the listeners remain until the studio unmounts.
  const isActive = (): boolean => useChains.getState().isLoaded && location.pathname.startsWith(workflowPathname);
  const handlePopState = (): void => void (isActive() && readUrl());
  addEventListener("popstate", handlePopState);
  const unsubscribeChains = useChains.subscribe(({ isLoaded }, previous) => {
    if (isLoaded && !previous.isLoaded) handlePopState();
  });
  const unsubscribeView = useView.subscribe(({ pageView, selectedCard }, previous) => {
    if (!pageView && previous.pageView) usePageViewport.setState(usePageViewport.getInitialState());
    if (pageView && !selectedCard) closePageView();
    else if (isActive() && (pageView !== previous.pageView || (pageView && selectedCard !== previous.selectedCard)))
      writeUrl();
  });
  let timeoutId: ReturnType<typeof setTimeout> | undefined;
  const unsubscribeViewport = usePageViewport.subscribe(() => {
    clearTimeout(timeoutId);
    timeoutId = setTimeout(() => isActive() && writeUrl(), VIEWPORT_WRITE_DELAY_MS);
  });
  return () => {
    removeEventListener("popstate", handlePopState);
    clearTimeout(timeoutId);
    unsubscribeViewport();
    unsubscribeChains();
    unsubscribeView();
  };
}
