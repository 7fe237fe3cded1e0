import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type KeyboardEventHandler, type ReactElement, type ReactNode, useRef, useState } from "react";
import { Button } from "./Button";
import styles from "./overlay.module.css";

interface DialogProps {
  title: string;
  size?: "wide" | "full";
  /** Controls that are rendered in the header, before the Close button. */
  actions?: ReactNode;
  onClose(): void;
  onKeyDown?: KeyboardEventHandler;
  children: ReactNode;
}

/** A modal dialog that is open while mounted. It focuses the `data-autofocus` element and restores focus on close. */
export function Dialog({ title, size, actions, onClose, onKeyDown, children }: DialogProps): ReactElement {
  const contentRef = useRef<HTMLDivElement>(null);
  const [previouslyFocusedElement] = useState(document.activeElement);
  function handleOpenAutoFocus(event: Event): void {
    event.preventDefault();
    (contentRef.current?.querySelector<HTMLElement>("[data-autofocus]") ?? contentRef.current)?.focus();
  }
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={styles.backdrop}>
          <Radix.Content
            ref={contentRef}
            className={clsx(styles.dialog, size && styles[size])}
            aria-describedby={undefined}
            onOpenAutoFocus={handleOpenAutoFocus}
            onCloseAutoFocus={() => previouslyFocusedElement instanceof HTMLElement && previouslyFocusedElement.focus()}
            onInteractOutside={(event) => (event.target as Element).closest("[data-toast]") && event.preventDefault()}
            onKeyDown={onKeyDown}
          >
            <header>
              <Radix.Title>{title}</Radix.Title>
              {actions}
              <Button variant="ghost" icon={X} aria-label="Close" onClick={onClose} />
            </header>
            <div className={styles.body}>{children}</div>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
