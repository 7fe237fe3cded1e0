import clsx from "clsx";
import { Sparkles } from "lucide-react";
import type { MouseEvent, ReactElement } from "react";
import { formatDuration, formatSpend, joinLabels } from "../../../core/format";
import { hasFinishedTake } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { isSiteAsset } from "../../../core/site-paths";
import { openCardDialog, openPageView, selectCard, useView } from "../../../editor/session/view";
import { NodeFrame } from "../../../ui/NodeFrame";
import { createCardDropHandlers } from "../client-review/review-actions";
import { type ChainEntryProps, type NextStep, useNextStep } from "../next-step";
import { AffectedPages } from "./AffectedPages";
import { getTakeModelName } from "./badges";
import styles from "./Card.module.css";
import { CardBadges } from "./CardBadges";
import { CardFooter } from "./CardFooter";
import { CardScreenshot } from "./CardScreenshot";
import { BUILTIN_DESCRIPTION } from "./ConnectModelButton";
import { InactiveTakes, TakeArrows } from "./TakeControls";

function getDescription({ card, page, review }: ChainEntry, { isBuiltin }: NextStep): string {
  if (card) return card.artifacts.summary || (card.settings.request && `Asked for: ${card.settings.request}`);
  if (!page) {
    return isBuiltin
      ? "Writing a page requires a model. Without one, drop a page on the canvas and Iterate fixes what it can measure."
      : "The code model writes a first page from the goal. From there you improve it card by card.";
  }
  if (isBuiltin) return BUILTIN_DESCRIPTION;
  return review?.points[0] ?? "The page as you brought it. Say what should change, or let the critique lead.";
}

/** Renders `entry`, which is a card, the Original, or the start of a chain that has only a goal. */
export function PageCard({ chain, entry }: ChainEntryProps): ReactElement {
  const { id, card, page, title } = entry;
  const step = useNextStep({ chain, entry });
  const isSelected = useView((view) => view.selectedCard?.chainId === chain.id && view.selectedCard.id === id);
  const isLastEntry = entry.index === chain.iterations.length - 1;
  const hasNoSelectedCard = useView((view) => view.selectedCard?.chainId !== chain.id);
  const selectEntry = (): void => {
    if (!isSelected) selectCard({ chainId: chain.id, id });
  };
  function handleDoubleClick({ target, currentTarget }: MouseEvent): void {
    // React also bubbles the events of the card's menu, which is rendered outside the card.
    const isOnCard = target instanceof Element && currentTarget.contains(target) && !target.closest("button, textarea");
    if (page && isOnCard) openPageView(entry);
  }
  const heading = (
    <>
      {title}
      {page && isSiteAsset(page) && <span className={styles.pagePath}> · {entry.path}</span>}
    </>
  );
  const warnings = card?.artifacts.warnings ?? [];
  const contentChanges = card?.artifacts.content_changes ?? [];
  const modelName = card && getTakeModelName(card);
  const isFinishedTake = hasFinishedTake(chain.job) && chain.job?.from === card?.parent_id;
  const status = (
    <>
      {card && <TakeArrows card={card} disabled={step.isBusy && !isFinishedTake} />}
      {card && (
        <button type="button" title="Prompts and replies" onClick={() => openCardDialog("record", entry)}>
          {joinLabels(formatDuration(card.artifacts.timings.total), formatSpend(card.artifacts.spend))}
        </button>
      )}
    </>
  );
  return (
    <article
      className={clsx(styles.card, "nodrag nokey")}
      aria-label={title}
      onPointerDown={(event) => event.button === 0 && selectEntry()}
      onDoubleClick={handleDoubleClick}
      onFocus={selectEntry}
      onKeyDown={step.handleKeyDown}
      {...createCardDropHandlers({ chain, entry }, step, selectEntry)}
    >
      <NodeFrame title={heading} status={status} selected={isSelected}>
        <div className={styles.body}>
          {page ? (
            <CardScreenshot chain={chain} entry={entry} step={step} />
          ) : (
            <div className={styles.goalPlaceholder}>
              <Sparkles aria-hidden />
              <p>{step.settings.overall_goal || "Type a goal in the node above."}</p>
            </div>
          )}
          {page && <CardBadges chain={chain} entry={entry} />}
          <AffectedPages entry={entry} />
          <div className={styles.description}>
            {warnings.length > 0 && (
              <p className={styles.warning} title={warnings.join("\n")}>
                {warnings.join(" ")}
              </p>
            )}
            {contentChanges.length > 0 && (
              <p title={contentChanges.join("\n")}>
                <strong>As asked · </strong>
                {contentChanges.join(" ")}
              </p>
            )}
            <p title={card?.artifacts.summary}>
              {modelName && <strong>{modelName} · </strong>}
              {getDescription(entry, step)}
            </p>
          </div>
          <CardFooter
            entry={entry}
            step={step}
            isSelected={isSelected}
            isPrimary={isSelected || (isLastEntry && hasNoSelectedCard)}
          />
        </div>
      </NodeFrame>
      {isLastEntry && !step.isBusy && <InactiveTakes chain={chain} />}
    </article>
  );
}
