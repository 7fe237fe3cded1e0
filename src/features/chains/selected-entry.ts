import { getCardIndex, getChainEntry } from "../../core/iteration/chain-entries";
import { useChain } from "../../editor/chains/chains";
import { useView } from "../../editor/session/view";
import type { ChainEntryProps } from "./next-step";

/** Returns the selected card with its chain, or undefined if no card is selected. */
export function useSelectedEntry(): ChainEntryProps | undefined {
  const selectedCard = useView((view) => view.selectedCard);
  const chain = useChain(selectedCard?.chainId);
  if (!selectedCard || !chain) return undefined;
  return { chain, entry: getChainEntry(chain, getCardIndex(chain, selectedCard.id)) };
}
