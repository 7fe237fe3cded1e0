import { Tooltip as Radix } from "radix-ui";
import { type ReactElement, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import styles from "./overlay.module.css";

const OPEN_DELAY_MS = 400;

interface TooltipProps {
  text: string;
  shortcut?: string;
  side?: "top" | "right" | "bottom" | "left";
  children: ReactElement;
}

/** Shows `text` while `children` is hovered or has keyboard focus. */
export function Tooltip({ text, shortcut, side, children }: TooltipProps): ReactElement {
  const [isOpen, setIsOpen] = useState(false);

  // Close before Radix receives the key. It would consume Escape, which must reach an open dialog or the canvas.
  useEffect(() => {
    if (!isOpen) return;
    const abortController = new AbortController();
    const options = { capture: true, passive: true, signal: abortController.signal };
    for (const type of ["keydown", "wheel"]) addEventListener(type, () => flushSync(() => setIsOpen(false)), options);
    return () => abortController.abort();
  }, [isOpen]);

  return (
    <Radix.Provider delayDuration={OPEN_DELAY_MS} skipDelayDuration={0} disableHoverableContent>
      <Radix.Root open={isOpen} onOpenChange={setIsOpen}>
        {/* `preventDefault` keeps the tooltip closed when a dialog or menu restores the focus after a click. */}
        <Radix.Trigger asChild onFocus={(event) => event.target.matches(":focus-visible") || event.preventDefault()}>
          {children}
        </Radix.Trigger>
        <Radix.Portal>
          <Radix.Content className={styles.tooltip} side={side} sideOffset={6} collisionPadding={8} aria-hidden>
            {text}
            {shortcut && <kbd>{shortcut}</kbd>}
          </Radix.Content>
        </Radix.Portal>
      </Radix.Root>
    </Radix.Provider>
  );
}
