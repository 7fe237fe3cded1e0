import { History } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { formatCount, formatRelativeTime, formatSpend, joinLabels } from "../../core/format";
import { getOutputEntry } from "../../core/iteration/chain-entries";
import { updateChain } from "../../editor/chains/card-actions";
import { useChains } from "../../editor/chains/chains";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/status";
import styles from "./Chain.module.css";
import { PageScreenshot } from "./cards/PageScreenshot";

/** Lists the previous chains of the Iterate node `id` in its History tab, newest first. */
export function ChainHistory({ id }: { id: string }): ReactNode {
  const previousChains = useChains(
    useShallow(({ chains }) =>
      Object.values(chains)
        .filter((chain) => chain.nodeId === id && !chain.current && chain.iterations.length > 0)
        .sort((a, b) => b.createdAt - a.createdAt),
    ),
  );
  if (previousChains.length === 0) {
    return (
      <EmptyState icon={History}>
        When you start over, or run with a new page or goal, the previous cards are listed here.
      </EmptyState>
    );
  }
  return previousChains.map((chain) => {
    const outputEntry = getOutputEntry(chain);
    const goal = outputEntry.settings.overall_goal;
    return (
      <div key={chain.id} className={styles.historyItem}>
        <div className={styles.thumbnail}>
          <PageScreenshot entry={outputEntry} alt="" isSmall />
        </div>
        <div>
          <p title={goal}>{goal || "No goal"}</p>
          <p>
            {joinLabels(
              chain.path.length > 0 && `Item ${chain.path.join(".")}`,
              formatCount(chain.iterations.length, "card"),
              formatSpend(chain.spend),
              formatRelativeTime(chain.createdAt),
            )}
          </p>
          <Button size="small" onClick={() => updateChain(chain.id, { current: true })}>
            Restore
          </Button>
        </div>
      </div>
    );
  });
}
