import type { ReactNode } from "react";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { isSiteAsset } from "../../../core/site-paths";
import { openPageView, showCardTab } from "../../../editor/session/view";
import { Badge } from "../../../ui/status";
import { describeAffectedPages } from "./badges";
import styles from "./Card.module.css";

/** Names the other pages that the card changed, and what their checks found. It opens the first of them. */
export function AffectedPages({ entry }: { entry: ChainEntry }): ReactNode {
  const { card } = entry;
  const description = card && isSiteAsset(card.page) && describeAffectedPages(card.affectedPages);
  if (!description) return null;
  const { label, badge, firstPath } = description;
  function handleClick(): void {
    if (badge.variant === "danger") showCardTab("Problems");
    openPageView({ ...entry, path: firstPath ?? entry.path });
  }
  return (
    <button type="button" className={styles.affectedPages} title={badge.tooltip} onClick={handleClick}>
      <span>{label}</span> <Badge variant={badge.variant}>{badge.text}</Badge>
    </button>
  );
}
