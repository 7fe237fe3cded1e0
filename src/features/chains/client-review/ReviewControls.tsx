import { Check } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { listVerdicts } from "../../../core/iteration/feedback-state";
import { Button } from "../../../ui/Button";
import { Badge, Spinner } from "../../../ui/status";
import type { ChainEntryProps } from "../next-step";
import styles from "./ReviewControls.module.css";
import { downloadReviewFile, usePendingReviewFiles } from "./review-actions";

export function ShareButton(props: ChainEntryProps): ReactElement {
  const isPending = usePendingReviewFiles((pendingFiles) => pendingFiles[props.entry.page as string]);
  return (
    <Button disabled={isPending} onClick={() => downloadReviewFile(props)}>
      {isPending && <Spinner />}
      Share for review
    </Button>
  );
}

/** Covers the live page, so that a drop bubbles to the page view. A pointer move means that no drag is in progress. */
export function FeedbackDropTarget({ onEnd }: { onEnd(): void }): ReactElement {
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the card's menu offers the same action to the keyboard
    <div className={styles.dropTarget} onDragLeave={onEnd} onDrop={onEnd} onPointerMove={onEnd}>
      Drop to add your client’s feedback
    </div>
  );
}

export function ApprovalBadge({ chain, entry }: ChainEntryProps): ReactNode {
  const approvals = listVerdicts(chain.feedback, entry.page)
    .filter(({ approved }) => approved)
    .map(
      ({ name, savedAt }) =>
        `Approved by ${name || "your client"} on ${new Date(savedAt).toLocaleDateString("en", { dateStyle: "medium" })}`,
    );
  return (
    approvals.length > 0 && (
      <Badge variant="success" icon={Check} title={approvals.join("\n")}>
        Approved
      </Badge>
    )
  );
}
