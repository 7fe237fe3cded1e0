import clsx from "clsx";
import { CircleAlert, RefreshCw, X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { ErrorCode } from "../../../core/errors";
import type { Chain, ChainFailure } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { dismissFailure, retryIteration } from "../../../editor/chains/card-actions";
import { formatRequests } from "../../../editor/chains/queued-requests";
import { showSettings } from "../../../editor/session/settings-dialog";
import { openCardDialog } from "../../../editor/session/view";
import { Button, IconButton } from "../../../ui/Button";
import { NodeFrame } from "../../../ui/NodeFrame";
import styles from "./Card.module.css";

const SETTINGS_ERROR_CODES: ErrorCode[] = ["no-key", "bad-key", "quota"];

interface FailureCardProps {
  chain: Chain;
  failure: ChainFailure;
  sourceEntry: ChainEntry;
}

export function formatFailureTitle({ failure, sourceEntry }: FailureCardProps): string {
  if (failure.retry?.allPages) return "Applying to all pages failed";
  const subject = failure.retryAuto ? "Auto" : failure.succeededTakeId ? "Some takes" : "A step";
  return `${subject} from ${sourceEntry.title} failed`;
}

export function DismissFailureButton({ chain, failure }: FailureCardProps): ReactElement {
  return <IconButton size="small" icon={X} label="Dismiss" onClick={() => dismissFailure(chain, failure)} />;
}

export function UnstartedRequests({ failure }: FailureCardProps): ReactNode {
  const text = formatRequests(failure.queued);
  return text && <span>Not started: “{text}”</span>;
}

export function FailureActions({ chain, failure, sourceEntry }: FailureCardProps): ReactElement {
  // Auto always starts from the last card, so it can be retried only if `sourceEntry` is the last entry.
  const canRetry = failure.retry || (failure.retryAuto && sourceEntry.index === chain.iterations.length - 1);
  return (
    <>
      {failure.calls.length > 0 && <Button onClick={() => openCardDialog("failure", sourceEntry)}>Raw reply</Button>}
      {SETTINGS_ERROR_CODES.includes(failure.code) && <Button onClick={() => showSettings()}>Settings</Button>}
      {canRetry && (
        <Button icon={RefreshCw} onClick={() => retryIteration(chain, failure)}>
          Try again
        </Button>
      )}
    </>
  );
}

/** Shows `failure` in the position of the next card, or after that card if another take succeeded. */
export function FailureCard(props: FailureCardProps): ReactElement {
  const { failure } = props;
  const reply = failure.calls.findLast(({ purpose }) => purpose !== "vision")?.reply;
  return (
    <article className={clsx(styles.card, "nodrag nokey")} aria-label="Failed step">
      <NodeFrame title={formatFailureTitle(props)} status={<DismissFailureButton {...props} />} state="failed">
        <div className={styles.body}>
          <div className={styles.failure}>
            <CircleAlert aria-hidden />
            <p role="alert" title={failure.message}>
              {failure.message}
            </p>
            {reply && <pre className={styles.rawReply}>{reply.slice(0, 600)}</pre>}
            <UnstartedRequests {...props} />
            <span>Your cards and what you typed are still here.</span>
          </div>
          <div className={styles.footer}>
            <p />
            <FailureActions {...props} />
          </div>
        </div>
      </NodeFrame>
    </article>
  );
}
