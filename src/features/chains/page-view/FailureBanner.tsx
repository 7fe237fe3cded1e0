import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Chain } from "../../../core/iteration/chain";
import { getCardIndex, getChainEntry } from "../../../core/iteration/chain-entries";
import { useStartingJobs } from "../../../editor/chains/card-actions";
import { DismissFailureButton, FailureActions, formatFailureTitle, UnstartedRequests } from "../cards/FailureCard";
import { getCardNodes } from "../layout";
import styles from "./BottomBar.module.css";

/** Shows the chain's failure whenever the canvas would show a failure card. */
export function FailureBanner({ chain }: { chain: Chain }): ReactNode {
  const startingJob = useStartingJobs((startingJobs) => startingJobs[chain.id]);
  const { failure } = chain;
  if (!failure || !getCardNodes(chain, startingJob).some(({ kind }) => kind === "failure")) return null;
  const props = { chain, failure, sourceEntry: getChainEntry(chain, getCardIndex(chain, failure.from)) };
  return (
    <section className={styles.failure} aria-label="Failed step">
      <CircleAlert aria-hidden />
      <div>
        <h2>{formatFailureTitle(props)}</h2>
        <p role="alert" title={failure.message}>
          {failure.message}
        </p>
        <UnstartedRequests {...props} />
      </div>
      <FailureActions {...props} />
      <DismissFailureButton {...props} />
    </section>
  );
}
