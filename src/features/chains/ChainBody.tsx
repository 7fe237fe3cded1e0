import { Square } from "lucide-react";
import { type ReactElement, useId } from "react";
import { getLastEntry } from "../../core/iteration/chain-entries";
import { isBuiltin } from "../../core/models";
import { cancelJob } from "../../editor/chains/card-actions";
import { useCardDraft } from "../../editor/chains/card-drafts";
import { useNodeChains, useVisibleChain } from "../../editor/chains/chains";
import { setParam, useGraphNode } from "../../editor/document/document";
import { useModels } from "../../editor/queries/queries";
import { openCardDialog } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import styles from "./Chain.module.css";
import { ChainFooter } from "./ChainFooter";
import { Filmstrip } from "./Filmstrip";
import { ItemGrid } from "./ItemGrid";
import { ScorePlot } from "./ScorePlot";

/** The body of the Iterate node `id`: its goal, thumbnails, score plot and footer. */
export function ChainBody({ id }: { id: string }): ReactElement {
  const goalFieldId = useId();
  const nodeParams = useGraphNode(id)?.node.data;
  const chains = useNodeChains(id);
  const chain = useVisibleChain(id);
  const defaultCodeModel = useModels()?.defaults.code;
  const lastEntry = chain && getLastEntry(chain);
  const goal = String(nodeParams?.overall_goal ?? "");
  const { code_model, overall_goal } = { ...lastEntry?.settings, ...useCardDraft(chain, lastEntry?.id ?? null) };
  const showsBuiltinDescription = !goal && lastEntry?.page && isBuiltin(code_model || defaultCodeModel || "");
  return (
    <div className={styles.body}>
      {showsBuiltinDescription ? (
        <p className={styles.builtinDescription}>
          <span>Built-in audit and fix · no AI</span>
          Measures the page, then fixes contrast, phone overflow, tiny text and tap targets.
        </p>
      ) : (
        <>
          <label htmlFor={goalFieldId}>Goal</label>
          <textarea
            id={goalFieldId}
            className="nodrag"
            rows={2}
            placeholder={overall_goal || "What is the page for, and how should it feel?"}
            value={goal}
            onChange={(event) => setParam(id, "overall_goal", event.target.value)}
          />
        </>
      )}
      {chain && lastEntry && (
        <>
          {chain.path.length > 0 && <ItemGrid chains={chains} visibleChain={chain} />}
          {lastEntry.page && (chain.path.length === 0 || chain.iterations.length > 1) && <Filmstrip chain={chain} />}
          <div className={styles.actionRow}>
            <ScorePlot chain={chain} />
            {chain.job ? (
              <Button icon={Square} className="nodrag" onClick={() => cancelJob(chain)}>
                Stop
              </Button>
            ) : (
              <Button className="nodrag" onClick={() => openCardDialog("auto", lastEntry)}>
                Auto
              </Button>
            )}
          </div>
          <ChainFooter chain={chain} goal={goal} />
        </>
      )}
    </div>
  );
}
