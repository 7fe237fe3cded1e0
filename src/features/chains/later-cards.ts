import { formatCount } from "../../core/format";
import type { Chain } from "../../core/iteration/chain";
import type { ChainEntry } from "../../core/iteration/chain-entries";

/** Says what a new card after `entry` does to the cards that follow it now. Returns undefined if there are none. */
export function describeLaterCards({ iterations }: Chain, { index }: ChainEntry): string | undefined {
  const cardCount = iterations.length - index - 1;
  return cardCount > 0 ? `The new card sets aside ${formatCount(cardCount, "later card")}.` : undefined;
}
