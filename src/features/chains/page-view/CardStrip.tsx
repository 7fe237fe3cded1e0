import { Flag, Redo2 } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useRef } from "react";
import { getAssetUrl } from "../../../client/assets";
import { formatCount } from "../../../core/format";
import type { Chain } from "../../../core/iteration/chain";
import { type ChainEntry, getCardIndex, getChainEntry } from "../../../core/iteration/chain-entries";
import { activateCard, useStartingJobs } from "../../../editor/chains/card-actions";
import { withPath } from "../../../editor/chains/pages";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { selectCard } from "../../../editor/session/view";
import { Spinner } from "../../../ui/status";
import { PageScreenshot } from "../cards/PageScreenshot";
import { useJobProgress } from "../job-progress";
import { getCardNodes } from "../layout";
import type { ChainEntryProps } from "../next-step";
import styles from "./BottomBar.module.css";

/** The width of a thumbnail and its gap, in pixels. */
const THUMBNAIL_STRIDE = 106;

function PendingThumbnail({ chain, sourceEntry }: { chain: Chain; sourceEntry: ChainEntry }): ReactElement {
  const { firstScreen } = useJobProgress(chain);
  return (
    <li className={styles.card} data-pending>
      <span className={styles.picture}>
        {firstScreen ? <img src={getAssetUrl(firstScreen.asset)} alt="" /> : <Spinner />}
      </span>
      <span className={styles.caption}>Card {sourceEntry.index + 2}…</span>
    </li>
  );
}

/** Offers the newest inactive take after the last card, which has no active sibling to switch from. */
function RestoreThumbnail({ chain }: { chain: Chain }): ReactNode {
  const takeId = chain.nextTakes.at(-1);
  if (!takeId || chain.job) return null;
  return (
    <li>
      <button type="button" className={styles.card} data-inactive onClick={() => activateCard(chain.id, takeId)}>
        <span className={styles.picture}>
          <Redo2 aria-hidden /> Restore
        </span>
        <span className={styles.caption}>{formatCount(chain.nextTakes.length, "take")} set aside</span>
      </button>
    </li>
  );
}

function EditCount({ chain, entry }: ChainEntryProps): ReactNode {
  const { editCount } = useEditDraft(getCardTarget(chain, entry));
  return editCount > 0 && <span className={styles.editCount}>{formatCount(editCount, "edit")}</span>;
}

/** Shows the page in view as it is on each card of the chain. */
export function CardStrip({ chain, entry }: ChainEntryProps): ReactElement {
  const listRef = useRef<HTMLOListElement>(null);
  const startingJob = useStartingJobs((startingJobs) => startingJobs[chain.id]);
  const nodes = getCardNodes(chain, startingJob).filter(({ kind }) => kind !== "failure");
  // biome-ignore lint/correctness/useExhaustiveDependencies: the list scrolls when the selection or its length changes
  useEffect(() => {
    const selectedItem = listRef.current?.querySelector("[aria-current=true]")?.parentElement;
    for (const item of [selectedItem?.nextElementSibling, selectedItem])
      item?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [entry.id, nodes.length, chain.nextTakes.length]);
  return (
    <ol
      ref={listRef}
      className={styles.strip}
      aria-label="Cards"
      onWheel={(event) => event.currentTarget.scrollBy({ left: Math.sign(event.deltaY) * THUMBNAIL_STRIDE })}
    >
      {nodes.map(({ kind, cardId, isPendingRemoval }) => {
        const cardEntry = getChainEntry(chain, getCardIndex(chain, cardId));
        if (kind === "pending") return <PendingThumbnail key={kind} chain={chain} sourceEntry={cardEntry} />;
        return (
          <li key={cardId ?? "start"} data-pending-removal={isPendingRemoval}>
            <button
              type="button"
              className={styles.card}
              title={cardEntry.card?.artifacts.summary}
              aria-current={cardId === entry.id}
              onClick={() => selectCard({ chainId: chain.id, id: cardId })}
            >
              <span className={styles.picture}>
                <PageScreenshot key={entry.path} entry={withPath(cardEntry, entry.path)} alt="" isSmall />
              </span>
              <span className={styles.caption}>
                {cardId && cardId === chain.marked && <Flag aria-hidden />}
                {cardEntry.title}
              </span>
              <EditCount chain={chain} entry={cardEntry} />
            </button>
          </li>
        );
      })}
      <RestoreThumbnail chain={chain} />
    </ol>
  );
}
