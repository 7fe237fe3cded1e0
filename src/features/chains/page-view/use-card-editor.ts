import { useLayoutEffect } from "react";
import { flushSync } from "react-dom";
import type { SelectedElement } from "../../../core/editing/frame-messages";
import { toCommentViewport } from "../../../core/iteration/viewport";
import { saveCardEdits } from "../../../editor/chains/save-card-edits";
import { getCardTarget, getEditDraft } from "../../../editor/drafts/edit-drafts";
import { useUndoStacks } from "../../../editor/history/undo-history";
import { getSession } from "../../../editor/session/active-session";
import { usePageViewport } from "../../../editor/session/page-viewport";
import { closePageView, type PageViewState, showCardTab, updatePageView } from "../../../editor/session/view";
import { showToast } from "../../../ui/toast";
import type { PageEditor } from "../../page-editor/page-editor";
import { usePageEditor } from "../../page-editor/use-page-editor";
import { focusLastComment } from "../inspector/CommentList";
import type { ChainEntryProps, NextStep } from "../next-step";

/** Holding Mod+Z must not run on from the edits into the cards, so undoing a card takes a click. */
function handleHistoryEnd(direction: "undo" | "redo"): void {
  const { history } = getSession();
  if (direction === "redo") return void history.redo();
  const canUndo = useUndoStacks.getState().undoEntries.length > 0;
  showToast(
    "There are no more edits to undo.",
    canUndo ? { label: "Undo the last card or step", onClick: () => history.undo() } : undefined,
  );
}

/** Returns the editor of the card in view. */
export function useCardEditor({ chain, entry }: ChainEntryProps, { mode, opensCode }: PageViewState): PageEditor {
  const isEditing = mode === "edit" && entry.page !== null;
  const editor = usePageEditor({
    target: getCardTarget(chain, entry),
    path: entry.path ?? undefined,
    isEditing,
    getWidth: () => usePageViewport.getState().width,
    saveDraft: () => saveCardEdits(chain, entry),
    onSelect: () => showCardTab("Element"),
    onExit: closePageView,
    onHistoryEnd: handleHistoryEnd,
  });
  useLayoutEffect(() => {
    if (isEditing) showCardTab("Element");
    else if (!editor.store.getState().codeError) editor.store.setState({ codeLocation: null });
  }, [editor, isEditing]);
  useLayoutEffect(() => {
    if (!opensCode) return;
    editor.store.setState({ codeLocation: {} });
    updatePageView({ opensCode: false });
  }, [editor, opensCode]);
  return editor;
}

/** Adds a comment on `element` at the width and the color scheme in view, and focuses it. */
export function addElementComment(
  step: NextStep,
  editor: PageEditor,
  { selector, markup }: SelectedElement,
  text: string,
): void {
  const { page } = getEditDraft(editor.context.target);
  const comment = {
    text,
    selector,
    element: markup,
    ...toCommentViewport(usePageViewport.getState()),
    x: 0,
    y: 0,
    page,
  };
  flushSync(() => {
    step.editSettings(({ comments }) => ({ comments: [...comments, comment] }));
    showCardTab("Next step");
  });
  focusLastComment();
}
