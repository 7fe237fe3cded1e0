import { X } from "lucide-react";
import type { ReactElement } from "react";
import { createLastEditUndo } from "../../../editor/history/undo-history";
import { Button } from "../../../ui/Button";
import { showToast } from "../../../ui/toast";
import type { NextStep } from "../next-step";
import styles from "./Inspector.module.css";

/** Focuses the field of the last comment. */
export function focusLastComment(): void {
  document.querySelector<HTMLElement>("[data-last-comment]")?.focus();
}

/** Lists the editable comments of `step`. */
export function CommentList({ step }: { step: NextStep }): ReactElement {
  const { comments } = step.settings;

  /** The next comment moves under the pointer, so a double click must not call this twice. */
  function removeComment(index: number): void {
    const comment = comments[index];
    step.editSettings({ comments: comments.toSpliced(index, 1) });
    if (!comment?.text.trim()) return;
    showToast(`Removed comment ${index + 1}.`, {
      label: "Undo",
      // The removal of a client's comment is in the undo history.
      onClick: comment.source
        ? createLastEditUndo()
        : () => step.editSettings((latest) => ({ comments: latest.comments.toSpliced(index, 0, comment) })),
    });
  }

  return (
    <ol className={styles.list}>
      {comments.map((comment, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a comment is identified by its index
        <li key={index} className={styles.comment} title={comment.selector}>
          <span
            className={styles.commentNumber}
            title={comment.source && `From ${comment.source.clientName || "your client"}`}
          >
            {index + 1}
          </span>
          <textarea
            data-last-comment={index === comments.length - 1 || undefined}
            rows={1}
            aria-label={`Comment ${index + 1}`}
            placeholder="What should change here?"
            value={comment.text}
            onChange={({ target }) =>
              step.editSettings({ comments: comments.with(index, { ...comment, text: target.value }) })
            }
          />
          <Button
            variant="ghost"
            size="small"
            icon={X}
            aria-label={`Remove comment ${index + 1}`}
            onClick={({ detail }) => detail < 2 && removeComment(index)}
          />
        </li>
      ))}
    </ol>
  );
}
