import clsx from "clsx";
import { Flag } from "lucide-react";
import { type ReactElement, useLayoutEffect, useRef, useState } from "react";
import type { Chain } from "../../core/iteration/chain";
import { type ChainEntry, getChainEntry } from "../../core/iteration/chain-entries";
import { showCard } from "../../editor/chains/card-actions";
import { revealNodes, useView } from "../../editor/session/view";
import styles from "./Chain.module.css";
import { PageScreenshot } from "./cards/PageScreenshot";
import { type CardNodeData, getCardFlowId } from "./layout";

/** The width of a thumbnail plus `THUMBNAIL_GAP`, in pixels. */
const THUMBNAIL_STRIDE = 101;
const THUMBNAIL_GAP = 3;
const VISIBLE_THUMBNAIL_COUNT = 3;

export function navigateToCard(chain: Chain, cardId: string | null, kind: CardNodeData["kind"] = "card"): void {
  showCard(chain, cardId);
  revealNodes([getCardFlowId({ kind, chainId: chain.id, cardId })]);
}

/** Shows a thumbnail of each page of `chain`. Scrolls to the newest, and renders only those near the visible range. */
export function Filmstrip({ chain }: { chain: Chain }): ReactElement {
  const filmstripRef = useRef<HTMLFieldSetElement>(null);
  const [firstVisibleIndex, setFirstVisibleIndex] = useState(0);
  const selectedCardId = useView(({ selectedCard }) =>
    selectedCard?.chainId === chain.id ? selectedCard.id : undefined,
  );
  const originalCount = chain.original ? 1 : 0;
  const pageCount = chain.iterations.length + originalCount;
  useLayoutEffect(() => {
    filmstripRef.current?.scrollTo({ left: pageCount * THUMBNAIL_STRIDE });
    setFirstVisibleIndex(Math.max(0, pageCount - VISIBLE_THUMBNAIL_COUNT));
  }, [pageCount]);

  const startIndex = Math.max(0, firstVisibleIndex - VISIBLE_THUMBNAIL_COUNT);
  const endIndex = Math.min(pageCount, firstVisibleIndex + 2 * VISIBLE_THUMBNAIL_COUNT);
  const entries: ChainEntry[] = [];
  for (let index = startIndex; index < endIndex; index++) entries.push(getChainEntry(chain, index - originalCount));
  return (
    <fieldset
      ref={filmstripRef}
      className={clsx(styles.filmstrip, "nodrag", pageCount > VISIBLE_THUMBNAIL_COUNT && "nowheel")}
      aria-label="Filmstrip"
      onScroll={(event) => setFirstVisibleIndex(Math.floor(event.currentTarget.scrollLeft / THUMBNAIL_STRIDE))}
      onWheel={(event) => event.currentTarget.scrollBy({ left: event.deltaY })}
    >
      <div style={{ width: pageCount * THUMBNAIL_STRIDE - THUMBNAIL_GAP, paddingLeft: startIndex * THUMBNAIL_STRIDE }}>
        {entries.map((entry) => (
          <button
            key={entry.id}
            type="button"
            className={styles.thumbnail}
            title={entry.title}
            aria-current={entry.id === selectedCardId}
            onClick={(event) => {
              event.stopPropagation();
              navigateToCard(chain, entry.id);
            }}
          >
            <PageScreenshot entry={entry} alt={`Go to ${entry.title}`} isSmall />
            {entry.card && entry.id === chain.marked && (
              <small>
                <Flag aria-hidden />
              </small>
            )}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
