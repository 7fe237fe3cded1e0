import clsx from "clsx";
import { type ReactElement, type ReactNode, useState } from "react";
import { useStore } from "zustand";
import { DESKTOP } from "../../../core/iteration/capture";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { flushSave } from "../../../editor/autosave/autosave";
import { editItem, useGraphNode } from "../../../editor/document/document";
import { saveEditDraft, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { createLastEditUndo } from "../../../editor/history/undo-history";
import { useResults } from "../../../editor/results/result-store";
import { usePageViewport } from "../../../editor/session/page-viewport";
import { useView } from "../../../editor/session/view";
import { Dialog } from "../../../ui/Dialog";
import { Select } from "../../../ui/form";
import { PanelTabs } from "../../../ui/PanelTabs";
import { showToast } from "../../../ui/toast";
import { LivePage } from "../../chains/page-view/LivePage";
import { LazyCodePane } from "../../page-editor/code/LazyCodePane";
import { CodeToggle, DraftFooter, DraftUndoButtons } from "../../page-editor/DraftControls";
import { EditorFrames } from "../../page-editor/EditorFrames";
import { ElementTab } from "../../page-editor/element/ElementTab";
import { ThemeTab } from "../../page-editor/ThemeTab";
import { usePageEditor } from "../../page-editor/use-page-editor";
import { formatStepName } from "../../results/cells";
import { getItemPaths } from "../PromptPreview";
import { BindingSections } from "./BindingSections";
import styles from "./LayoutEditor.module.css";
import { type LayoutSource, useLayoutSource } from "./layout-source";
import { useFilledLayout, useLayoutTemplate } from "./use-filled-layout";

function ignoreEvent(): void {}

function closeLayoutEditor(): void {
  useView.setState({ layoutEditor: null });
}

/** Gives the Page node the edited layout, as one undoable edit of the document. */
async function saveLayout({ target, name }: LayoutSource): Promise<void> {
  await saveEditDraft(target, async ({ page: asset }) => {
    editItem("nodes", target.nodeId, (node) => ({ ...node, data: { ...node.data, asset: { asset, name } } }));
    showToast("The layout was saved.", { label: "Undo", onClick: createLastEditUndo() });
    closeLayoutEditor();
    // The draft is emptied next, so the document must be stored first.
    await flushSave();
  });
}

function LayoutDialog({ node, source }: { node: GraphNode; source: LayoutSource }): ReactElement {
  const [rowIndex, setRowIndex] = useState(0);
  const [tab, setTab] = useState("Element");
  const { target } = source;
  const { page: layout } = useEditDraft(target);
  const paths = getItemPaths(useResults(), node);
  const { page, isLoading, problem, columns } = useFilledLayout(node, paths[rowIndex] ?? paths[0] ?? [], layout);
  const template = useLayoutTemplate(layout);
  const editor = usePageEditor({
    target,
    path: undefined,
    isEditing: true,
    isLayout: true,
    columns,
    getWidth: (): number => width,
    saveDraft: () => saveLayout(source),
    onSelect: () => setTab("Element"),
    onExit: closeLayoutEditor,
    onHistoryEnd: ignoreEvent,
  });
  const size = useStore(editor.store, ({ layoutSize }) => layoutSize);
  const isCodeOpen = useStore(editor.store, ({ codeLocation }) => codeLocation !== null);
  const forcedState = usePageViewport((viewport) => viewport.forcedState) ?? undefined;
  const width = size?.width ?? (node.params.width as number | undefined) ?? DESKTOP.width;

  const actions = (
    <>
      {paths.length > 1 && (
        <Select
          aria-label="Row"
          options={Object.fromEntries(paths.map((path, index) => [index, formatStepName(node, path)]))}
          value={String(rowIndex)}
          onChange={(index) => setRowIndex(Number(index))}
        />
      )}
      <DraftUndoButtons editor={editor} />
      <CodeToggle editor={editor} />
    </>
  );
  const tabs = {
    Element: (
      <ElementTab
        editor={editor}
        renderContent={(element) => (
          <BindingSections editor={editor} element={element} template={template.document} columns={columns} />
        )}
      />
    ),
    Theme: <ThemeTab editor={editor} />,
  };
  return (
    <Dialog title={`Layout of ${node.title}`} size="full" actions={actions} onClose={closeLayoutEditor}>
      <div className={clsx(styles.editor, isCodeOpen && styles.withCode)} data-page-editor>
        {isCodeOpen && <LazyCodePane editor={editor} />}
        <div className={styles.stage}>
          {page && (
            <EditorFrames
              editor={editor}
              page={page}
              isPageLoading={isLoading}
              boundSelectors={template.boundSelectors}
            >
              {(framePage) => (
                <LivePage
                  page={framePage}
                  title="The layout, filled with a row"
                  width={width}
                  height={size?.height}
                  scheme="light"
                  pickerOptions={{ isPicking: false, markers: [], forcedState }}
                  onNavigate={ignoreEvent}
                  onMessage={ignoreEvent}
                />
              )}
            </EditorFrames>
          )}
          {problem && <p role="status">The layout is shown without a row. {problem}</p>}
        </div>
        <div className={styles.panel}>
          <PanelTabs tabs={tabs} value={tab} onChange={setTab} />
          <DraftFooter editor={editor} saveLabel="Save the layout" />
        </div>
      </div>
    </Dialog>
  );
}

/** The page editor on the layout of a Fill node, with one of its rows shown. */
export function LayoutEditor(): ReactNode {
  const node = useGraphNode(useView(({ layoutEditor }) => layoutEditor?.nodeId) ?? "");
  const source = useLayoutSource(node);
  return node && source && <LayoutDialog node={node} source={source} />;
}
