import { css } from "@codemirror/lang-css";
import { html } from "@codemirror/lang-html";
import { javascript } from "@codemirror/lang-javascript";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension, Prec, Transaction } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  type KeyBinding,
  keymap,
  MatchDecorator,
  runScopeHandlers,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";

const HIGHLIGHT_STYLE = HighlightStyle.define([
  { tag: [tags.tagName, tags.keyword], color: "var(--page)" },
  { tag: [tags.attributeName, tags.propertyName, tags.className], color: "var(--data)" },
  { tag: [tags.string, tags.attributeValue], color: "var(--image)" },
  { tag: [tags.number, tags.color, tags.unit, tags.atom], color: "var(--text)" },
  { tag: [tags.comment, tags.meta, tags.angleBracket], color: "var(--muted-foreground)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%", background: "var(--input-background)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px / 20px var(--mono)" },
  ".cm-gutters, .cm-panels, .cm-tooltip": {
    background: "var(--panel)",
    color: "var(--muted-foreground)",
    borderColor: "var(--border)",
  },
  ".cm-activeLine, .cm-activeLineGutter": { background: "color-mix(in srgb, var(--foreground) 5%, transparent)" },
  ".cm-cursor": { borderColor: "var(--foreground)" },
  ".cm-selectionBackground": { background: "color-mix(in srgb, var(--data) 25%, transparent) !important" },
  ".cm-button, .cm-textfield, .cm-foldPlaceholder": {
    background: "var(--raised)",
    color: "var(--foreground)",
    border: "none",
  },
  ".cm-token": { borderRadius: "4px", background: "var(--raised)" },
});

const assetTokenDecorator = new MatchDecorator({
  regexp: /\[\[asset-\d+\]\]/g,
  decoration: Decoration.mark({ class: "cm-token", attributes: { title: "An embedded file, restored on saving" } }),
});

const assetTokenPlugin = ViewPlugin.define(
  (view) => ({
    decorations: assetTokenDecorator.createDeco(view),
    update(update: ViewUpdate): void {
      this.decorations = assetTokenDecorator.updateDeco(update, this.decorations);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

/** Handles Escape in the capture phase, so that it closes a completion or the search, and never the whole screen. */
const escapeKeyPlugin = ViewPlugin.define((view) => {
  function handleKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape" || !view.dom.contains(event.target as Node)) return;
    runScopeHandlers(view, event, "editor");
    event.preventDefault();
  }
  addEventListener("keydown", handleKeyDown, true);
  return { destroy: () => removeEventListener("keydown", handleKeyDown, true) };
});

function getLanguage(path: string): Extension {
  if (/\.(x?html?|svg|xml)$/i.test(path)) return html();
  if (/\.(s?css|less)$/i.test(path)) return css();
  return /\.([cm]?js|json)$/i.test(path) ? javascript() : [];
}

/** Creates an editor for `doc` in `parent`. The text that `onChange` gets has the line endings of `doc`. */
export function createEditor(
  parent: Element,
  { path, doc }: { path: string; doc: string },
  callbacks: { onChange(text: string): void; onBlur(): void; onCommand(command: "save" | "undo" | "redo"): void },
): EditorView {
  const lineSeparator = doc.includes("\r\n") && !/(?<!\r)\n/.test(doc) ? "\r\n" : "\n";
  const bindKey = (key: string, command: "save" | "undo" | "redo"): KeyBinding => ({
    key,
    stopPropagation: true,
    run(): boolean {
      callbacks.onCommand(command);
      return true;
    },
  });
  function handleUpdate({ docChanged, focusChanged, transactions, view }: ViewUpdate): void {
    const isTyped = docChanged && !transactions.some((transaction) => transaction.annotation(Transaction.remote));
    if (isTyped) callbacks.onChange(view.state.sliceDoc());
    if (focusChanged && !view.hasFocus) callbacks.onBlur();
  }
  return new EditorView({
    parent,
    state: EditorState.create({
      doc,
      extensions: [
        Prec.highest(keymap.of([bindKey("Mod-Enter", "save"), bindKey("Mod-s", "save")])),
        // These reach the draft once the editor's own history is exhausted.
        Prec.lowest(keymap.of([bindKey("Mod-z", "undo"), bindKey("Mod-Shift-z", "redo"), bindKey("Mod-y", "redo")])),
        escapeKeyPlugin,
        basicSetup,
        getLanguage(path),
        syntaxHighlighting(HIGHLIGHT_STYLE),
        THEME,
        assetTokenPlugin,
        EditorState.lineSeparator.of(lineSeparator),
        EditorView.clipboardInputFilter.of((text) => text.replace(/\r?\n/g, lineSeparator)),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": `Code of ${path}`, tabindex: "0" }),
        EditorView.updateListener.of(handleUpdate),
      ],
    }),
  });
}

/** Makes `text` the editor's text with the smallest change, so that the caret and the scroll offset stay. */
export function replaceText(view: EditorView, text: string): void {
  const doc = view.state.toText(text);
  const [oldText, newText] = [view.state.doc.toString(), doc.toString()];
  if (oldText === newText) return;
  const maxLength = Math.min(oldText.length, newText.length);
  let [from, suffixLength] = [0, 0];
  while (from < maxLength && oldText[from] === newText[from]) from++;
  while (from + suffixLength < maxLength && oldText.at(-1 - suffixLength) === newText.at(-1 - suffixLength))
    suffixLength++;
  view.dispatch({
    changes: { from, to: oldText.length - suffixLength, insert: doc.slice(from, newText.length - suffixLength) },
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}

export function revealRange(view: EditorView, from: number, to: number): void {
  const [head, anchor] = [Math.min(from, view.state.doc.length), Math.min(to, view.state.doc.length)];
  view.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(head, { y: "center" }) });
}
