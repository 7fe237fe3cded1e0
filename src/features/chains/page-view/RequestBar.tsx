import { RefreshCw, Square } from "lucide-react";
import type { ReactElement } from "react";
import { formatCount, joinLabels } from "../../../core/format";
import { type Chain, STAGE_NAMES } from "../../../core/iteration/chain";
import { cancelJob, continueJob } from "../../../editor/chains/card-actions";
import { queueNextRequest, setNextRequest, useNextRequest } from "../../../editor/chains/queued-requests";
import { openCardDialog } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { TextArea } from "../../../ui/form";
import { Spinner } from "../../../ui/status";
import { ConnectModelButton } from "../cards/ConnectModelButton";
import { ElapsedTime } from "../cards/PendingCard";
import { useJobProgress } from "../job-progress";
import { type ChainEntryProps, createSubmitKeyHandler, type NextStep, useCostEstimate } from "../next-step";
import styles from "./BottomBar.module.css";

function JobStatus({ chain }: { chain: Chain }): ReactElement {
  const { takes, streamedText, capPrompt, jobLabel, queueLabel } = useJobProgress(chain);
  const runningTake = takes.find(({ result }) => !result);
  const takesLabel = takes.length > 1 && `${takes.filter(({ result }) => result).length} of ${takes.length} takes done`;
  const statusText =
    capPrompt ??
    joinLabels(runningTake ? STAGE_NAMES[runningTake.stage] : "Starting", takesLabel, jobLabel, queueLabel);
  return (
    <>
      {!capPrompt && <Spinner />}
      <p role="status" title={statusText} data-wraps={capPrompt && true}>
        {statusText}
      </p>
      <code aria-hidden>{streamedText?.trimEnd().split("\n").at(-1)?.slice(-80)}</code>
      {chain.job && (
        <span>
          <ElapsedTime startedAt={chain.job.startedAt} />
        </span>
      )}
      {capPrompt && (
        <Button size="small" onClick={() => continueJob(chain)}>
          Go on
        </Button>
      )}
      <Button size="small" icon={Square} disabled={!chain.job} onClick={() => cancelJob(chain)}>
        Stop
      </Button>
    </>
  );
}

function StepSummary({ chain, entry, step }: ChainEntryProps & { step: NextStep }): ReactElement {
  const commentCount = step.settings.comments.filter(({ text }) => text.trim()).length;
  const replacedCardCount = chain.iterations.length - entry.index - 1;
  const summary = joinLabels(
    entry.path && `On ${entry.path}`,
    commentCount > 0 && `with ${formatCount(commentCount, "comment")}`,
    replacedCardCount > 0 && `sets aside ${formatCount(replacedCardCount, "later card")}`,
  );
  return (
    <>
      <p title={summary}>{step.isBuiltin ? "Fixes what can be measured, with no AI" : summary}</p>
      {!step.isBuiltin && (
        <Button variant="ghost" size="small" onClick={() => openCardDialog("takes", entry)}>
          3 takes…
        </Button>
      )}
    </>
  );
}

/** The request and Iterate. While a step from this card runs, they apply to the step after it. */
export function RequestBar({ chain, entry, step }: ChainEntryProps & { step: NextStep }): ReactElement {
  const costEstimate = useCostEstimate(step.settings);
  const nextRequest = useNextRequest(chain);
  const { canQueue } = useJobProgress(chain);
  const isQueueing = canQueue && chain.job?.from === entry.id;
  const submit = isQueueing ? (): void => void queueNextRequest(chain, entry.path ?? undefined) : step.startIteration;
  const label = isQueueing ? "What should change next?" : entry.page ? "What should change?" : "Anything to add?";
  return (
    <div className={styles.request}>
      <div className={styles.requestRow}>
        {step.isBuiltin ? (
          <ConnectModelButton step={step} className={styles.connectButton} />
        ) : (
          <TextArea
            rows={1}
            aria-label={label}
            placeholder={label}
            value={isQueueing ? nextRequest : step.settings.request}
            onChange={({ target: { value } }) =>
              isQueueing ? setNextRequest(chain, value) : step.editSettings({ request: value })
            }
            onKeyDown={createSubmitKeyHandler(submit)}
          />
        )}
        <Button
          variant="primary"
          size="large"
          icon={RefreshCw}
          detail={step.isBuiltin ? "free" : costEstimate}
          disabled={isQueueing ? !nextRequest.trim() : step.isBusy || (step.isBuiltin && !entry.page)}
          onClick={submit}
        >
          {entry.page ? "Iterate" : "Write it"}
        </Button>
      </div>
      <div className={styles.statusRow}>
        {step.isBusy ? <JobStatus chain={chain} /> : <StepSummary chain={chain} entry={entry} step={step} />}
      </div>
    </div>
  );
}
