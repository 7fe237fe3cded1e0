import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "../../../../client/api";
import type { Change, LastChange, OfferedChange } from "../../../../core/editing/changes";
import { getCardTarget, useEditDraft } from "../../../../editor/drafts/edit-drafts";
import type { ChainEntryProps } from "../../next-step";

// Cards and page values are immutable, so no event invalidates these queries.

export function useChanges(iterationId: string): UseQueryResult<Change[]> {
  return useQuery({ queryKey: ["changes", iterationId], queryFn: () => api.listChanges({ iterationId }) });
}

/** The earlier offers stay while those for another `page` load, so that the list does not flicker. */
export function useOfferedChanges(iterationId: string, page: string): UseQueryResult<OfferedChange[]> {
  return useQuery({
    queryKey: ["offeredChanges", iterationId, page],
    queryFn: () => api.listOfferedChanges({ iterationId, page }),
    placeholderData: keepPreviousData,
  });
}

/**
 * Returns the selector in the card of the element that `selector` matches in its draft, which may have rearranged the
 * page. It is null if the draft added the element, and undefined while it is loading.
 */
export function useCardSelector({ chain, entry }: ChainEntryProps, selector: string): string | null | undefined {
  const { structureId: from } = useEditDraft(getCardTarget(chain, entry));
  const [assetId, path] = [entry.page as string, entry.path as string];
  const { data } = useQuery({
    queryKey: ["cardSelector", assetId, from, path, selector],
    queryFn: () => api.followSelectors({ assetId, body: { from, path, selectors: [selector] } }),
    enabled: from !== assetId,
  });
  return from === assetId ? selector : data?.selectors[0];
}

export function useLastChange(
  iterationId: string,
  path: string | undefined,
  selector: string,
): LastChange | null | undefined {
  return useQuery({
    queryKey: ["lastChange", iterationId, path, selector],
    queryFn: () => api.getLastChange({ iterationId, path, selector }),
  }).data?.change;
}
