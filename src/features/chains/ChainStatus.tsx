import { ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount, formatSpend, joinLabels } from "../../core/format";
import { addSpend, NO_SPEND } from "../../core/models";
import { setChainView, useChainView } from "../../editor/chains/chain-view";
import { useNodeChains } from "../../editor/chains/chains";
import { IconButton } from "../../ui/Button";
import { Spinner } from "../../ui/status";

/** Shows the card count, the spend and the fold button beside the title of the Iterate node `id`. */
export function ChainStatus({ id }: { id: string }): ReactNode {
  const chains = useNodeChains(id);
  const { folded: isFolded } = useChainView(id);
  if (chains.length === 0) return null;
  const cardCount = chains.reduce((sum, { iterations }) => sum + iterations.length, 0);
  return (
    <>
      {chains.some(({ job }) => job) && <Spinner />}
      {joinLabels(
        cardCount > 0 && formatCount(cardCount, "card"),
        formatSpend(chains.map(({ spend }) => spend).reduce(addSpend, NO_SPEND)),
      )}
      <IconButton
        size="small"
        className="nodrag"
        icon={isFolded ? ChevronsUpDown : ChevronsDownUp}
        label={isFolded ? "Show the cards" : "Fold the cards away"}
        onClick={() => setChainView(id, { folded: !isFolded })}
      />
    </>
  );
}
