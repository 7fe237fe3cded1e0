import { type ReactElement, type ReactNode, useState } from "react";
import { getThumbnailUrl } from "../../../../client/assets";
import type { OfferedChange } from "../../../../core/editing/changes";
import { formatCount } from "../../../../core/format";
import { Button } from "../../../../ui/Button";
import { Dialog } from "../../../../ui/Dialog";
import { Spinner } from "../../../../ui/status";
import { ChangeRow } from "./ChangeRow";
import styles from "./Changes.module.css";
import { useOfferedChanges } from "./change-queries";
import type { OtherTake } from "./other-takes";
import type { ChangeSelectionState } from "./use-change-selection";

interface OfferListProps {
  take: OtherTake;
  selection: ChangeSelectionState;
  path: string | null;
}

const MAX_LISTED_PARTS = 5;

function OmittedParts({
  parts,
  isIncluded,
}: {
  parts: OfferedChange["conflictingParts"];
  isIncluded: boolean;
}): ReactNode {
  if (!parts) return null;
  return (
    <div className={styles.omitted}>
      <p>
        {isIncluded ? "Added" : "It can be added"} without {formatCount(parts.length, "part")}:
      </p>
      <ul>
        {parts.slice(0, MAX_LISTED_PARTS).map(({ id, summary, conflict }) => (
          <li key={id}>
            “{summary}”, because {conflict}.
          </li>
        ))}
        {parts.length > MAX_LISTED_PARTS && <li>{parts.length - MAX_LISTED_PARTS} more</li>}
      </ul>
    </div>
  );
}

function OfferList({ take: { card, title }, selection, path }: OfferListProps): ReactElement {
  const { data: offers, error } = useOfferedChanges(card.id, selection.draft.page);
  if (error) return <p role="alert">{error.message}</p>;
  if (!offers) return <Spinner />;
  if (offers.length === 0) return <p className={styles.hint}>{title} changed nothing that can be seen.</p>;
  return (
    <ul className={styles.list} aria-label={`Changes in ${title}`}>
      {offers.map((offer) => {
        const toggle = selection.getToggle(card.id, offer);
        const status = toggle.isIncluded || offer.status === "partial" ? "available" : offer.status;
        return (
          <ChangeRow
            key={offer.id}
            change={offer}
            path={path}
            {...toggle}
            isIncluded={toggle.isIncluded || status === "present"}
            isDisabled={status !== "available"}
            note={status === "present" ? "Already in this card" : undefined}
            error={status === "conflict" ? `Conflict: ${offer.conflict}.` : toggle.error}
          >
            {status === "available" && <OmittedParts parts={offer.conflictingParts} isIncluded={toggle.isIncluded} />}
          </ChangeRow>
        );
      })}
    </ul>
  );
}

interface OtherTakesDialogProps extends Omit<OfferListProps, "take"> {
  takes: OtherTake[];
  onClose(): void;
}

/** Lists the changes of the chain's other cards. Ticking one adds it to the draft. */
export function OtherTakesDialog({ takes, onClose, ...listProps }: OtherTakesDialogProps): ReactElement {
  const [selectedId, setSelectedId] = useState<string>();
  const selectedTake = takes.find(({ card }) => card.id === selectedId) ?? takes[0];
  return (
    <Dialog title="Add changes from another take" size="wide" onClose={onClose}>
      <div className={styles.picker}>
        <nav aria-label="Other takes">
          {takes.map(({ card, title }) => (
            <button
              key={card.id}
              type="button"
              className={styles.take}
              aria-current={card === selectedTake?.card}
              onClick={() => setSelectedId(card.id)}
            >
              <img src={getThumbnailUrl(card.artifacts.output_capture.desktop.asset, 256)} alt="" loading="lazy" />
              <span>{title}</span>
            </button>
          ))}
        </nav>
        {selectedTake && (
          <section aria-label={selectedTake.title}>
            <p className={styles.hint}>{selectedTake.card.settings.request || selectedTake.card.artifacts.summary}</p>
            <OfferList key={selectedTake.card.id} take={selectedTake} {...listProps} />
          </section>
        )}
        <footer>
          <p className={styles.hint}>What you tick joins your draft. Nothing calls a model.</p>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </footer>
      </div>
    </Dialog>
  );
}
