import { RefreshCw } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { Button } from "../../../ui/Button";
import { TextArea } from "../../../ui/form";
import type { NextStep } from "../next-step";
import styles from "./Card.module.css";
import { ConnectModelButton } from "./ConnectModelButton";
import { hasRequestFocus } from "./request-focus";

interface CardFooterProps {
  entry: ChainEntry;
  step: NextStep;
  isSelected: boolean;
  /** True if this Iterate button is the primary button in the view. */
  isPrimary: boolean;
}

/** The footer of a card, with the request field and the Iterate button. */
export function CardFooter({ entry, step, isSelected, isPrimary }: CardFooterProps): ReactElement {
  const requestFieldRef = useRef<HTMLTextAreaElement>(null);
  // If another card's request field has focus when this card is selected, move the focus here so that typing continues.
  useEffect(() => {
    const field = requestFieldRef.current;
    if (!field || !isSelected || field === document.activeElement || !hasRequestFocus()) return;
    field.focus({ preventScroll: true });
    field.setSelectionRange(field.value.length, field.value.length);
  }, [isSelected]);
  const requestLabel = entry.page ? "What should change?" : "Anything to add?";
  return (
    <div className={styles.footer}>
      {step.isBuiltin ? (
        <ConnectModelButton step={step} className={styles.connectButton} />
      ) : (
        <TextArea
          ref={requestFieldRef}
          rows={1}
          className={step.settings.request.length > 80 ? "nowheel" : undefined}
          data-request
          aria-label={requestLabel}
          placeholder={requestLabel}
          value={step.settings.request}
          onChange={(event) => step.editSettings({ request: event.target.value })}
        />
      )}
      <Button
        variant={isPrimary ? "primary" : "plain"}
        icon={RefreshCw}
        disabled={step.isBusy || (step.isBuiltin && !entry.page)}
        onClick={step.startIteration}
      >
        {entry.page ? "Iterate" : "Write it"}
      </Button>
    </div>
  );
}
