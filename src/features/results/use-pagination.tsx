import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Step } from "../../core/workflow/run";
import { Button } from "../../ui/Button";
import styles from "./node-views/body.module.css";

/**
 * Returns the items of the current page, and the pager element (null for a single page). With `getStep`, the pager also
 * has a button that jumps to failed or flagged items.
 */
export function usePagination<Item>(
  items: readonly Item[],
  pageSize: number,
  getStep?: (item: Item) => Step | undefined,
): [Item[], ReactElement | null] {
  const [requestedPage, setRequestedPage] = useState(0);
  const pageCount = Math.ceil(items.length / pageSize);
  const pageIndex = Math.max(0, Math.min(requestedPage, pageCount - 1));
  const findItemPages = (predicate: (step?: Step) => unknown): number[] =>
    items.flatMap((item, index) => (predicate(getStep?.(item)) ? Math.floor(index / pageSize) : []));
  const failedItemPages = findItemPages((step) => step?.status === "failed");
  const problemPages =
    failedItemPages.length > 0
      ? failedItemPages
      : findItemPages((step) => step?.path.length && step.details?.flags?.length);
  const createPageHandler = (targetPage: number) => (): void => setRequestedPage((targetPage + pageCount) % pageCount);

  const pager = (
    <div className={`${styles.pager} nodrag`}>
      <Button
        variant="ghost"
        size="small"
        icon={ChevronLeft}
        aria-label="Previous page"
        onClick={createPageHandler(pageIndex - 1)}
      />
      <span>
        {pageIndex + 1} / {pageCount}
      </span>
      <Button
        variant="ghost"
        size="small"
        icon={ChevronRight}
        aria-label="Next page"
        onClick={createPageHandler(pageIndex + 1)}
      />
      {problemPages.length > 0 && (
        <button
          type="button"
          className={failedItemPages.length > 0 ? styles.failedItemsButton : styles.flaggedItemsButton}
          onClick={createPageHandler(
            problemPages.find((problemPage) => problemPage > pageIndex) ?? problemPages[0] ?? 0,
          )}
        >
          {problemPages.length} {failedItemPages.length > 0 ? "failed" : "to check"}
        </button>
      )}
    </div>
  );
  return [items.slice(pageIndex * pageSize, (pageIndex + 1) * pageSize), pageCount > 1 ? pager : null];
}
