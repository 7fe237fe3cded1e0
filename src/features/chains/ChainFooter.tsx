import { CircleAlert, Hand } from "lucide-react";
import type { ReactNode } from "react";
import { joinLabels } from "../../core/format";
import type { Chain } from "../../core/iteration/chain";
import { getOutputEntry } from "../../core/iteration/chain-entries";
import { continueJob, restartChain } from "../../editor/chains/card-actions";
import { openCardDialog } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import { Tooltip } from "../../ui/Tooltip";
import styles from "./Chain.module.css";
import { navigateToCard } from "./Filmstrip";
import { getCapPrompt } from "./job-progress";

/** The footer of an Iterate node. Shows the spending cap prompt, else the failure, else the Auto status and output. */
export function ChainFooter({ chain, goal }: { chain: Chain; goal: string }): ReactNode {
  const { job, failure, autoOutcome, pinned: isManual } = chain;
  const capPrompt = getCapPrompt(job);
  if (capPrompt) {
    return (
      <div className={styles.footer}>
        <p className={styles.capPrompt}>{capPrompt}</p>
        <Button size="small" variant="primary" className="nodrag" onClick={() => continueJob(chain)}>
          Go on
        </Button>
      </div>
    );
  }
  if (failure && !job) {
    return (
      <div className={styles.footer}>
        <CircleAlert color="var(--error)" aria-hidden />
        <p>A step failed.</p>
        <Button
          size="small"
          variant="ghost"
          className="nodrag"
          onClick={() => navigateToCard(chain, failure.from, "failure")}
        >
          See why
        </Button>
      </div>
    );
  }
  const autoStatus = job?.auto ? `Auto, round ${job.auto.round} of ${job.auto.rounds}` : autoOutcome;
  const isGoalIgnored = isManual && !goal.includes("{{") && goal !== chain.settings.overall_goal;
  return (
    <>
      {isGoalIgnored && (
        <p className={styles.footerMessage}>These cards keep their own goal. Start over to use this one.</p>
      )}
      {autoStatus && (
        <button
          type="button"
          className={`nodrag ${styles.footerMessage}`}
          title={`${autoStatus} Click to compare every take.`}
          onClick={() => openCardDialog("compare", getOutputEntry(chain))}
        >
          {autoStatus}
        </button>
      )}
      {(isManual || chain.iterations.length > 0) && (
        <div className={styles.footer}>
          {isManual && (
            <Tooltip text="You iterated by hand, so runs keep these cards, whatever changes on this node or before it.">
              <Hand aria-hidden />
            </Tooltip>
          )}
          <p className={styles.outputLabel}>
            {joinLabels(isManual && "Manual", `Output: ${getOutputEntry(chain).title}`)}
          </p>
          {isManual && (
            <Button
              size="small"
              variant="ghost"
              className="nodrag"
              disabled={job !== null}
              onClick={() => restartChain(chain)}
            >
              Start over
            </Button>
          )}
        </div>
      )}
    </>
  );
}
