import type { PickerMessage, PickerOptions, PickerOptionsMessage } from "../../src/core/iteration/picker";
import { buildSelector } from "../render/in-page/selector";
import { createHighlighter } from "./in-page/highlighter";
import { createStateForcer } from "./in-page/state-forcer";

const PICKER_HELPERS = { buildSelector, createHighlighter, createStateForcer };

/** Returns the source text of the picker for the page `path`, which is safe inside a `<script>` element. */
export function buildPickerScript(path: string | null): string {
  const helpers = Object.entries(PICKER_HELPERS).map(([name, helper]) => `${name}: ${helper}`);
  return `(${runPicker})({ ${helpers.join(", ")} }, ${JSON.stringify(path).replaceAll("<", "\\u003c")})`;
}

/** Runs inside the previewed page. It is serialized as source text, so it cannot use imports or closures. */
function runPicker(helpers: typeof PICKER_HELPERS, path: string | null): void {
  document.currentScript?.remove();
  // The page's scripts can overwrite `parent`, but not `top`. A frame inside the page needs no picker.
  const studioWindow = top;
  if (!studioWindow || parent !== studioWindow || window === studioWindow) return;
  let options: PickerOptionsMessage = { type: "picker-options", isPicking: false, markers: [], scale: 1 };
  let hoveredElement: Element | undefined;

  // The shadow root isolates the markers from the page's styles and selectors.
  const host = document.createElement("burnish-pins");
  host.style.cssText = "all:initial;position:fixed;inset:0;z-index:2147483647;pointer-events:none";
  // As a popover it is in the top layer, above the page's modal dialogs.
  host.popover = "manual";
  const [highlightLayer, markerLayer] = [document.createElement("div"), document.createElement("div")];
  const scrollThumb = createOverlay(
    "right:3px;width:8px;border:1px solid #fff8;border-radius:4px;background:#0008;opacity:0",
  );
  host.attachShadow({ mode: "closed" }).append(highlightLayer, markerLayer, scrollThumb);
  const showHighlight = helpers.createHighlighter(highlightLayer);
  const forceState = helpers.createStateForcer();

  // A scroll bar would take its width from the page, which would then be narrower than in its screenshots and audit.
  const scrollBarStyles = new CSSStyleSheet();
  scrollBarStyles.replaceSync(":root { scrollbar-width: none !important }");
  document.adoptedStyleSheets.push(scrollBarStyles);

  // Frameworks give disabled controls `pointer-events: none`, which would make a pick hit their parent.
  const pickingStyles = new CSSStyleSheet({ disabled: true });
  pickingStyles.replaceSync(":disabled, .disabled, [aria-disabled=true] { pointer-events: auto !important }");

  function postToStudio(message: PickerMessage): void {
    studioWindow?.postMessage(message, "*");
  }

  function createOverlay(css: string, text = ""): HTMLElement {
    const element = document.createElement("div");
    element.style.cssText = `position:absolute;box-sizing:border-box;${css}`;
    element.textContent = text;
    return element;
  }

  function createOutline({ left, top, width, height }: DOMRect): HTMLElement {
    return createOverlay(
      `left:${left}px;top:${top}px;width:${width}px;height:${height}px;border:2px solid #f0b455;background:#f0b45522`,
    );
  }

  function createMarker({ selector, x, y }: PickerOptions["markers"][number], index: number): HTMLElement {
    const elementBox = document.querySelector(selector)?.getBoundingClientRect();
    // The element may have moved since the click, for example if its position depends on the viewport's height.
    const isOnElement = elementBox && y - scrollY >= elementBox.top - 1 && y - scrollY <= elementBox.bottom + 1;
    const box = (x || y) && isOnElement ? undefined : elementBox;
    const left = box ? box.left + box.width / 2 : x - scrollX;
    const top = box ? box.top + box.height / 2 : y - scrollY;
    const shapeCss = "width:28px;border-radius:14px 14px 14px 2px;background:#f0b455;color:#1d1405;text-align:center";
    const textCss = "font:700 14px/28px system-ui,sans-serif;box-shadow:0 0 0 2px #fff,0 1px 6px 2px #0007";
    return createOverlay(`left:${left}px;top:${top - 28}px;${shapeCss};${textCss}`, String(index + 1));
  }

  function renderOverlays(): void {
    const overlays = options.markers.map(createMarker);
    if (options.isPicking && hoveredElement) overlays.unshift(createOutline(hoveredElement.getBoundingClientRect()));
    markerLayer.replaceChildren(...overlays);
    if ((overlays.length > 0 || options.highlight) && !host.isConnected) raiseOverlays();
  }

  /** Stands in for the hidden scroll bar, and like a phone's appears only during a scroll. */
  function showScrollThumb(): void {
    const percentPerPixel = 100 / (document.scrollingElement?.scrollHeight ?? innerHeight);
    scrollThumb.style.top = `${scrollY * percentPerPixel}%`;
    scrollThumb.style.height = `${innerHeight * percentPerPixel}%`;
    if (!host.isConnected) raiseOverlays();
    for (const animation of scrollThumb.getAnimations()) animation.cancel();
    scrollThumb.animate({ opacity: [1, 1, 1, 0] }, 1200);
  }

  function raiseOverlays(): void {
    document.documentElement.append(host);
    host.showPopover();
  }

  function pickElement(event: MouseEvent): void {
    const element = event.target as Element;
    const box = element.getBoundingClientRect();
    // A click triggered by the keyboard has no coordinates.
    const [x, y] =
      event.detail || event.type === "pointerup" ? [event.clientX, event.clientY] : [box.left + box.width / 2, box.top];
    postToStudio({
      type: "picked",
      selector: helpers.buildSelector(element),
      element: element.outerHTML.replace(/(data:[\w/+.-]+)[^"')\s]{40,}/g, "$1,…").slice(0, 300),
      x: Math.max(0, Math.round(x + scrollX)),
      y: Math.max(0, Math.round(y + scrollY)),
    });
  }

  for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click"] as const) {
    addEventListener(
      type,
      (event) => {
        if (!options.isPicking || !event.isTrusted) return;
        event.stopImmediatePropagation();
        // A disabled control fires pointer events, but no click.
        const isDisabled = (event.target as Element).closest(":disabled:not(fieldset)") !== null;
        if (type !== (isDisabled ? "pointerup" : "click") || event.button !== 0) return;
        event.preventDefault();
        pickElement(event);
      },
      true,
    );
  }

  /** Opens a link of the site in this frame, whatever its `target`, and without adding to the studio's history. */
  function followLink(event: MouseEvent): void {
    const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
    if (!link?.href || link.protocol === "javascript:" || event.defaultPrevented) return;
    event.preventDefault();
    if (link.origin === location.origin) location.replace(link.href);
    else postToStudio({ type: "external-link", url: link.href });
  }

  // A drop on this frame would not reach the studio, which therefore covers the frame while a feedback file is over it.
  addEventListener("dragenter", ({ dataTransfer }) => {
    if (dataTransfer?.items[0]?.type === "application/json") postToStudio({ type: "feedback-drag" });
  });

  /** Escape first closes the page's own dialog. No editing shortcut is forwarded, because the page could forge it. */
  function forwardEscape({ key, defaultPrevented }: KeyboardEvent): void {
    if (key === "Escape" && !defaultPrevented && !document.querySelector(":modal")) postToStudio({ type: "escape" });
  }

  function setHoveredElement(element: Element | undefined): void {
    hoveredElement = element;
    renderOverlays();
  }

  addEventListener("pointerover", (event) => setHoveredElement(event.target as Element), true);
  addEventListener("pointerout", (event) => event.relatedTarget ?? setHoveredElement(undefined), true);
  addEventListener("keydown", forwardEscape);
  // Adding the listener during the capture phase makes it run after all of the page's listeners, such as a router's.
  addEventListener(
    "click",
    () => {
      removeEventListener("click", followLink);
      addEventListener("click", followLink);
    },
    true,
  );
  addEventListener("scroll", () => postToStudio({ type: "scrolled", scrollY: Math.max(0, scrollY) }));
  addEventListener("scroll", showScrollThumb);
  for (const type of ["scroll", "resize", "load"]) addEventListener(type, renderOverlays, true);
  addEventListener("message", (event) => {
    if (event.source !== studioWindow || event.data?.type !== "picker-options") return;
    const previousOptions = options;
    options = event.data as PickerOptionsMessage;
    // A dialog that the forced click opens is above the overlays, until they are shown again.
    if (JSON.stringify(options.forcedState) !== JSON.stringify(previousOptions.forcedState))
      void forceState(options.forcedState).then(() => options.highlight && raiseOverlays());
    if (options.scrollY) scrollTo({ top: options.scrollY, behavior: "instant" });
    pickingStyles.disabled = !options.isPicking;
    if (!document.adoptedStyleSheets.includes(pickingStyles)) document.adoptedStyleSheets.push(pickingStyles);
    renderOverlays();
    showHighlight(options.highlight, options.scale);
  });
  addEventListener("DOMContentLoaded", () => postToStudio({ type: "ready", path }));
}
