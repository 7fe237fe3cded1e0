import { useQuery } from "@tanstack/react-query";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import type { AddedChange, Change } from "../../../core/editing/changes";
import { formatCount, joinLabels } from "../../../core/format";
import type { Card } from "../../../core/iteration/chain";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { queries } from "../../../editor/queries/queries";
import { clearHighlight, getHighlightHandlers } from "../../../editor/session/page-viewport";
import { openCardDialog } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Spinner } from "../../../ui/status";
import type { ChainEntryProps } from "../next-step";
import { ChangeRow } from "./changes/ChangeRow";
import changeStyles from "./changes/Changes.module.css";
import { useChanges } from "./changes/change-queries";
import { LockList } from "./changes/LockList";
import { OtherTakesDialog } from "./changes/OtherTakesDialog";
import { listOtherTakes } from "./changes/other-takes";
import { type ChangeSelectionState, useChangeSelection } from "./changes/use-change-selection";
import styles from "./Panels.module.css";

interface ListProps {
  entry: ChainEntry;
  selection: ChangeSelectionState;
}

function listSelectors({ pages }: Change, path: string | null): string[] {
  return pages.find((page) => page.path === path)?.selectors ?? [];
}

function OwnChanges({ entry, card, selection }: ListProps & { card: Card }): ReactElement {
  const { data: changes, error } = useChanges(card.id);
  const { summary, warnings } = card.artifacts;
  const keptCount = changes?.filter((change) => selection.getToggle(card.id, change).isIncluded).length;
  return (
    <>
      <h2 className={styles.heading}>
        Changes in this card
        <span>{changes ? changes.length > 0 && `${keptCount} of ${changes.length} kept` : !error && <Spinner />}</span>
      </h2>
      {summary && <p className={styles.note}>{summary}</p>}
      {[...warnings, ...(error ? [`The changes could not be listed. ${error.message}`] : [])].map((warning) => (
        <p key={warning} className={styles.warning}>
          {warning}
        </p>
      ))}
      <ul className={changeStyles.list}>
        {changes?.map((change) => {
          const toggle = selection.getToggle(card.id, change);
          // Without a change to the markup, its selectors can match other elements.
          const selectors = toggle.isIncluded || change.kind === "style" ? listSelectors(change, entry.path) : [];
          return (
            <ChangeRow
              key={change.id}
              change={change}
              path={entry.path}
              {...toggle}
              {...getHighlightHandlers(selectors)}
              onShowCode={() => openCardDialog("code", entry, change.location.path)}
            />
          );
        })}
      </ul>
    </>
  );
}

function AddedChangeRow({
  entry,
  selection,
  iterationId,
  changeId,
  without = [],
  title,
}: ListProps & AddedChange & { title?: string }): ReactNode {
  const change = useChanges(iterationId).data?.find(({ id }) => id === changeId);
  if (!change) return null;
  return (
    <ChangeRow
      change={change}
      path={entry.path}
      note={joinLabels(
        title && `From ${title}`,
        without.length > 0 && `${formatCount(without.length, "part")} left out`,
      )}
      {...selection.getToggle(iterationId, change)}
      {...getHighlightHandlers(listSelectors(change, entry.path))}
    />
  );
}

/** Lists what the card changed, the changes that its draft adds from other takes, and the locks. */
export function CardChanges({ chain, entry }: ChainEntryProps): ReactElement {
  const selection = useChangeSelection({ chain, entry });
  const [isAdding, setIsAdding] = useState(false);
  const takeCount = chain.iterations.reduce((count, { takes }) => count + takes.length, chain.nextTakes.length);
  const hasOtherTakes = entry.page !== null && takeCount > entry.index + 1;
  const { data: cards } = useQuery({ ...queries.cards(chain.id), enabled: hasOtherTakes });
  const takes = listOtherTakes(cards ?? [], entry.id);
  const { apply } = selection.draft.changes;
  // A row that is removed under the pointer gets no `pointerleave`.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the cleanup runs when the rows change
  useEffect(() => clearHighlight, [entry.id, apply.length]);

  return (
    <section className={styles.changes} aria-label="Changes in this card">
      {entry.card ? (
        <OwnChanges entry={entry} card={entry.card} selection={selection} />
      ) : (
        <>
          <h2 className={styles.heading}>No changes yet</h2>
          <p className={styles.note}>
            {entry.page
              ? "This is the Original, as you brought it. Say below what should change."
              : "Write the first page below."}
          </p>
        </>
      )}
      <ul className={changeStyles.list} aria-label="Added from other takes">
        {apply.map((item) => (
          <AddedChangeRow
            key={`${item.iterationId} ${item.changeId}`}
            {...item}
            entry={entry}
            selection={selection}
            title={takes.find(({ card }) => card.id === item.iterationId)?.title}
          />
        ))}
      </ul>
      {hasOtherTakes && (
        <Button className={changeStyles.addButton} onClick={() => setIsAdding(true)}>
          Add changes from another take…
        </Button>
      )}
      {isAdding && (
        <OtherTakesDialog takes={takes} selection={selection} path={entry.path} onClose={() => setIsAdding(false)} />
      )}
      <LockList chain={chain} entry={entry} />
    </section>
  );
}
