import {
  FRAME_HANDSHAKE,
  type FrameEvent,
  type FrameOptions,
  type FrameRequest,
  type StructureCommand,
} from "../../src/core/editing/frame-messages";
import type { Patch } from "../../src/core/editing/patch";
import { fitLayout } from "../render/in-page/layout";
import { createElementReader } from "./in-page/editor/element-reader";
import { listenForInput } from "./in-page/editor/input-handlers";
import { createOutlineRenderer } from "./in-page/editor/outlines";
import { createPreviewer } from "./in-page/editor/previewer";
import { createTextInput } from "./in-page/editor/text-input";
import { createViewKeeper } from "./in-page/editor/view-keeper";

const EDITOR_HELPERS = {
  createElementReader,
  createOutlineRenderer,
  createPreviewer,
  createTextInput,
  createViewKeeper,
  fitLayout,
  listenForInput,
};

const REPORTED_PROPERTIES = [
  ...["font-family", "font-size", "font-weight", "line-height", "letter-spacing", "text-align", "direction"],
  ...["color", "fill", "background-color", "background-image", "border-radius"],
  ...["display", "justify-content", "align-items", "column-gap", "row-gap"],
  ...["top", "right", "bottom", "left"].flatMap((side) => [`padding-${side}`, `margin-${side}`]),
];

/** Returns the source text of the script for Edit mode. Strict mode hides its functions from `Function.caller`. */
export function buildFrameEditorScript(): string {
  const helpers = Object.entries(EDITOR_HELPERS).map(([name, helper]) => `${name}: ${helper}`);
  const parameters = JSON.stringify([FRAME_HANDSHAKE, REPORTED_PROPERTIES]);
  return `"use strict";(${runFrameEditor})({ ${helpers.join(", ")} }, ...${parameters})`;
}

