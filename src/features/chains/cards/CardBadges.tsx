import { useQuery } from "@tanstack/react-query";
import { Bot, Star } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../../core/format";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { queries } from "../../../editor/queries/queries";
import { showCardTab } from "../../../editor/session/view";
import { Badge, Spinner } from "../../../ui/status";
import { ApprovalBadge } from "../client-review/ReviewControls";
import type { ChainEntryProps } from "../next-step";
import { getAuditBadges } from "../problems/audit-labels";
import { describeChange, getScoreBadge } from "./badges";
import styles from "./Card.module.css";

/** Says what the audit of the card's page found. A click shows the details. */
function AuditBadges({ chain, entry }: ChainEntryProps): ReactNode {
  const { data: summary, isError } = useQuery({
    ...queries.chainAudits(chain.id),
    select: (summaries) => summaries[entry.id ?? chain.id],
  });
  return getAuditBadges(summary ?? (isError ? "failed" : "queued"), entry.card).map(({ text, variant, tooltip }) => (
    <button
      key={text}
      type="button"
      className={styles.auditBadge}
      title={tooltip}
      onClick={() => showCardTab("Problems")}
    >
      <Badge variant={variant}>{text}</Badge>
    </button>
  ));
}

export function ScoreBadge({ chain, entry }: ChainEntryProps): ReactNode {
  const scoreBadge = getScoreBadge(chain, entry);
  if (chain.reviewing.includes(entry.id ?? chain.id))
    return (
      <Badge>
        <Spinner />
        Critiquing
      </Badge>
    );
  return (
    scoreBadge && (
      <Badge variant={scoreBadge.variant} icon={scoreBadge.variant === "accent" ? Star : undefined}>
        {scoreBadge.text}
      </Badge>
    )
  );
}

export function CardBadges({ chain, entry }: ChainEntryProps): ReactElement {
  const { card } = entry;
  const { editCount } = useEditDraft(getCardTarget(chain, entry));
  return (
    <div className={styles.badges}>
      {card?.artifacts.agent && <Badge icon={Bot}>{card.artifacts.agent}</Badge>}
      {editCount > 0 && (
        <Badge
          variant="accent"
          title="The screenshot and the node’s output lack them. Open the card to see or save them."
        >
          {formatCount(editCount, "unsaved edit")}
        </Badge>
      )}
      <ApprovalBadge chain={chain} entry={entry} />
      <ScoreBadge chain={chain} entry={entry} />
      <AuditBadges chain={chain} entry={entry} />
      {card && editCount === 0 && (
        <Badge variant={card.artifacts.change.kind === "none" ? "accent" : "neutral"}>
          {describeChange(card.artifacts.change)}
        </Badge>
      )}
    </div>
  );
}
