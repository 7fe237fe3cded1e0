import { Columns2, Flag, Maximize2, MessageSquarePlus } from "lucide-react";
import type { ReactElement } from "react";
import { openCardDialog, openPageView } from "../../../editor/session/view";
import { IconButton } from "../../../ui/Button";
import { Badge } from "../../../ui/status";
import type { ChainEntryProps, NextStep } from "../next-step";
import styles from "./Card.module.css";
import { CardMenu } from "./CardMenu";
import { CommentMarkers } from "./CommentMarkers";
import { PageScreenshot } from "./PageScreenshot";

export function CardScreenshot({ chain, entry, step }: ChainEntryProps & { step: NextStep }): ReactElement {
  const { card, title } = entry;
  return (
    <div className={styles.screenshotBox}>
      <PageScreenshot entry={entry} alt={`The page of ${title}`} />
      <CommentMarkers entry={entry} comments={step.settings.comments} />
      <div className={styles.overlayBadges}>
        {card && chain.marked === card.id && (
          <Badge variant="accent" icon={Flag}>
            Output
          </Badge>
        )}
      </div>
      <div className={styles.toolbar}>
        <IconButton size="small" icon={Maximize2} label="Open" onClick={() => openPageView(entry)} />
        {!step.isBuiltin && (
          <IconButton
            size="small"
            icon={MessageSquarePlus}
            label="Add comment"
            onClick={() => openPageView(entry, "comment")}
          />
        )}
        <IconButton size="small" icon={Columns2} label="Compare" onClick={() => openCardDialog("compare", entry)} />
        <CardMenu chain={chain} entry={entry} isSmall />
      </div>
    </div>
  );
}
