import { MessageSquareReply, Send } from "lucide-react";
import type { DOMAttributes } from "react";
import { api } from "../../../client/api";
import { subscribeToEvents } from "../../../client/events";
import { formatBytes, formatCount, formatNames } from "../../../core/format";
import type { Chain } from "../../../core/iteration/chain";
import { type ChainEntry, getChainEntry } from "../../../core/iteration/chain-entries";
import {
  type FeedbackResult,
  isFeedbackFile,
  ORIGINAL_ID,
  type StoredComment,
} from "../../../core/iteration/client-feedback";
import { getLatestComments, isCommentSent, listOpenComments } from "../../../core/iteration/feedback-state";
import { getCommentViewport } from "../../../core/iteration/viewport";
import { refreshChains, useChains } from "../../../editor/chains/chains";
import { addFeedback } from "../../../editor/chains/client-feedback";
import { useDocument } from "../../../editor/document/document";
import { getCardTarget, hasDraftEdits } from "../../../editor/drafts/edit-drafts";
import { addFiles } from "../../../editor/file-import/drop";
import { createLastEditUndo } from "../../../editor/history/undo-history";
import { defineSessionStore } from "../../../editor/session/active-session";
import { setViewport } from "../../../editor/session/page-viewport";
import {
  closePageView,
  openPageView,
  selectCard,
  showCardTab,
  updatePageView,
  useView,
} from "../../../editor/session/view";
import { chooseFiles } from "../../../ui/choose-files";
import { startDownload } from "../../../ui/download";
import type { MenuItem } from "../../../ui/Menu";
import { showErrorToast, showToast, withProgressToast } from "../../../ui/toast";
import { createImageDropHandlers } from "../attachments";
import type { ChainEntryProps, NextStep } from "../next-step";
import { describeMissingFiles } from "../problems/plain-messages";

/** Whether a review file is being written, keyed by the asset of the version. */
export const usePendingReviewFiles = defineSessionStore<Record<string, boolean>>(() => ({}));

function fetchReviewFile({ chain, entry }: ChainEntryProps): Promise<Blob> {
  return withProgressToast("Making the review file…", async (signal, setMessage) => {
    const unsubscribe = subscribeToEvents((events) => {
      for (const event of events)
        if (event.type === "review-file" && event.page === entry.page && event.totalCount > 1)
          setMessage(`Making the review file: page ${event.doneCount + 1} of ${event.totalCount}…`);
    });
    const parameters = { chainId: chain.id, to: entry.id ?? ORIGINAL_ID, path: entry.path ?? undefined };
    return (await api.getReviewFile(parameters, { signal }).finally(unsubscribe)).blob();
  });
}

async function describeOmissions(file: Blob): Promise<string> {
  const match = /name="omitted-pages" content="(\d+) (\d+)"/.exec(await file.slice(0, 1024).text());
  const [omittedCount, changedCount] = [Number(match?.[1]), Number(match?.[2])];
  if (changedCount > 0)
    return ` It leaves out ${formatCount(changedCount, "changed page")}, named at its top. To send one of those, open that page and share again.`;
  return omittedCount > 0 ? ` It leaves out ${formatCount(omittedCount, "unchanged page")}, named at its top.` : "";
}

export async function downloadReviewFile({ chain, entry }: ChainEntryProps): Promise<void> {
  const page = entry.page as string;
  if (hasDraftEdits(getCardTarget(chain, entry)))
    return showToast(`${entry.title} has unsaved edits. Save them as a card or discard them, and then share it.`);
  if (usePendingReviewFiles.getState()[page]) return;
  const fileName = `${useDocument.getState().workflow.name} review.html`;
  usePendingReviewFiles.setState({ [page]: true });
  try {
    const file = await fetchReviewFile({ chain, entry });
    startDownload(file, fileName);
    const omissions = await describeOmissions(file);
    showToast(
      `Send the review file (${formatBytes(file.size)}) to your client, and drop their feedback on ${entry.title}.${omissions}${describeMissingFiles(entry)}`,
    );
  } catch (error) {
    showErrorToast(error);
  } finally {
    usePendingReviewFiles.setState({ [page]: false });
  }
}

/** Returns undefined if the version `page` is not on the chain's active line. */
function findEntry(chain: Chain, page: string): ChainEntry | undefined {
  const entry = getChainEntry(
    chain,
    chain.iterations.findLastIndex((card) => card.page === page),
  );
  return entry.page === page ? entry : undefined;
}