/** Runs inside the previewed page, before its scripts. It is serialized, so it cannot use imports or closures. */
function runFrameEditor(helpers: typeof EDITOR_HELPERS, handshake: string, properties: string[]): void {
  document.currentScript?.remove();
  const studioWindow = top;
  if (!studioWindow || parent !== studioWindow || window === studioWindow) return;
  // The page can reach a port that receives, through `window.event`. So a second port sends, and never receives.
  const [events, requests] = [new MessageChannel(), new MessageChannel()];
  const send: (event: FrameEvent) => void = events.port1.postMessage.bind(events.port1);
  studioWindow.postMessage(handshake, "*", [events.port2, requests.port2]);

  let options: FrameOptions = { isEditing: false, boundSelectors: [] };
  let scale = 1;
  let selected: Element | undefined;
  let hovered: Element | undefined;
  let reportedJson = "null";
  let isReportScheduled = false;

  const reader = helpers.createElementReader(properties);
  const renderOutlines = helpers.createOutlineRenderer(reader);
  const textInput = helpers.createTextInput(reader, (event) => {
    send(event);
    scheduleReport();
  });
  const restoreView = helpers.createViewKeeper(reader, send);
  const showPreview = helpers.createPreviewer(selectElement);
  const resizeObserver = new ResizeObserver(scheduleReport);

  // A transition would delay a preview, and the computed values that the studio shows.
  const editingStyles = new CSSStyleSheet({ disabled: true });
  editingStyles.replaceSync(`
    *, ::before, ::after { transition-duration: 0s !important; transition-delay: 0s !important; cursor: default !important }
    :disabled, .disabled, [aria-disabled=true] { pointer-events: auto !important }
    iframe, embed, object, :root:has([contenteditable=true]) a:empty { pointer-events: none !important }
    [contenteditable=true], [contenteditable=true] * { outline: none !important; cursor: text !important; user-select: text !important }`);

  function updateOutlines(): void {
    const { isEditing, groupSelector } = options;
    const group = selected && groupSelector ? [...document.querySelectorAll(groupSelector)].slice(0, 100) : [];
    renderOutlines(isEditing ? { selected, hovered, group, scale } : { group: [], scale });
  }

  function reportSelection(): void {
    if (!selected?.isConnected) selected = undefined;
    updateOutlines();
    const element = selected ? reader.describeElement(selected) : null;
    const json = JSON.stringify(element);
    if (json !== reportedJson) send({ type: "selected", element });
    reportedJson = json;
  }

  /** Reports after the next paint, so that reading styles never delays a preview. */
  function scheduleReport(): void {
    if (isReportScheduled || !selected) return;
    isReportScheduled = true;
    requestAnimationFrame(() => {
      updateOutlines();
      setTimeout(() => {
        isReportScheduled = false;
        reportSelection();
      });
    });
  }

  function selectElement(element: Element | undefined, shouldReveal = false): void {
    selected = element;
    resizeObserver.disconnect();
    if (element) for (const observed of [element, document.documentElement]) resizeObserver.observe(observed);
    if (shouldReveal) element?.scrollIntoView({ block: "nearest", behavior: "instant" });
    reportSelection();
  }

  function applyStructureCommand(command: StructureCommand): void {
    if (!selected || selected === document.body) return;
    const direction = command === "move-before" ? "before" : "after";
    const isMove = command === "move-before" || command === "move-after";
    if (isMove && !selected[direction === "before" ? "previousElementSibling" : "nextElementSibling"]) return;
    textInput.stopTyping();
    const selector = reader.buildSelector(selected);
    const patch: Patch = isMove ? { type: "move", selector, direction } : { type: command, selector };
    send({ type: "edited", patch });
    showPreview({ patch });
    selectElement(selected, true);
  }

  function reportLayoutSize(): void {
    const { width, height } = helpers.fitLayout({});
    if (width && height) send({ type: "measured", size: { width, height } });
  }

  const requestHandlers: { [Request in FrameRequest as Request["type"]]: (request: Request) => void } = {
    configure(request): void {
      options = request.options;
      editingStyles.disabled = !options.isEditing;
      if (!document.adoptedStyleSheets.includes(editingStyles)) document.adoptedStyleSheets.push(editingStyles);
      if (!options.isEditing) textInput.stopTyping();
      updateOutlines();
    },
    select({ selector, shouldReveal }): void {
      // The studio's selection can be from another frame, so the answer is sent even if it repeats the last one.
      reportedJson = "";
      selectElement((selector && document.querySelector(selector)) || undefined, shouldReveal);
    },
    preview({ previews }): void {
      previews.forEach(showPreview);
      scheduleReport();
    },
    restructure: ({ command }) => applyStructureCommand(command),
    "fit-layout": () =>
      document.readyState === "complete" ? reportLayoutSize() : addEventListener("load", reportLayoutSize),
    "stop-typing": textInput.stopTyping,
    restore: ({ view, selector, skipsEntrance }) =>
      restoreView(
        view,
        skipsEntrance,
        () => selector && !selected && selectElement(document.querySelector(selector) ?? undefined),
      ),
  };

  helpers.listenForInput({
    textInput,
    selectElement,
    restructure: applyStructureCommand,
    send,
    getOptions: () => options,
    getSelected: () => selected,
    setHovered(element): void {
      hovered = element;
      if (options.isEditing) updateOutlines();
    },
  });
  requests.port1.onmessage = ({ data }): void => requestHandlers[(data as FrameRequest).type](data);
  addEventListener("scroll", () => options.isEditing && updateOutlines(), true);
  for (const type of ["resize", "animationend"]) addEventListener(type, scheduleReport, true);
  addEventListener("pagehide", (event) => event.isTrusted && send({ type: "unloaded" }));
  // The picker's options carry the frame's scale, and can force a state on the selected element.
  addEventListener("message", ({ source, data }) => {
    if (source !== studioWindow || data?.type !== "picker-options") return;
    scale = data.scale;
    scheduleReport();
  });
}
