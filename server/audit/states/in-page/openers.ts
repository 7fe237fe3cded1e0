import type { ElementRegistry } from "../../contrast/in-page/element-registry";

/** A control that may open a menu, a dialog, a tab or a section, or switch the theme. */
export interface Opener {
  selector: string;
  label: string;
}

export function listOpeners(registry: ElementRegistry): Opener[] {
  const MAX_SIMILAR_OPENERS = 6;
  const DECLARED_SELECTOR = `details:not([open]) > summary, [aria-expanded=false], [aria-haspopup]:not([aria-haspopup=false]),
    [role=tab]:not([aria-selected=true]), [popovertarget], [commandfor], [data-toggle], [data-bs-toggle]`;
  const NAME_PATTERN = /toggle|burger|menu-?(b|icon|open|trigger)|opener|dropdown|accordion|collaps|\btabs?\b|modal/i;

  function isShown(element: Element): boolean {
    const { left, right, bottom, width, height } = element.getBoundingClientRect();
    const isOnPage = width > 1 && height > 1 && right > 1 && left < innerWidth - 1 && bottom + scrollY > 0;
    return isOnPage && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  }

  function isOpener(element: Element): boolean {
    const href = element.closest("a[href]")?.getAttribute("href");
    if (href !== undefined && !/^(#|javascript:|$)/.test(href ?? "")) return false;
    if (element.matches(":disabled, [aria-disabled=true], select, input")) return false;
    if (element instanceof HTMLButtonElement && element.form && element.type !== "button") return false;
    if (element.matches(DECLARED_SELECTOR)) return true;
    if (element instanceof HTMLLabelElement)
      return (
        element.control?.matches("[type=checkbox], [type=radio]:not(:checked)") === true && !isShown(element.control)
      );
    const target = href && href.length > 1 ? document.getElementById(href.slice(1)) : null;
    if (target?.textContent.trim() && !isShown(target)) return true;
    if (element.matches("button, [role=button], [onclick]")) return true;
    const isClickable = (): boolean => getComputedStyle(element).cursor === "pointer";
    return NAME_PATTERN.test(`${element.id} ${element.classList}`) && isClickable();
  }

  const elements = [...document.querySelectorAll("body :not(svg *)")].filter((e) => isOpener(e) && isShown(e));
  // A click on the innermost element also reaches the handlers of those around it.
  const innermostElements = elements.filter((element, index) => !element.contains(elements[index + 1] ?? null));
  const countsBySignature = new Map<string, number>();
  return innermostElements.flatMap((element) => {
    const signature = registry.getSignature(element);
    const count = (countsBySignature.get(signature) ?? 0) + 1;
    countsBySignature.set(signature, count);
    if (count > MAX_SIMILAR_OPENERS) return [];
    // biome-ignore lint/performance/useDomNodeTextContent: `textContent` includes the items of a closed submenu.
    const label = (element.ariaLabel || (element as HTMLElement).innerText || "").replace(/\s+/g, " ").trim();
    return { selector: registry.getSelector(registry.getId(element)), label };
  });
}

/** Clicks the element, without letting the click submit a form. */
export function clickElement(selector: string): void {
  const element = document.querySelector(selector);
  if (!element) return;
  addEventListener("submit", (event) => [event.preventDefault(), event.stopImmediatePropagation()], true);
  const options = { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse" };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    element.dispatchEvent(new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, options));
}

/** Does what the Escape key and the Back button would. */
export function dismissOverlays(): void {
  const options = { key: "Escape", code: "Escape", keyCode: 27, which: 27, bubbles: true };
  for (const type of ["keydown", "keyup"])
    (document.activeElement ?? document.body).dispatchEvent(new KeyboardEvent(type, options));
  for (const dialog of document.querySelectorAll<HTMLDialogElement>("dialog:modal")) dialog.close();
  if (location.hash) location.hash = "";
}

/** Returns the selector of the selected tab in the group of the element at `selector`. */
export function findSelectedTab(registry: ElementRegistry, selector: string): string | undefined {
  const element = document.querySelector(selector);
  const group = element?.closest("[role=tablist], ul, nav") ?? element?.parentElement;
  const tab = group?.querySelector("[aria-selected=true], .active, .is-active, .selected, .current, .on");
  return tab ? registry.getSelector(registry.getId(tab.querySelector("a, button") ?? tab)) : undefined;
}
