import type { ReactNode } from "react";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import type { ChainEntryProps } from "../next-step";
import styles from "./UnsavedEdits.module.css";

/** Lists the edits in the card's draft, with the newest first. */
export function UnsavedEdits({ chain, entry }: ChainEntryProps): ReactNode {
  const { edits } = useEditDraft(getCardTarget(chain, entry));
  if (edits.length === 0) return null;
  return (
    <section className={styles.edits} aria-label="Unsaved edits">
      <h2>
        Unsaved edits <span>{edits.length}</span>
      </h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the list scrolls, and has nothing else to focus */}
      <ol reversed tabIndex={0}>
        {edits
          // biome-ignore lint/suspicious/noArrayIndexKey: an edit is identified by its index
          .map(({ label }, index) => <li key={index}>{label}</li>)
          .reverse()}
      </ol>
    </section>
  );
}
