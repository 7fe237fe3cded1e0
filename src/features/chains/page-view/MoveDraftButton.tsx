import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../../core/format";
import { getLastEntry } from "../../../core/iteration/chain-entries";
import { useCardDraft } from "../../../editor/chains/card-drafts";
import { listCommentsToMove, moveDraftToLastCard } from "../../../editor/chains/move-draft";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { Button } from "../../../ui/Button";
import { useSingleFlight } from "../../../ui/use-single-flight";
import type { ChainEntryProps } from "../next-step";
import styles from "./UnsavedEdits.module.css";

/** Offers to take the edits and comments of an earlier card along, which keeps the cards after it in the chain. */
export function MoveDraftButton({ chain, entry }: ChainEntryProps): ReactNode {
  const { editCount } = useEditDraft(getCardTarget(chain, entry));
  const { index, title } = getLastEntry(chain);
  const commentCount = listCommentsToMove(chain, entry, useCardDraft(chain, entry.id)).length;
  const runOnce = useSingleFlight();
  if (index === entry.index || chain.job || editCount + commentCount === 0) return null;
  const subjects = [editCount && formatCount(editCount, "edit"), commentCount && formatCount(commentCount, "comment")];
  return (
    <section className={styles.move} aria-label="Work on an earlier card">
      <p>
        {title} does not have your {subjects.filter(Boolean).join(" and ")}.
      </p>
      <Button icon={ArrowRight} onClick={(event) => runOnce(() => moveDraftToLastCard(chain, entry), event)}>
        Move to the last card
      </Button>
    </section>
  );
}
