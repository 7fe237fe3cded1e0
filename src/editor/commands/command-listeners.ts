import { addText, serializeSelection } from "../document/clipboard";
import { removeSelection } from "../document/selection";
import { addFiles, readDataTransfer } from "../file-import/drop";
import { useUndoStacks } from "../history/undo-history";
import { canvasApi } from "../session/canvas-api";
import { closePageView, useView } from "../session/view";
import { allCommands, executeCommand } from ".";
import { isAvailable } from "./command";
import { editingCommands, hasSelection } from "./editing";
import { matchesShortcut } from "./keys";

const FIELD_SELECTOR =
  "input:not([type=checkbox], [type=radio], [type=range], [type=color]), textarea, select, [contenteditable=true]";
const OVERLAY_SELECTOR = "[role=dialog], [role=alertdialog], [role=menu]";
/** Matches the canvas and its nodes, but not a control inside a node. */
const CANVAS_SELECTOR = "body, [data-canvas], .react-flow__node";

/** A field and its text after the latest `input` event. */
interface FieldInput {
  field: Element;
  text: string | null;
}

function getTargetElement(event: Event): Element {
  return event.target instanceof Element ? event.target : document.body;
}

function getFieldText(field: Element): string | null {
  return "value" in field ? String(field.value) : field.textContent;
}

/** An open overlay counts even without the focus, because removing its focused button moves the focus to `body`. */
function isHandledElsewhere(event: Event): boolean {
  return (
    useView.getState().search !== null ||
    event.defaultPrevented ||
    getTargetElement(event).closest(OVERLAY_SELECTOR) !== null ||
    document.querySelector(OVERLAY_SELECTOR) !== null
  );
}

function isCanvasEvent(event: Event): boolean {
  return (
    !isHandledElsewhere(event) &&
    !getTargetElement(event).closest(FIELD_SELECTOR) &&
    !document.activeElement?.closest(FIELD_SELECTOR)
  );
}

/**
 * A focused field handles Undo and Redo itself only if `lastInput` is in that field and its text is unchanged since.
 * After the field has sent a request, or its text was changed by the program, the shortcuts go to the undo history.
 */
function isUndoHistoryShortcut(event: KeyboardEvent, lastInput: FieldInput | undefined): boolean {
  const field = getTargetElement(event);
  const shortcuts = [...editingCommands.undo.keys, ...editingCommands.redo.keys];
  return (
    shortcuts.some((shortcut) => matchesShortcut(shortcut, event)) &&
    !isHandledElsewhere(event) &&
    !(lastInput?.field === field && lastInput.text === getFieldText(field))
  );
}

function handleKeyDown(event: KeyboardEvent, lastInput: FieldInput | undefined): void {
  if (event.isComposing) return;
  const isPageViewOpen = useView.getState().pageView !== null;
  if (event.key === "Escape" && isPageViewOpen && !isHandledElsewhere(event)) return void closePageView();
  const isOnCanvas = getTargetElement(event).matches(CANVAS_SELECTOR);
  if (event.key === "Escape" && !isOnCanvas && !isHandledElsewhere(event))
    return void canvasApi.focus(useView.getState().selectedNodeIds[0]);
  if (!isCanvasEvent(event) && !isUndoHistoryShortcut(event, lastInput)) return;
  const command = allCommands.find(({ keys }) => keys?.some((shortcut) => matchesShortcut(shortcut, event)));
  if (!command || command.shortcutScope === "clipboard" || (command.shortcutScope === "canvas" && !isOnCanvas)) return;
  if (isPageViewOpen && !command.isInPageView) return;
  event.preventDefault();
  if (isAvailable(command)) void executeCommand(command, event);
}

function handleCopy(event: ClipboardEvent): void {
  if (!isCanvasEvent(event) || !hasSelection() || getSelection()?.toString()) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", serializeSelection());
  if (event.type === "cut") removeSelection();
}

async function handlePaste(event: ClipboardEvent): Promise<void> {
  const { clipboardData } = event;
  if (!clipboardData || !isCanvasEvent(event) || useView.getState().pageView) return;
  event.preventDefault();
  const position = canvasApi.getPointerPosition();
  const text = clipboardData.getData("text/plain");
  // Spreadsheets copy an image of the cells together with the tab-separated text. Prefer the text.
  if (clipboardData.files.length === 0 || text.includes("\t")) addText(text, position);
  else await addFiles(await readDataTransfer(clipboardData), position);
}

/** Adds a file that is dropped outside the canvas. By default, the browser would navigate to the file. */
async function handleWindowDrop(event: DragEvent): Promise<void> {
  if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (event.type !== "drop") return;
  closePageView();
  await addFiles(await readDataTransfer(event.dataTransfer));
}

/** Runs commands from the keyboard and the clipboard until the returned function is called. */
export function listenForCommands(): () => void {
  // This is cleared when a later action enters the undo history.
  let lastInput: FieldInput | undefined;
  function handleInput(event: Event): void {
    const field = getTargetElement(event);
    lastInput = { field, text: getFieldText(field) };
  }

  const abortController = new AbortController();
  const { signal } = abortController;
  addEventListener("keydown", (event) => handleKeyDown(event, lastInput), { signal });
  addEventListener("input", handleInput, { signal });
  addEventListener("copy", handleCopy, { signal });
  addEventListener("cut", handleCopy, { signal });
  addEventListener("paste", handlePaste, { signal });
  addEventListener("dragover", handleWindowDrop, { signal });
  addEventListener("drop", handleWindowDrop, { signal });
  const unsubscribe = useUndoStacks.subscribe(({ undoEntries }, previous) => {
    const newestEntry = undoEntries.at(-1);
    if (newestEntry && !previous.undoEntries.includes(newestEntry)) lastInput = undefined;
  });
  return () => {
    abortController.abort();
    unsubscribe();
  };
}
