import { type Lock, withLockPaths } from "../../../../core/editing/locks";
import { showToast } from "../../../../ui/toast";
import { type ChainEntryProps, useNextStep } from "../../next-step";

interface LockControls {
  /** The locks of the next step, each with its `path`. */
  locks: Lock[];
  addLock(lock: Lock): void;
  removeLock(lock: Lock): void;
}

/** Locks are settings of the next step, so they reach the server with the next card. */
export function useLocks(props: ChainEntryProps): LockControls {
  const { settings, editSettings } = useNextStep(props);
  const cardPath = props.entry.card?.path ?? props.chain.original?.path ?? "";
  const listLocks = (source: { locks?: Lock[] }): Lock[] => withLockPaths(source, cardPath).locks ?? [];
  const listOtherLocks = (source: { locks?: Lock[] }, { selector, path }: Lock): Lock[] =>
    listLocks(source).filter((lock) => lock.selector !== selector || lock.path !== path);
  const addLock = (lock: Lock): void => editSettings((latest) => ({ locks: [...listOtherLocks(latest, lock), lock] }));
  return {
    locks: listLocks(settings),
    addLock,
    removeLock(lock): void {
      editSettings((latest) => ({ locks: listOtherLocks(latest, lock) }));
      showToast(`Unlocked ${lock.label ?? lock.selector}.`, { label: "Undo", onClick: () => addLock(lock) });
    },
  };
}
