import type { ReactNode } from "react";
import { clearHighlight, getHighlightHandlers } from "../../../../editor/session/page-viewport";
import { Button } from "../../../../ui/Button";
import type { ChainEntryProps } from "../../next-step";
import panelStyles from "../Panels.module.css";
import styles from "./Changes.module.css";
import { useLocks } from "./use-locks";

export function LockList({ chain, entry }: ChainEntryProps): ReactNode {
  const { locks, removeLock } = useLocks({ chain, entry });
  if (locks.length === 0) return null;
  return (
    <section className={styles.locks} aria-label="Locked">
      <h2 className={panelStyles.heading}>
        Locked <span>{locks.length}</span>
      </h2>
      <ul>
        {locks.map((lock) => {
          const name = lock.label ?? lock.selector;
          const isOnPage = lock.path === entry.path;
          return (
            <li
              key={`${lock.path} ${lock.selector}`}
              {...(isOnPage && getHighlightHandlers([lock.selector], "Locked"))}
            >
              <span className={panelStyles.label}>
                {name} {!isOnPage && <span className={panelStyles.note}>on {lock.path}</span>}
              </span>
              <Button
                variant="ghost"
                size="small"
                aria-label={`Unlock ${name}`}
                onClick={() => {
                  clearHighlight();
                  removeLock(lock);
                }}
              >
                Unlock
              </Button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