function revealComments(chain: Chain, entry: ChainEntry, comments: StoredComment[]): void {
  const { pageView, selectedCard } = useView.getState();
  if (!pageView) selectCard({ chainId: chain.id, id: entry.id });
  const [comment] = comments;
  if (!comment || (pageView && selectedCard?.id !== entry.id)) return;
  // The canvas shows only the comments on the card's own page.
  if (pageView || comments.some(({ path }) => path !== entry.path)) {
    if (pageView) updatePageView({ path: comment.path });
    else openPageView({ ...entry, path: comment.path });
    setViewport(getCommentViewport(comment));
  }
  showCardTab("Next step");
}

function describeResult({ feedback, unmatchedCount }: FeedbackResult, reviewedTitle: string, title: string): string {
  if (!feedback) return `${reviewedTitle} already has this feedback.`;
  const { approved, name, comments } = feedback;
  const paths = formatNames([...new Set(comments.map(({ path }) => path))]);
  const sentences = [
    approved && `${name || "Your client"} approved ${reviewedTitle}.`,
    comments.length > 0
      ? `Added ${formatCount(comments.length, "comment")} on ${paths}.`
      : "There are no new comments.",
    unmatchedCount > 0 && `${title} no longer has the element of ${unmatchedCount} of them.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Adds `file` to the version that the client saw. With `isMove`, its comments go to `entry` instead. */
async function importFeedback(props: ChainEntryProps, file: File, isMove = false): Promise<void> {
  const { entry } = props;
  const result = await addFeedback(entry.chainId, file, isMove ? (entry.id ?? ORIGINAL_ID) : undefined);
  const undoAction = result.feedback ? { label: "Undo", onClick: createLastEditUndo() } : undefined;
  // The workflow can close during the request.
  if (useChains.getState().chains[entry.chainId]) await refreshChains(entry.chainId);
  const chain = useChains.getState().chains[entry.chainId];
  if (!chain) return;
  const isAboutEntry = result.page === entry.page;
  const reviewedEntry = isAboutEntry ? entry : findEntry(chain, result.page);
  const reviewedTitle = reviewedEntry?.title ?? "The card that was set aside";
  const message = describeResult(result, reviewedTitle, entry.title);
  if (isAboutEntry || isMove) {
    revealComments(chain, entry, result.feedback?.comments ?? []);
    return showToast(message, undoAction);
  }
  const visibleIds = listOpenComments(chain, entry).map(({ comment }) => comment.id);
  const canMove = [...getLatestComments(chain.feedback).values()].some(
    (record) =>
      record.feedback.page === result.page &&
      !(record.comment.removed || visibleIds.includes(record.comment.id) || isCommentSent(record, chain.iterations)),
  );
  const moveAction = {
    label: "Move its comments here",
    onClick: () => importFeedback(props, file, true).catch(showErrorToast),
  };
  const subject = reviewedEntry?.title ?? "a card that was set aside";
  showToast(`This feedback is about ${subject}, not ${entry.title}. ${message}`, canMove ? moveAction : undoAction);
}

/** Imports the feedback files among `files`. The others go to the canvas, as they do when dropped anywhere else. */
async function importDroppedFiles(props: ChainEntryProps, files: File[]): Promise<void> {
  const otherFiles: File[] = [];
  for (const file of files) {
    if (isFeedbackFile(new Uint8Array(await file.arrayBuffer())))
      await importFeedback(props, file).catch(showErrorToast);
    else otherFiles.push(file);
  }
  if (otherFiles.length === 0) return;
  closePageView();
  await addFiles(otherFiles);
}

/** Extends `createImageDropHandlers` to feedback files. Some phones append `.txt` to their name. */
export function createCardDropHandlers(
  props: ChainEntryProps,
  step: NextStep,
  onAttach?: () => void,
): DOMAttributes<HTMLElement> {
  const imageHandlers = createImageDropHandlers(step, onAttach);
  return {
    ...imageHandlers,
    onDrop(event): void {
      const files = [...event.dataTransfer.files];
      if (props.entry.page && files.length > 0 && files.every(({ name }) => /\.json(\.txt)?$/i.test(name))) {
        event.preventDefault();
        event.stopPropagation();
        importDroppedFiles(props, files).catch(showErrorToast);
      } else imageHandlers.onDrop?.(event);
    },
  };
}

export function getReviewItems(props: ChainEntryProps): MenuItem[] {
  async function chooseFeedback(): Promise<void> {
    for (const file of await chooseFiles({ accept: ".json,.txt", multiple: true }))
      await importFeedback(props, file).catch(showErrorToast);
  }
  return [
    { label: "Share for review", icon: Send, run: () => void downloadReviewFile(props) },
    { label: "Add client feedback…", icon: MessageSquareReply, run: () => void chooseFeedback() },
  ];
}
