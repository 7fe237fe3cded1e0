import { LockIcon, LockOpen } from "lucide-react";
import type { ReactElement } from "react";
import { truncateText } from "../../../../core/format";
import { Button } from "../../../../ui/Button";
import { showToast } from "../../../../ui/toast";
import type { ChainEntryProps } from "../../next-step";
import { useCardSelector } from "./change-queries";
import { useLocks } from "./use-locks";

const MAX_LABEL_LENGTH = 80;

/** Locks or unlocks the element with `selector` on the entry's page. */
export function LockButton({
  chain,
  entry,
  selector: draftSelector,
  label,
}: ChainEntryProps & { selector: string; label: string }): ReactElement {
  const { locks, addLock, removeLock } = useLocks({ chain, entry });
  const selector = useCardSelector({ chain, entry }, draftSelector);
  const path = entry.path ?? undefined;
  const lock = locks.find((item) => item.selector === selector && item.path === path);

  function handleClick(): void {
    if (!selector) showToast("Your draft has added this element. Save it as a card, and then lock the element.");
    else if (lock) removeLock(lock);
    else addLock({ selector, label: truncateText(label, MAX_LABEL_LENGTH), path });
  }

  return (
    <Button
      variant="ghost"
      size="small"
      icon={lock ? LockOpen : LockIcon}
      title={lock ? undefined : "Keep its content and look in later cards"}
      disabled={selector === undefined}
      onClick={handleClick}
    >
      {lock ? "Unlock" : "Lock"}
    </Button>
  );
}
