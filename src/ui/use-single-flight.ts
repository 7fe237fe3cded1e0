import { type MouseEvent, useRef } from "react";
import { showErrorToast } from "./toast";

/** Returns a function that runs `action` unless one is still pending, or `click` is the second of a double click. */
export function useSingleFlight(): (action: () => Promise<unknown>, click?: MouseEvent) => void {
  const isPending = useRef(false);
  return (action, click) => {
    if (isPending.current || (click && click.detail > 1)) return;
    isPending.current = true;
    void action()
      .catch(showErrorToast)
      .finally(() => {
        isPending.current = false;
      });
  };
}
