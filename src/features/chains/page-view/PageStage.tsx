import { RotateCw, Sparkles, X } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { getAssetUrl } from "../../../client/assets";
import { DESKTOP } from "../../../core/iteration/capture";
import type { PageSummary } from "../../../core/iteration/pages";
import type { PickerMessage, PickerOptions } from "../../../core/iteration/picker";
import { getCommentViewport, toCommentViewport } from "../../../core/iteration/viewport";
import { useFollowedComments } from "../../../editor/chains/follow-comments";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { setViewport, usePageViewport } from "../../../editor/session/page-viewport";
import { closePageView, showCardTab, updatePageView } from "../../../editor/session/view";
import { IconButton } from "../../../ui/Button";
import { EmptyState } from "../../../ui/status";
import { FeedbackDropTarget } from "../client-review/ReviewControls";
import { focusLastComment } from "../inspector/CommentList";
import { useJobProgress } from "../job-progress";
import type { ChainEntryProps, NextStep } from "../next-step";
import { DRAFT_STRIP_STATUS, getStripStatus } from "../problems/audit-labels";
import { clearSelectedProblem, showProblem, usePageProblems, useSelectedProblem } from "../problems/page-problems";
import { formatConditionLabels, getForcedState, getProblemHighlight } from "../problems/problem";
import { WidthStrip } from "../problems/WidthStrip";
import { EditableLivePage } from "./EditableLivePage";
import styles from "./PageStage.module.css";

/** The picker draws a marker with this position on its element. */
const UNSET_POSITION = { x: 0, y: 0 };

interface PageStageProps extends ChainEntryProps {
  step: NextStep;
  pages: PageSummary[] | undefined;
  isCommenting: boolean;
}

/** Shows the width strip and the live page, and turns what happens in the page into navigation and comments. */
export function PageStage({ chain, entry, step, pages, isCommenting }: PageStageProps): ReactElement {
  const [reloadCount, setReloadCount] = useState(0);
  const [isFeedbackOver, setIsFeedbackOver] = useState(false);
  const { firstScreen } = useJobProgress(chain);
  const { width, scheme, highlight, forcedState } = usePageViewport();
  const audit = usePageProblems(entry);
  const { editCount, page: shownPage } = useEditDraft(getCardTarget(chain, entry));
  const problem = useSelectedProblem(entry);
  useEffect(() => clearSelectedProblem, []);
  const { page, path, title } = entry;
  const { comments } = step.settings;
  const shownComments = useFollowedComments(comments, shownPage, path ?? "");
  if (!page || !path)
    return (
      <div className={styles.emptyStage}>
        <EmptyState icon={Sparkles}>{step.settings.overall_goal || "There is no page yet."}</EmptyState>
      </div>
    );

  function handleNavigate(framePath: string): void {
    if (framePath !== path && pages?.some((sitePage) => sitePage.path === framePath) !== false)
      updatePageView({ path: framePath });
  }

  /** A new selection replaces any comment without text, so forged `picked` messages cannot accumulate comments. */
  function handleMessage(message: PickerMessage): void {
    if (message.type === "feedback-drag") setIsFeedbackOver(true);
    if (message.type === "escape") closePageView();
    if (message.type !== "picked" || !isCommenting) return;
    const { selector, element, x, y } = message;
    const comment = { text: "", selector, element, ...toCommentViewport({ width, scheme }), x, y, page: shownPage };
    flushSync(() => {
      step.editSettings({ comments: [...comments.filter(({ text }) => text.trim()), comment] });
      showCardTab("Next step");
    });
    focusLastComment();
  }

  const pickerOptions: PickerOptions = {
    isPicking: isCommenting,
    markers: shownComments.map((comment, index) => {
      const { selector, x, y } = comment;
      const isPositionValid = getCommentViewport(comment).width === width && selector === comments[index]?.selector;
      return { selector, ...(isPositionValid ? { x, y } : UNSET_POSITION) };
    }),
    highlight: highlight ?? (problem && getProblemHighlight(problem, { width, scheme })),
    forcedState: forcedState ?? (problem && getForcedState(problem)),
  };
  const isCaptureViewport = width === DESKTOP.width && scheme === "light";
  const showsNewPage =
    firstScreen && isCaptureViewport && !isCommenting && chain.job?.from === entry.id && chain.job.path === path;

  function renderHint(): ReactNode {
    if (showsNewPage) return "The new page, still being checked";
    if (isCommenting) return "Click anything on the page to comment on it";
    return (
      problem && (
        <>
          {problem.label} <span>{formatConditionLabels(problem)}</span>
          <IconButton size="small" icon={X} label="Stop showing this problem" onClick={clearSelectedProblem} />
        </>
      )
    );
  }

  return (
    <section className={styles.stage} aria-label="Live page" data-avoid-toasts>
      <WidthStrip
        width={width}
        onWidthChange={(nextWidth) => setViewport({ width: nextWidth })}
        status={editCount > 0 ? DRAFT_STRIP_STATUS : getStripStatus(audit)}
        problems={audit.problems}
        selectedProblem={problem}
        onProblemSelect={(nextProblem) => showProblem(entry, nextProblem)}
      >
        <IconButton icon={RotateCw} label="Reload the page" onClick={() => setReloadCount(reloadCount + 1)} />
      </WidthStrip>
      <EditableLivePage
        key={reloadCount}
        page={page}
        path={path}
        title={`Live page of ${title}`}
        width={width}
        scheme={scheme}
        pickerOptions={pickerOptions}
        onNavigate={handleNavigate}
        onMessage={handleMessage}
      >
        {showsNewPage && <img className={styles.newPage} src={getAssetUrl(firstScreen.asset)} alt="The new page" />}
      </EditableLivePage>
      {isFeedbackOver && <FeedbackDropTarget onEnd={() => setIsFeedbackOver(false)} />}
      <p className={styles.hint}>{renderHint()}</p>
    </section>
  );
}
