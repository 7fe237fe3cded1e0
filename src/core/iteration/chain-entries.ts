import type { Capture } from "./capture";
import type { Card, Chain } from "./chain";
import type { Review } from "./record";
import { getChildSettings, type Settings } from "./settings";

/** A common view model for a card and for the start of its chain. */
export interface ChainEntry {
  chainId: string;
  /** Null for the start: the Original, or the goal alone. */
  id: string | null;
  /** The index in the active line. The start has index -1. */
  index: number;
  title: string;
  card: Card | null;
  /** Null for a start that has only a goal. */
  page: string | null;
  /** The page of the site that `capture` and `review` are of. Null if `page` is null. */
  path: string | null;
  capture: Capture | null;
  review: Review | null;
  /** The initial settings of an iteration from this entry. */
  settings: Settings;
}

export function toChainEntry(card: Card, index: number): ChainEntry {
  return {
    chainId: card.chain_id,
    id: card.id,
    index,
    title: card.name || `Card ${index + 1}`,
    card,
    page: card.page,
    path: card.path,
    capture: card.artifacts.output_capture,
    review: card.review,
    settings: getChildSettings(card),
  };
}

export function getChainEntry(chain: Chain, index: number): ChainEntry {
  const card = chain.iterations[index];
  if (card) return toChainEntry(card, index);
  return {
    chainId: chain.id,
    id: null,
    index: -1,
    title: chain.original ? "Original" : "New page",
    card: null,
    ...(chain.original ?? { page: null, path: null, capture: null, review: null }),
    settings: chain.settings,
  };
}

/** Returns -1 for the start, and for a card that is not on the active line. */
export function getCardIndex(chain: Chain, id: string | null): number {
  return chain.iterations.findIndex((card) => card.id === id);
}

export function getLastEntry(chain: Chain): ChainEntry {
  return getChainEntry(chain, chain.iterations.length - 1);
}

/** Returns the entry whose page the Iterate node outputs. */
export function getOutputEntry(chain: Chain): ChainEntry {
  const markedIndex = getCardIndex(chain, chain.marked);
  return markedIndex < 0 ? getLastEntry(chain) : getChainEntry(chain, markedIndex);
}

/**
 * Finds a new card in `currentCards`, as opposed to a reactivated one, and the cards of `previousCards` that it replaced.
 * `previousNextTakes` is the chain's `nextTakes` at the time of `previousCards`.
 */
export function findNewIteration(
  previousCards: Card[],
  currentCards: Card[],
  previousNextTakes: readonly string[] = [],
): { index: number; card: Card; replacedCards: Card[] } | undefined {
  const index = currentCards.findIndex((card, cardIndex) => card.id !== previousCards[cardIndex]?.id);
  const card = currentCards[index];
  if (!card || (previousCards[index]?.takes ?? previousNextTakes).includes(card.id)) return undefined;
  return { index, card, replacedCards: previousCards.slice(index) };
}
