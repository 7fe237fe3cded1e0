import { useQuery } from "@tanstack/react-query";
import type { ChainEntry } from "../../core/iteration/chain-entries";
import type { AuditSummary } from "../../core/iteration/page-audit";
import type { PageCheck, PageSummary } from "../../core/iteration/pages";
import { queries } from "../queries/queries";

const UNCHECKED: PageCheck = {
  status: "unchecked",
  newFindings: [],
  inheritedFindingCount: 0,
  newlyHiddenTexts: [],
  becameBlank: false,
};

const LOADING_AUDIT: AuditSummary = {
  status: "queued",
  findingCount: 0,
  newCount: 0,
  newSinceOriginalCount: 0,
  unknownCount: 0,
  blockedCount: 0,
  skippedCount: 0,
  resolvedCount: 0,
};

function removeStatuses(pages: PageSummary[] | undefined): PageSummary[] | undefined {
  return pages?.map((page) => ({ ...page, changed: false, changedBy: null, check: UNCHECKED, audit: LOADING_AUDIT }));
}

/**
 * Returns the pages of the entry's site, or undefined until they are loaded. While those of another entry load, the
 * previous pages stay listed without their statuses, so that the list does not flicker.
 */
export function usePages(entry: ChainEntry): PageSummary[] | undefined {
  return useQuery({ ...queries.pages(entry), placeholderData: removeStatuses }).data;
}

/** Returns `entry` as it applies to the page `path` of its site. The capture and the review of that page are not loaded. */
export function withPath<Entry extends ChainEntry>(entry: Entry, path: string | null | undefined): Entry {
  return !path || !entry.page || path === entry.path ? entry : { ...entry, path, capture: null, review: null };
}

/** Like `withPath`, and also loads the capture and the review. The server may have to render the page first. */
export function usePageEntry<Entry extends ChainEntry>(
  entry: Entry,
  path: string | null | undefined,
): { entry: Entry; error: Error | null } {
  const pageEntry = withPath(entry, path);
  const isOtherPage = pageEntry !== entry;
  const { data, error } = useQuery({ ...queries.renderedPage(pageEntry), enabled: isOtherPage });
  return isOtherPage ? { entry: { ...pageEntry, ...data }, error } : { entry, error: null };
}
