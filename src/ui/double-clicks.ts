const CONTROL_SELECTOR = "button, a[href], [role=menuitem], [role=option]";

/**
 * Cancels the second click of a double click on a control if it hits anything else. The first click may have opened or
 * closed a dialog, so the second would close it again, or act on whatever has come under the pointer.
 */
export function cancelStrayDoubleClicks(): void {
  let firstControl: Element | null = null;

  function handleMouseEvent(event: MouseEvent): void {
    const control = (event.target as Element).closest(CONTROL_SELECTOR);
    if (event.type === "mousedown" && event.detail === 1) firstControl = control;
    if (event.detail < 2 || !firstControl || control === firstControl) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  for (const type of ["mousedown", "click", "dblclick"] as const) addEventListener(type, handleMouseEvent, true);
}
