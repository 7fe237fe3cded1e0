import { useQuery } from "@tanstack/react-query";
import { MessageSquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount } from "../../../core/format";
import { useCardDraft } from "../../../editor/chains/card-drafts";
import { listSetAsideComments, moveSetAsideComments } from "../../../editor/chains/set-aside-comments";
import { queries } from "../../../editor/queries/queries";
import { showCardTab, updatePageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import type { ChainEntryProps } from "../next-step";
import styles from "./UnsavedEdits.module.css";

/** On the last card, offers the comments that were left on cards which are now set aside. */
export function SetAsideComments({ chain, entry }: ChainEntryProps): ReactNode {
  const { iterations, nextTakes, job } = chain;
  const hasInactiveCards = nextTakes.length > 0 || iterations.some(({ takes }) => takes.length > 1);
  const isOffered = hasInactiveCards && !job && entry.index === iterations.length - 1;
  const { data: cards = [] } = useQuery({ ...queries.cards(chain.id), enabled: isOffered });
  // The list depends on this card's draft.
  useCardDraft(chain, entry.id);
  const comments = isOffered ? listSetAsideComments(chain, cards) : [];
  if (comments.length === 0) return null;
  function moveComments(): void {
    moveSetAsideComments(chain, cards);
    const path = comments[0]?.path;
    if (path) updatePageView({ path });
    showCardTab("Next step");
  }
  return (
    <section className={styles.move} aria-label="Comments that were set aside">
      <p>Cards that were set aside have {formatCount(comments.length, "unsent comment")}.</p>
      <Button icon={MessageSquarePlus} onClick={moveComments}>
        Move to this card
      </Button>
    </section>
  );
}
