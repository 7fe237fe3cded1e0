import type {
  FrameCommand,
  FrameEvent,
  FrameOptions,
  StructureCommand,
} from "../../../../src/core/editing/frame-messages";
import type { TextInput } from "./text-input";

export interface InputContext {
  textInput: TextInput;
  getOptions(): FrameOptions;
  getSelected(): Element | undefined;
  selectElement(element: Element | undefined, shouldReveal?: boolean): void;
  setHovered(element: Element | undefined): void;
  restructure(command: StructureCommand): void;
  send(event: FrameEvent): void;
}

/** In Edit mode, takes the user's pointer and key events from the page. Events that a script dispatches are ignored. */
export function listenForInput({
  textInput,
  getOptions,
  getSelected,
  selectElement,
  setHovered,
  restructure,
  send,
}: InputContext): void {
  const maxIconSize = 64;
  const maxSearchedLength = 1000;

  function addListener<Type extends keyof WindowEventMap>(
    type: Type,
    handle?: (event: WindowEventMap[Type]) => void,
  ): void {
    addEventListener(
      type,
      (event) => {
        if (!event.isTrusted || !getOptions().isEditing) return;
        event.stopImmediatePropagation();
        handle?.(event);
      },
      true,
    );
  }

  /** Returns the range of the character at the pointer, if it is in the own text of `element`. */
  function findCharacter(element: Element, { clientX, clientY }: MouseEvent): Range | undefined {
    const range = document.createRange();
    const hasPointer = ({ left, right, top, bottom }: DOMRect): boolean =>
      clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
    for (const node of element.childNodes) {
      for (let index = 0; node instanceof Text && index < Math.min(node.length, maxSearchedLength); index++) {
        range.setStart(node, index);
        range.setEnd(node, index + 1);
        if (hasPointer(range.getBoundingClientRect())) return range;
      }
    }
    return undefined;
  }

  function getTarget(event: MouseEvent): Element {
    const element = event.target as Element;
    // A link is often stretched over a whole card, and then covers the card's text.
    const layers = element.localName === "a" ? document.elementsFromPoint(event.clientX, event.clientY) : [];
    const textLayer = layers.find((layer) => findCharacter(layer, event));
    if (textLayer) return textLayer;
    const svg = element.closest("svg");
    if (svg && svg.getBoundingClientRect().width <= maxIconSize) return svg;
    return element === document.documentElement ? document.body : element;
  }

  function handlePointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    const element = getTarget(event);
    selectElement(element);
    textInput.startTyping(element, getOptions().boundSelectors);
  }

  function handleMouseDown(event: MouseEvent): void {
    if (textInput.getHost()?.contains(event.target as Node)) return;
    // The default action would open a `<select>`, or focus a field. It would also focus the frame, for the shortcuts.
    event.preventDefault();
    (document.activeElement as HTMLElement | null)?.blur();
    focus();
    placeCaret(event);
  }

  /** The browser does not place the caret itself in a button, or in text that another element covers. */
  function placeCaret(event: MouseEvent): void {
    const [host, selection] = [textInput.getHost(), getSelection()];
    if (!host || !selection || host.contains(selection.anchorNode)) return;
    host.focus({ preventScroll: true });
    const character = findCharacter(getSelected() ?? host, event);
    selection.collapse(character?.endContainer ?? host, character?.endOffset ?? host.childNodes.length);
  }

  function handleClick(event: MouseEvent): void {
    event.preventDefault();
    placeCaret(event);
  }

  /** Outside Edit mode, the page keeps its keys, and a field keeps its own Undo. */
  function forwardUndo(event: KeyboardEvent): void {
    const { isEditing, hasDraftHistory } = getOptions();
    const command = findCommand(event);
    if (!event.isTrusted || isEditing || !hasDraftHistory || (command !== "undo" && command !== "redo")) return;
    if (!(event.target as Element).matches(":read-write")) send({ type: "command", command });
  }

  function findCommand({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): FrameCommand | undefined {
    if (key === "Escape" && !getSelected()) return "exit";
    const commands: Record<string, FrameCommand> = { z: shiftKey ? "redo" : "undo", y: "redo", s: "save" };
    return (ctrlKey || metaKey) && !altKey ? commands[key.toLowerCase()] : undefined;
  }

  function findStructureCommand({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): StructureCommand | undefined {
    if ((ctrlKey || metaKey) && key === "d") return "duplicate";
    if (textInput.getHost()) return undefined;
    if (altKey && key.startsWith("Arrow")) return /Up|Left/.test(key) ? "move-before" : "move-after";
    return key === "Delete" || key === "Backspace" ? "remove" : undefined;
  }

  function handleTypingKey(event: KeyboardEvent, host: Element): void {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) textInput.stopTyping();
    // In these elements, the space bar would click.
    else if (event.key === " " && host.closest("button, summary")) textInput.insertText(" ");
    else return;
    event.preventDefault();
  }

  function findVisible(
    element: Element | null,
    direction: "nextElementSibling" | "previousElementSibling",
  ): Element | null {
    return !element || element.getClientRects().length > 0 ? element : findVisible(element[direction], direction);
  }

  function handleSelectionKey(event: KeyboardEvent, selected: Element): void {
    const relatives: Record<string, Element | null> = {
      ArrowUp: findVisible(selected.previousElementSibling, "previousElementSibling"),
      ArrowDown: findVisible(selected.nextElementSibling, "nextElementSibling"),
      ArrowLeft: selected === document.body ? null : selected.parentElement,
      ArrowRight: findVisible(selected.firstElementChild, "nextElementSibling"),
    };
    if (event.key === "Escape") selectElement(undefined);
    else if (event.key in relatives) selectElement(relatives[event.key] ?? selected, true);
    else if (event.key !== "Enter") return;
    else if (textInput.startTyping(selected, getOptions().boundSelectors)) {
      textInput.getHost()?.focus({ preventScroll: true });
      getSelection()?.selectAllChildren(selected);
    }
    event.preventDefault();
  }

  function handleKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const [command, host, selected] = [findCommand(event), textInput.getHost(), getSelected()];
    const structureCommand = findStructureCommand(event);
    if (structureCommand) {
      event.preventDefault();
      restructure(structureCommand);
    } else if (command) {
      event.preventDefault();
      textInput.stopTyping();
      send({ type: "command", command });
    } else if (host) handleTypingKey(event, host);
    else if (selected) handleSelectionKey(event, selected);
    else if (event.key === "Enter") selectElement(document.body);
  }

  addListener("pointerdown", handlePointerDown);
  addListener("mousedown", handleMouseDown);
  addListener("click", handleClick);
  addListener("keydown", handleKeyDown);
  addListener("dragstart", (event) => event.preventDefault());
  for (const type of ["pointerup", "mouseup", "dblclick", "keyup", "keypress", "paste", "selectstart"] as const)
    addListener(type);
  addEventListener("keydown", forwardUndo);
  addEventListener("pointerover", (event) => setHovered(getTarget(event)), true);
  addEventListener("pointerout", (event) => event.relatedTarget ?? setHovered(undefined), true);
}
