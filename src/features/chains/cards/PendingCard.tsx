import clsx from "clsx";
import { Check, CircleAlert, RefreshCw, Square } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { getAssetUrl } from "../../../client/assets";
import { formatCount, joinLabels } from "../../../core/format";
import { type Chain, hasFinishedTake, STAGE_NAMES, type TakeResult } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { isBuiltin, parseSlug } from "../../../core/models";
import { cancelJob, continueJob } from "../../../editor/chains/card-actions";
import { useCardUploads } from "../../../editor/chains/card-uploads";
import { withPath } from "../../../editor/chains/pages";
import { queueNextRequest, setNextRequest, useNextRequest } from "../../../editor/chains/queued-requests";
import { Button, IconButton } from "../../../ui/Button";
import { TextArea } from "../../../ui/form";
import { NodeFrame } from "../../../ui/NodeFrame";
import { Spinner } from "../../../ui/status";
import { useJobProgress } from "../job-progress";
import { createSubmitKeyHandler } from "../next-step";
import styles from "./Card.module.css";
import { PageScreenshot } from "./PageScreenshot";
import { trackRequestFocus } from "./request-focus";

const RESULT_LABELS: Record<TakeResult, ReactElement> = {
  succeeded: (
    <>
      <Check color="var(--success)" aria-hidden /> Finished
    </>
  ),
  failed: (
    <>
      <CircleAlert color="var(--error)" aria-hidden /> Failed
    </>
  ),
};

export function ElapsedTime({ startedAt }: { startedAt: number }): ReactElement {
  const [currentTime, setCurrentTime] = useState(Date.now);
  useEffect(() => {
    const intervalId = setInterval(() => setCurrentTime(Date.now()), 1000);
    return () => clearInterval(intervalId);
  }, []);
  return <>{Math.max(0, Math.round((currentTime - startedAt) / 1000))} s</>;
}

/** Takes the request for the step after the running one. */
function NextRequestField({ chain }: { chain: Chain }): ReactElement {
  const nextRequest = useNextRequest(chain);
  const queueRequest = (): void => void queueNextRequest(chain);
  return (
    <>
      <TextArea
        ref={trackRequestFocus}
        rows={1}
        data-request
        aria-label="What should change next?"
        placeholder="What should change next?"
        value={nextRequest}
        onChange={(event) => setNextRequest(chain, event.target.value)}
        onKeyDown={createSubmitKeyHandler(queueRequest)}
      />
      <IconButton
        variant="plain"
        icon={RefreshCw}
        label="Iterate next"
        disabled={!nextRequest.trim()}
        onClick={queueRequest}
      />
    </>
  );
}

/** Shows the progress of the job that creates the next card from `sourceEntry`. */
export function PendingCard({ chain, sourceEntry }: { chain: Chain; sourceEntry: ChainEntry }): ReactElement {
  const { job } = chain;
  const { takes, streamedText, firstScreen, capPrompt, jobLabel, queueLabel, canQueue } = useJobProgress(chain);
  const hasNewCard = hasFinishedTake(job);
  const replacedCardCount = hasNewCard ? 0 : chain.iterations.length - sourceEntry.index - 1;
  const title = `${hasNewCard ? "More takes of " : ""}Card ${sourceEntry.index + 2}`;
  const footerText = joinLabels(
    jobLabel,
    replacedCardCount > 0 && `Will set aside ${formatCount(replacedCardCount, "card")}`,
  );
  const isUploading = useCardUploads(chain, sourceEntry.id).length > 0;
  return (
    <article className={clsx(styles.card, "nodrag nokey")} aria-label={`${title}, in progress`}>
      <NodeFrame
        title={title}
        status={job && <ElapsedTime startedAt={job.startedAt} />}
        state={capPrompt ? "waiting" : "running"}
      >
        <div className={styles.body}>
          <div className={clsx(styles.screenshotBox, styles.streamOutput)} data-has-first-screen={firstScreen && true}>
            {firstScreen ? (
              <img
                className={styles.screenshot}
                src={getAssetUrl(firstScreen.asset)}
                alt={`The page of ${title}, still being checked`}
              />
            ) : streamedText || !sourceEntry.page ? (
              <pre>{streamedText ?? "Waiting for the first words…"}</pre>
            ) : (
              <PageScreenshot entry={withPath(sourceEntry, job?.path)} alt="" />
            )}
          </div>
          <div className={styles.stageList} role="status" data-compact={takes.length > 4}>
            {capPrompt && <p>{capPrompt}</p>}
            {takes.length === 0 && !capPrompt && (
              <p>
                <Spinner /> {isUploading ? "Waiting for the upload" : "Starting"}
              </p>
            )}
            {!capPrompt &&
              takes.map(({ index, model, stage, result }) => (
                <p key={index}>
                  {result ? (
                    RESULT_LABELS[result]
                  ) : (
                    <>
                      <Spinner />
                      {STAGE_NAMES[stage]}
                    </>
                  )}
                  {(takes.length > 1 || stage === "coding") && (
                    <span className={styles.modelName}>{isBuiltin(model) ? "no AI" : parseSlug(model).model}</span>
                  )}
                </p>
              ))}
          </div>
          {canQueue && (footerText || queueLabel) && (
            <p className={styles.queuedRequest} title={queueLabel}>
              {joinLabels(footerText, queueLabel)}
            </p>
          )}
          <div className={styles.footer}>
            {canQueue ? <NextRequestField chain={chain} /> : <p>{footerText}</p>}
            {capPrompt && (
              <Button variant="primary" onClick={() => continueJob(chain)}>
                Go on
              </Button>
            )}
            <Button icon={Square} disabled={!job} onClick={() => cancelJob(chain)}>
              Stop
            </Button>
          </div>
        </div>
      </NodeFrame>
    </article>
  );
}
