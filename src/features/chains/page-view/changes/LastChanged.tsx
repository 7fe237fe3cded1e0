import type { ReactNode } from "react";
import { getCardIndex, getChainEntry } from "../../../../core/iteration/chain-entries";
import type { ChainEntryProps } from "../../next-step";
import { useCardSelector, useLastChange } from "./change-queries";

type LastChangedProps = ChainEntryProps & { selector: string };

function LastChangeText({ chain, entry, selector, cardId }: LastChangedProps & { cardId: string }): ReactNode {
  const change = useLastChange(cardId, entry.path ?? undefined, selector);
  const index = change ? getCardIndex(chain, change.iterationId) : -1;
  if (!change || index < 0) return null;
  return (
    <span>
      Last changed in {getChainEntry(chain, index).title}: {change.summary}.
    </span>
  );
}

/** Says which card last changed the element with `selector`. It is empty if none did. */
export function LastChanged(props: LastChangedProps): ReactNode {
  const { id: cardId } = props.entry;
  const selector = useCardSelector(props, props.selector);
  return cardId && selector && <LastChangeText {...props} selector={selector} cardId={cardId} />;
}
