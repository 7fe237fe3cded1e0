import { ChevronLeft, ChevronRight, Redo2 } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../../core/format";
import type { Card, Chain } from "../../../core/iteration/chain";
import { activateCard } from "../../../editor/chains/card-actions";
import { Button, IconButton } from "../../../ui/Button";
import { getCardNodes } from "../layout";
import styles from "./Card.module.css";

export function TakeArrows({ card, disabled }: { card: Card; disabled: boolean }): ReactNode {
  const { takes } = card;
  if (takes.length < 2) return null;
  const takeIndex = takes.indexOf(card.id);
  const renderArrow = (label: string, icon: typeof ChevronLeft, takeId: string | undefined): ReactElement => (
    <IconButton
      size="small"
      icon={icon}
      label={label}
      disabled={disabled || !takeId}
      onClick={() => takeId && activateCard(card.chain_id, takeId)}
    />
  );
  return (
    <span className={styles.takeArrows}>
      {renderArrow("Previous take", ChevronLeft, takes[takeIndex - 1])}
      take {takeIndex + 1} of {takes.length}
      {renderArrow("Next take", ChevronRight, takes[takeIndex + 1])}
    </span>
  );
}

/** Offers to restore the newest inactive take after the last card. It has no active sibling, so `TakeArrows` cannot. */
export function InactiveTakes({ chain }: { chain: Chain }): ReactNode {
  const newestTakeId = chain.nextTakes.at(-1);
  // A failure card may occupy the same position.
  if (!newestTakeId || getCardNodes(chain).at(-1)?.kind !== "card") return null;
  return (
    <div className={styles.inactiveTakes}>
      <p>{formatCount(chain.nextTakes.length, "take")} set aside</p>
      <Button size="small" icon={Redo2} onClick={() => activateCard(chain.id, newestTakeId)}>
        Restore
      </Button>
    </div>
  );
}
