import { Check, CloudOff, TextCursorInput, Trash2 } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { useSaveStatus } from "../../editor/autosave/autosave";
import { commands, toMenuCommand } from "../../editor/commands";
import { editWorkflow, useDocument } from "../../editor/document/document";
import { openForm } from "../../editor/document/form-inputs";
import { useUndoStacks } from "../../editor/history/undo-history";
import { canvasApi } from "../../editor/session/canvas-api";
import { restoreFromTrash } from "../../editor/session/library";
import { useView } from "../../editor/session/view";
import { Button } from "../../ui/Button";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { Tooltip } from "../../ui/Tooltip";
import { CommandButton } from "../canvas/CommandButton";
import { useDownloadItems } from "../chains/downloads";
import type { ChainEntryProps } from "../chains/next-step";
import { useSelectedEntry } from "../chains/selected-entry";
import { ExportMenu } from "../library/ExportMenu";
import { HomeLink } from "../library/HomeLink";
import { RunButton } from "../runs/RunButton";
import styles from "./Studio.module.css";

function WorkflowNameInput(): ReactElement {
  const name = useDocument((state) => state.workflow.name);
  // The text is separate from `name`, because the field can be empty during editing and `name` cannot.
  const [inputText, setInputText] = useState<string>();
  useEffect(() => {
    document.title = `${name} · Burnish`;
    return () => {
      document.title = "Burnish";
    };
  }, [name]);
  function handleChange(text: string): void {
    setInputText(text);
    if (text.trim()) editWorkflow(() => ({ name: text.trim() }), "name");
  }
  return (
    <h1 className={styles.name} aria-label={name}>
      <input
        aria-label="Workflow name"
        value={inputText ?? name}
        spellCheck={false}
        onChange={(event) => handleChange(event.target.value)}
        onFocus={(event) => event.target.select()}
        onBlur={() => setInputText(undefined)}
        onKeyDown={(event) => event.key === "Enter" && canvasApi.focus()}
      />
    </h1>
  );
}

function SaveStatus(): ReactElement {
  const { hasUnsavedEdits, error } = useSaveStatus();
  if (!error)
    return (
      <span className={styles.saveStatus}>
        {hasUnsavedEdits ? (
          "Saving…"
        ) : (
          <>
            <Check aria-hidden /> Saved
          </>
        )}
      </span>
    );
  return (
    <Tooltip text={`${error.message} Your edits are kept in this browser, and are saved as soon as they can be.`}>
      <span className={styles.saveStatus} role="alert" data-failing>
        <CloudOff aria-hidden /> {error.code === "unreachable" ? "Offline, edits kept" : "Not saved yet, edits kept"}
      </span>
    </Tooltip>
  );
}

function CardExportMenu(props: ChainEntryProps): ReactElement {
  return <ExportMenu leadingItems={useDownloadItems(props)} />;
}

function SelectionExportMenu(): ReactElement {
  const selection = useSelectedEntry();
  return selection ? <CardExportMenu {...selection} /> : <ExportMenu leadingItems={[]} />;
}

export function TopBar(): ReactElement {
  const canUndo = useUndoStacks(({ undoEntries }) => undoEntries.length > 0);
  const canRedo = useUndoStacks(({ redoEntries }) => redoEntries.length > 0);
  const isAskPanelOpen = useView((view) => view.panel === "ask");
  const hasForm = useDocument(({ workflow }) => workflow.inputs !== undefined);
  const askCommand = toMenuCommand(commands.ask);
  return (
    <header className={styles.topBar}>
      <HomeLink />
      <WorkflowNameInput />
      <SaveStatus />
      <CommandButton command={commands.undo} disabled={!canUndo} />
      <CommandButton command={commands.redo} disabled={!canRedo} />
      {hasForm && (
        <Button icon={TextCursorInput} onClick={openForm}>
          Form
        </Button>
      )}
      <Button icon={askCommand.icon} aria-pressed={isAskPanelOpen} onClick={askCommand.run}>
        {askCommand.label}
      </Button>
      <ErrorBoundary name="This button">
        <SelectionExportMenu />
        <RunButton />
      </ErrorBoundary>
    </header>
  );
}

export function TrashedTopBar(): ReactElement {
  const id = useDocument((state) => state.id);
  const name = useDocument((state) => state.workflow.name);
  return (
    <header className={styles.topBar}>
      <HomeLink />
      <h1 className={styles.trashedName}>{name}</h1>
      <span className={styles.saveStatus} role="alert">
        <Trash2 aria-hidden /> This workflow is in the trash. Restore it to edit or run it.
      </span>
      <Button variant="primary" onClick={() => restoreFromTrash(id)}>
        Restore
      </Button>
    </header>
  );
}
