import { useQuery } from "@tanstack/react-query";
import { CopyCheck } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { formatCount, formatNames } from "../../../core/format";
import type { AllPagesEstimate } from "../../../core/iteration/pages";
import { applyToAllPages } from "../../../editor/chains/card-actions";
import { saveCardEdits } from "../../../editor/chains/save-card-edits";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { queries } from "../../../editor/queries/queries";
import { closeCardDialog, openCardDialog, useView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { Field, TextArea } from "../../../ui/form";
import { Badge, EmptyState, Spinner } from "../../../ui/status";
import { showErrorToast } from "../../../ui/toast";
import { describeLaterCards } from "../later-cards";
import { type ChainEntryProps, formatCostEstimate, useNextStep } from "../next-step";
import styles from "./Dialogs.module.css";

function PageGroup({
  title,
  price,
  pages,
}: {
  title: string;
  price?: string;
  pages: AllPagesEstimate["pages"];
}): ReactNode {
  if (pages.length === 0) return null;
  return (
    <div className={styles.pageGroup}>
      <h3>
        {title}: {formatCount(pages.length, "page")}
        {price && <Badge variant={price === "free" ? "success" : "accent"}>{price}</Badge>}
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable for keyboard users */}
      <ul aria-label={title} tabIndex={0}>
        {pages.map(({ path, reason }) => (
          <li key={path}>
            {path}
            <p>{reason}</p>
          </li>
        ))}
      </ul>
    </div>
  );
}

function AllPagesForm({ chain, entry, estimate }: ChainEntryProps & { estimate: AllPagesEstimate }): ReactElement {
  const { isBusy, settings } = useNextStep({ chain, entry });
  const [request, setRequest] = useState("");
  const listPages = (action: string): AllPagesEstimate["pages"] =>
    estimate.pages.filter((page) => page.action === action);
  const [carriedPages, writtenPages] = [listPages("carry"), listPages("call")];
  const pageCount = carriedPages.length + writtenPages.length;
  const lockNames = settings.locks?.map(({ label, selector }) => label ?? selector) ?? [];
  const price = formatCostEstimate(estimate.spend) ?? "free";

  function handleApply(): void {
    closeCardDialog();
    void applyToAllPages(chain, entry.id, request.trim());
  }

  return (
    <div className={styles.form}>
      <p>
        {pageCount > 0
          ? `This carries the changes up to ${entry.title} to the other pages, as one new card.`
          : "No page needs a change of its own. What changed in shared files already shows on every page that uses them."}
      </p>
      <PageGroup title="Copied with no model call" price="free" pages={carriedPages} />
      <PageGroup title="Changed by the code model" price={price} pages={writtenPages} />
      <PageGroup title="Left as they are" pages={listPages("none")} />
      {pageCount > 0 && lockNames.length > 0 && (
        <p>Whatever would alter a locked element is left out: {formatNames(lockNames)}.</p>
      )}
      {writtenPages.length > 0 && (
        <Field label="Anything to add for the code model?">
          {(id) => <TextArea id={id} rows={1} value={request} onChange={(event) => setRequest(event.target.value)} />}
        </Field>
      )}
      {pageCount > 0 && (
        <div className={styles.footer}>
          <p>{describeLaterCards(chain, entry)}</p>
          <Button variant="primary" icon={CopyCheck} detail={price} disabled={isBusy} onClick={handleApply}>
            Apply to {formatCount(pageCount, "page")}
          </Button>
        </div>
      )}
    </div>
  );
}

/** The plan and its price are those of a card, so edits have to become one before they can be listed. */
function SaveEditsForm({ chain, entry, editCount }: ChainEntryProps & { editCount: number }): ReactElement {
  const { isBusy } = useNextStep({ chain, entry });
  const [isSaving, setIsSaving] = useState(false);

  async function handleSave(): Promise<void> {
    setIsSaving(true);
    const card = await saveCardEdits(chain, entry).catch(showErrorToast);
    setIsSaving(false);
    if (card && useView.getState().cardDialog?.kind === "all-pages")
      openCardDialog("all-pages", { ...card, path: entry.path });
  }

  return (
    <div className={styles.form}>
      <p>
        {entry.title} has {formatCount(editCount, "unsaved edit")}. Save the card first, and you will see what each page
        needs.
      </p>
      <div className={styles.footer}>
        <p>{describeLaterCards(chain, entry)}</p>
        <Button variant="primary" detail="free" disabled={isBusy || isSaving} data-autofocus onClick={handleSave}>
          {isSaving && <Spinner />}
          Save and continue
        </Button>
      </div>
    </div>
  );
}

/** Shows what "Apply to all pages" would do from the card `entry`, and its price, before it starts. */
export function AllPagesDialog(props: ChainEntryProps): ReactElement {
  const { settings } = useNextStep(props);
  const { editCount } = useEditDraft(getCardTarget(props.chain, props.entry));
  const { data: estimate, error } = useQuery({
    ...queries.allPagesEstimate(props.entry.id ?? "", settings.code_model),
    enabled: editCount === 0 && props.entry.id !== null,
  });
  return (
    <Dialog title="Apply to all pages" onClose={closeCardDialog}>
      {editCount > 0 ? (
        <SaveEditsForm {...props} editCount={editCount} />
      ) : estimate ? (
        <AllPagesForm {...props} estimate={estimate} />
      ) : (
        <EmptyState action={!error && <Spinner />}>{error?.message ?? "Comparing the pages…"}</EmptyState>
      )}
    </Dialog>
  );
}
