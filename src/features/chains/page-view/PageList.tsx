import { CopyCheck, MessageSquare, Pencil } from "lucide-react";
import { type KeyboardEvent, memo, type ReactElement, useMemo, useState } from "react";
import { formatCount, joinLabels } from "../../../core/format";
import { getPageLabels } from "../../../core/iteration/page-labels";
import type { PageSummary } from "../../../core/iteration/pages";
import { checkPages } from "../../../editor/chains/card-actions";
import { useCardDraft } from "../../../editor/chains/card-drafts";
import { useClientComments } from "../../../editor/chains/client-feedback";
import { getCardTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { openCardDialog, updatePageView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { Checkbox, Input } from "../../../ui/form";
import { Badge, Spinner } from "../../../ui/status";
import type { ChainEntryProps } from "../next-step";
import { countNewPageProblems, getPageBadge } from "../problems/audit-labels";
import styles from "./Panels.module.css";

const MIN_FILTERED_PAGE_COUNT = 12;
const MAX_ROW_COUNT = 500;

function PageStatus({ page, isOriginal }: Pick<PageRowProps, "page" | "isOriginal">): ReactElement {
  const { text, variant, tooltip } = getPageBadge(page, isOriginal);
  return (
    <>
      {page.changed && <Pencil role="img" aria-label="Changed by this card" data-muted />}
      <Badge variant={variant} title={tooltip}>
        {text}
      </Badge>
    </>
  );
}

interface PageRowProps {
  page: PageSummary;
  label: string;
  commentCount: number;
  isOriginal: boolean;
  isCurrent: boolean;
  isTabStop: boolean;
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

const PageRow = memo(function PageRow({
  page,
  label,
  commentCount,
  isOriginal,
  isCurrent,
  isTabStop,
}: PageRowProps): ReactElement {
  return (
    <li>
      <button
        ref={isCurrent ? scrollIntoView : undefined}
        type="button"
        className={styles.pageRow}
        title={joinLabels(page.title, page.path, page.changed && "changed by this card")}
        aria-current={isCurrent ? "page" : undefined}
        tabIndex={isTabStop ? 0 : -1}
        onClick={() => updatePageView({ path: page.path })}
      >
        <span className={styles.label}>{label}</span>
        {commentCount > 0 && <MessageSquare role="img" aria-label={formatCount(commentCount, "comment")} />}
        <PageStatus page={page} isOriginal={isOriginal} />
      </button>
    </li>
  );
});

/** Keeps the entry page first, and puts `post-2.html` before `post-10.html`. */
function sortPages(pages: PageSummary[]): PageSummary[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...pages.slice(0, 1), ...pages.slice(1).sort((a, b) => compare(a.path, b.path))];
}

/** The list is one tab stop, and these keys move the focus within it. */
function moveFocus(event: KeyboardEvent): void {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const index = buttons.indexOf(event.target as HTMLButtonElement);
  const nextIndex = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: buttons.length - 1 }[event.key];
  if (nextIndex === undefined) return;
  event.preventDefault();
  buttons[nextIndex]?.focus();
}

/** Lists the pages of the card's site. `pages` is undefined while it is loading. */
export function PageList({
  chain,
  entry,
  pages,
}: ChainEntryProps & { pages: PageSummary[] | undefined }): ReactElement {
  const [filterText, setFilterText] = useState("");
  const [showsOnlyProblems, setShowsOnlyProblems] = useState(false);
  const { comments: ownComments = [] } = useCardDraft(chain, entry.id);
  const comments = [
    ...useClientComments(chain, entry).map(({ source, text }) => ({ path: source.path, text })),
    ...ownComments,
  ];
  const labels = useMemo(() => getPageLabels(pages ?? []), [pages]);
  const allPages = useMemo(() => sortPages(pages ?? []), [pages]);
  const isLong = allPages.length >= MIN_FILTERED_PAGE_COUNT;
  const problemPages = allPages.filter((page) => countNewPageProblems(page) > 0);
  const isProblemFilterOn = showsOnlyProblems && problemPages.length > 0;
  const query = filterText.trim().toLowerCase();
  const matchingPages = (isProblemFilterOn ? problemPages : allPages).filter(({ path, title }) =>
    `${title} ${path} ${labels.get(path)}`.toLowerCase().includes(query),
  );
  const rows = matchingPages.slice(0, MAX_ROW_COUNT);
  const tabStop = rows.find(({ path }) => path === entry.path) ?? rows[0];
  const uncheckedCount = allPages.filter(
    ({ changedBy, check }) => changedBy && ["unchecked", "failed"].includes(check.status),
  ).length;
  const { id: cardId } = entry;
  const { editCount } = useEditDraft(getCardTarget(chain, entry));
  return (
    <nav className={styles.pages} aria-label="Pages">
      <h2 className={styles.heading}>
        Pages <span>{pages ? pages.length.toLocaleString("en") : <Spinner />}</span>
      </h2>
      {isLong && (
        <Input
          type="search"
          aria-label="Find a page"
          placeholder="Find a page"
          value={filterText}
          onChange={(event) => setFilterText(event.target.value)}
          // Escape clears the field before it closes the page view.
          onKeyDown={(event) => event.key === "Escape" && filterText && event.stopPropagation()}
        />
      )}
      {isLong && problemPages.length > 0 && (
        <Checkbox checked={isProblemFilterOn} onChange={setShowsOnlyProblems}>
          Only with new problems ({problemPages.length})
        </Checkbox>
      )}
      <ul className={styles.rows} onKeyDown={moveFocus}>
        {rows.map((page) => (
          <PageRow
            key={page.path}
            page={page}
            label={labels.get(page.path) ?? page.path}
            commentCount={comments.filter(({ path, text }) => path === page.path && text).length}
            isOriginal={entry.card === null}
            isCurrent={page.path === entry.path}
            isTabStop={page === tabStop}
          />
        ))}
      </ul>
      {pages && rows.length === 0 && <p className={styles.note}>No page matches “{filterText}”.</p>}
      {matchingPages.length > rows.length && (
        <p className={styles.note}>
          Type to find one of the other {formatCount(matchingPages.length - rows.length, "page")}.
        </p>
      )}
      {cardId && uncheckedCount > 0 && (
        <Button detail="free" onClick={() => checkPages(chain.id, cardId)}>
          Check {formatCount(uncheckedCount, "page")}
        </Button>
      )}
      {(cardId || editCount > 0) && allPages.length > 1 && (
        <Button icon={CopyCheck} disabled={chain.job !== null} onClick={() => openCardDialog("all-pages", entry)}>
          Apply to all pages…
        </Button>
      )}
    </nav>
  );
}
