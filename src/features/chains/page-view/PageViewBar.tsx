import { ChevronDown, ChevronLeft, Columns2, Download, Redo2, Undo2 } from "lucide-react";
import type { ReactElement } from "react";
import { hasFinishedTake } from "../../../core/iteration/chain";
import { commands, toMenuCommand } from "../../../editor/commands";
import { useUndoStacks } from "../../../editor/history/undo-history";
import { closePageView, openCardDialog, type PageViewState, updatePageView } from "../../../editor/session/view";
import { Button, IconButton } from "../../../ui/Button";
import { SegmentedControl } from "../../../ui/form";
import { Menu } from "../../../ui/Menu";
import { CodeToggle, DraftUndoButtons } from "../../page-editor/DraftControls";
import type { PageEditor } from "../../page-editor/page-editor";
import { useHasDraftHistory } from "../../page-editor/use-page-editor";
import { ScoreBadge } from "../cards/CardBadges";
import { CardMenu } from "../cards/CardMenu";
import { TakeArrows } from "../cards/TakeControls";
import { ApprovalBadge, ShareButton } from "../client-review/ReviewControls";
import { useDownloadItems } from "../downloads";
import type { ChainEntryProps, NextStep } from "../next-step";
import styles from "./PageView.module.css";
import { SchemeControl } from "./SchemeControl";

/** A comment is read by a model, so the built-in fixer has no use for one. */
const MODES_WITHOUT_MODEL = { browse: "Browse", edit: "Edit" };
const MODES = { ...MODES_WITHOUT_MODEL, comment: "Comment" };

interface PageViewBarProps extends ChainEntryProps {
  step: NextStep;
  mode: PageViewState["mode"];
  editor: PageEditor;
}

function UndoButtons({ editor }: { editor: PageEditor }): ReactElement {
  const hasDraftHistory = useHasDraftHistory(editor.context);
  const canUndo = useUndoStacks(({ undoEntries }) => undoEntries.length > 0);
  const canRedo = useUndoStacks(({ redoEntries }) => redoEntries.length > 0);
  if (hasDraftHistory) return <DraftUndoButtons editor={editor} canUndo={canUndo} canRedo={canRedo} />;
  const [undo, redo] = [toMenuCommand(commands.undo), toMenuCommand(commands.redo)];
  return (
    <>
      <IconButton icon={Undo2} label={undo.label} shortcut={undo.shortcut} disabled={!canUndo} onClick={undo.run} />
      <IconButton icon={Redo2} label={redo.label} shortcut={redo.shortcut} disabled={!canRedo} onClick={redo.run} />
    </>
  );
}

export function PageViewBar({ chain, entry, step, mode, editor }: PageViewBarProps): ReactElement {
  const { card, page, title } = entry;
  const downloadItems = useDownloadItems({ chain, entry });
  const isFinishedTake = hasFinishedTake(chain.job) && chain.job?.from === card?.parent_id;
  return (
    <header className={styles.topBar}>
      <div className={styles.breadcrumb}>
        <Button variant="ghost" icon={ChevronLeft} title="Back to the canvas (Esc)" onClick={closePageView}>
          Canvas
        </Button>
        <span aria-hidden>/</span>
        <h1 title={title}>{title}</h1>
        <ApprovalBadge chain={chain} entry={entry} />
        <ScoreBadge chain={chain} entry={entry} />
        {card && <TakeArrows card={card} disabled={step.isBusy && !isFinishedTake} />}
      </div>
      <div className={styles.controls}>
        {page && (
          <SegmentedControl<PageViewState["mode"]>
            label="Mode"
            options={(step.isBuiltin ? MODES_WITHOUT_MODEL : MODES) as typeof MODES}
            value={mode}
            onChange={(newMode) => updatePageView({ mode: newMode })}
          />
        )}
        {page && <SchemeControl />}
      </div>
      <div className={styles.controls}>
        <UndoButtons editor={editor} />
        {mode === "edit" && <CodeToggle editor={editor} />}
        {page && (
          <>
            <Button icon={Columns2} onClick={() => openCardDialog("compare", entry)}>
              Compare
            </Button>
            <ShareButton chain={chain} entry={entry} />
            <Menu items={downloadItems}>
              <Button icon={Download}>
                Download <ChevronDown aria-hidden />
              </Button>
            </Menu>
            <CardMenu chain={chain} entry={entry} hasDownloads={false} />
          </>
        )}
      </div>
    </header>
  );
}
