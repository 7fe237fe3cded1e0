import clsx from "clsx";
import { CircleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Chain } from "../../core/iteration/chain";
import { getOutputEntry } from "../../core/iteration/chain-entries";
import { setChainView } from "../../editor/chains/chain-view";
import { Spinner } from "../../ui/status";
import styles from "./Chain.module.css";
import { PageScreenshot } from "./cards/PageScreenshot";

/** Shows the output page of each Fan-out item. Clicking an item displays its cards below the node. */
export function ItemGrid({ chains, visibleChain }: { chains: Chain[]; visibleChain: Chain }): ReactElement {
  return (
    <fieldset className={clsx(styles.itemGrid, "nodrag", chains.length > 6 && "nowheel")} aria-label="Items">
      {chains.map((chain) => {
        const itemKey = chain.path.join(".");
        const outputEntry = getOutputEntry(chain);
        const score = outputEntry.review?.score;
        return (
          <button
            key={chain.id}
            type="button"
            className={styles.thumbnail}
            aria-label={`Show the cards of item ${itemKey}`}
            aria-current={chain === visibleChain}
            onClick={() => setChainView(chain.nodeId, { item: itemKey, folded: false })}
          >
            <PageScreenshot entry={outputEntry} alt="" isSmall />
            <small>
              {itemKey}
              {chain.job && <Spinner />}
              {chain.failure && <CircleAlert color="var(--error)" aria-label="Failed" />}
            </small>
            {typeof score === "number" && <b>{Math.round(score)}</b>}
          </button>
        );
      })}
    </fieldset>
  );
}
