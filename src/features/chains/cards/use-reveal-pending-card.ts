import { useReactFlow, useReactFlowStoreApi } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import { useChains } from "../../../editor/chains/chains";
import { useView } from "../../../editor/session/view";
import { CARD_SIZE, CARD_STRIDE, type CardNodeData } from "../layout";

const VIEWPORT_MARGIN = 64;
/** On a large canvas, a card is mounted again whenever it is panned into view. */
const mountedCards = new WeakSet<CardNodeData>();

/** Returns true if the source card or its Iterate node is selected, and the user is not panning the canvas. */
function isSourceSelected({ chainId, cardId }: CardNodeData): boolean {
  const { selectedCard, selectedNodeIds } = useView.getState();
  if (document.querySelector(".react-flow__pane:active")) return false;
  if (selectedCard) return selectedCard.chainId === chainId && selectedCard.id === cardId;
  return selectedNodeIds.includes(useChains.getState().chains[chainId]?.nodeId ?? "");
}

/**
 * Returns the offset that moves the range from `start` to `end` into `viewportSize`. If the range does not fit,
 * `start` has priority.
 */
function getPanOffset(start: number, end: number, viewportSize: number): number {
  return Math.max(Math.min(0, viewportSize - VIEWPORT_MARGIN - end), VIEWPORT_MARGIN - start);
}

/** Pans the canvas by the minimum distance that reveals a pending card, if its source card is visible and selected. */
export function useRevealPendingCard(nodeData: CardNodeData, x: number, y: number): void {
  const { viewportStore } = useReactFlowStoreApi();
  const { setViewport } = useReactFlow();
  const revealCard = useEffectEvent(() => {
    if (mountedCards.has(nodeData)) return;
    mountedCards.add(nodeData);
    const { transform, width, height } = viewportStore.getState();
    const [left, top, zoom] = transform;
    const [cardLeft, cardRight] = [x * zoom + left, (x + CARD_SIZE.width) * zoom + left];
    const [cardTop, cardBottom] = [y * zoom + top, (y + CARD_SIZE.height) * zoom + top];
    const isSourceVisible = cardLeft > 0 && cardLeft - CARD_STRIDE * zoom < width && cardBottom > 0 && cardTop < height;
    if (!isSourceVisible || !isSourceSelected(nodeData)) return;
    const durationMs = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 350;
    const targetViewport = {
      x: left + getPanOffset(cardLeft, cardRight, width),
      y: top + getPanOffset(cardTop, cardBottom, height),
      zoom,
    };
    void setViewport(targetViewport, { duration: durationMs, interpolate: "linear" });
  });
  const sourceCardId = nodeData.kind === "pending" ? nodeData.cardId : undefined;
  useEffect(() => {
    if (sourceCardId !== undefined) revealCard();
  }, [sourceCardId]);
}
