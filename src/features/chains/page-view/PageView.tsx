import clsx from "clsx";
import { type ReactElement, type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { useStore } from "zustand";
import { removeEmptyComments } from "../../../editor/chains/card-drafts";
import { usePageEntry, usePages } from "../../../editor/chains/pages";
import { canvasApi } from "../../../editor/session/canvas-api";
import { type PageViewState, revealNodes, updatePageView, useView } from "../../../editor/session/view";
import { ErrorBoundary } from "../../../ui/ErrorBoundary";
import { LazyCodePane } from "../../page-editor/code/LazyCodePane";
import { DraftFooter } from "../../page-editor/DraftControls";
import { getElementName } from "../../page-editor/edits";
import { ElementTab } from "../../page-editor/element/ElementTab";
import { ThemeTab } from "../../page-editor/ThemeTab";
import { createCardDropHandlers } from "../client-review/review-actions";
import { CardTabs } from "../inspector/CardTabs";
import { describeLaterCards } from "../later-cards";
import { getCardFlowId } from "../layout";
import { type ChainEntryProps, useNextStep } from "../next-step";
import { useSelectedEntry } from "../selected-entry";
import { CardChanges } from "./CardChanges";
import { CardStrip } from "./CardStrip";
import { LastChanged } from "./changes/LastChanged";
import { LockButton } from "./changes/LockButton";
import { PageEditorContext } from "./EditableLivePage";
import { FailureBanner } from "./FailureBanner";
import { MoveDraftButton } from "./MoveDraftButton";
import { PageList } from "./PageList";
import { PageStage } from "./PageStage";
import styles from "./PageView.module.css";
import { PageViewBar } from "./PageViewBar";
import { RequestBar } from "./RequestBar";
import { SetAsideComments } from "./SetAsideComments";
import { UnsavedEdits } from "./UnsavedEdits";
import { addElementComment, useCardEditor } from "./use-card-editor";

function PageViewContent({
  chain,
  entry: cardEntry,
  pageView,
}: ChainEntryProps & { pageView: PageViewState }): ReactElement {
  const rootRef = useRef<HTMLDivElement>(null);
  const pages = usePages(cardEntry);
  // The page in view may be missing from this card, for example after Undo of the card that created it.
  const isPageMissing = pages?.every(({ path }) => path !== pageView.path);
  const { entry, error: renderError } = usePageEntry(cardEntry, isPageMissing ? undefined : pageView.path);
  const step = useNextStep({ chain, entry });
  const isCommenting = pageView.mode === "comment" && !step.isBuiltin;
  const editor = useCardEditor({ chain, entry }, pageView);
  const { isEditing } = editor.context;
  const isCodeOpen = useStore(editor.store, ({ codeLocation }) => codeLocation !== null) && entry.page !== null;

  const returnToCanvas = useEffectEvent(() => {
    removeEmptyComments(chain, entry.id);
    if (useView.getState().selectedCard)
      revealNodes([getCardFlowId({ kind: "card", chainId: chain.id, cardId: entry.id })]);
    canvasApi.focus();
  });
  useEffect(() => {
    rootRef.current?.focus();
    return () => returnToCanvas();
  }, []);
  useEffect(() => {
    if (!pageView.path && entry.path) updatePageView({ path: entry.path });
  }, [pageView.path, entry.path]);

  const props = { chain, entry };
  const editorTabs = {
    Element: (
      <ElementTab
        editor={editor}
        renderAction={(element) => (
          <LockButton {...props} selector={element.selector} label={getElementName(element)} />
        )}
        renderNote={({ selector }) => <LastChanged {...props} selector={selector} />}
      />
    ),
    Theme: <ThemeTab editor={editor} />,
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Mod+Enter iterates from any nested control
    <div
      ref={rootRef}
      className={clsx(styles.pageView, isCodeOpen && styles.withCode)}
      tabIndex={-1}
      onKeyDown={step.handleKeyDown}
      {...createCardDropHandlers(props, step)}
    >
      <PageViewBar
        {...props}
        step={step}
        editor={editor}
        mode={isEditing ? "edit" : isCommenting ? "comment" : "browse"}
      />
      <aside className={styles.leftPanel} aria-label={isCodeOpen ? "Files" : "Pages and changes"}>
        {isCodeOpen ? (
          <ErrorBoundary key="code" name="The code editor">
            <LazyCodePane editor={editor} />
          </ErrorBoundary>
        ) : (
          <ErrorBoundary name="The page list">
            {entry.page && <PageList {...props} pages={pages} />}
            <CardChanges {...props} />
            <UnsavedEdits {...props} />
            <MoveDraftButton {...props} />
            <SetAsideComments {...props} />
          </ErrorBoundary>
        )}
      </aside>
      <main className={styles.center}>
        <PageEditorContext value={{ editor }}>
          <PageStage {...props} step={step} pages={pages} isCommenting={isCommenting} />
        </PageEditorContext>
        <FailureBanner chain={chain} />
      </main>
      <section className={styles.bottomBar} aria-label="Cards and request">
        <CardStrip {...props} />
        <RequestBar {...props} step={step} />
      </section>
      <aside className={styles.rightPanel} aria-label="Inspector">
        <ErrorBoundary name="The inspector">
          <CardTabs
            key={entry.id}
            {...props}
            step={step}
            renderError={renderError}
            editorTabs={isEditing ? editorTabs : undefined}
            isInPageView
          />
        </ErrorBoundary>
        <DraftFooter
          editor={editor}
          saveLabel="Save as card"
          saveDetail="free"
          saveNote={describeLaterCards(chain, entry)}
          saveBlocker={step.isBusy ? "A card is being made. The edits can be saved when it is done." : undefined}
          onComment={step.isBuiltin ? undefined : (element, text) => addElementComment(step, editor, element, text)}
        />
      </aside>
    </div>
  );
}

/** The screen for working on the selected card: its pages, the live page, the chain and the request. */
export function PageView(): ReactNode {
  const selection = useSelectedEntry();
  const pageView = useView((view) => view.pageView);
  return selection && pageView && <PageViewContent {...selection} pageView={pageView} />;
}
