import { type InfiniteData, type UseInfiniteQueryResult, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { Result, RunSummary, Step } from "../../core/workflow/run";
import { useDocument } from "../document/document";
import { queries } from "../queries/queries";

export interface PaginatedList<Entry> {
  /** Sorted from newest to oldest. */
  entries: Entry[] | undefined;
  /** Undefined if there are no older entries. */
  loadMore?(): void;
}

function useWorkflowId(): string {
  return useDocument((state) => state.id);
}

function toPaginatedList<Entry extends { id: string }>({
  data,
  hasNextPage,
  fetchNextPage,
}: UseInfiniteQueryResult<InfiniteData<Entry[]>>): PaginatedList<Entry> {
  // An entry that is created between two requests shifts the offsets, so two pages can contain the same entry.
  const entries = data && [...new Map(data.pages.flat().map((entry) => [entry.id, entry])).values()];
  return { entries, loadMore: hasNextPage ? () => void fetchNextPage() : undefined };
}

export function useHistory(nodeId: string): PaginatedList<Result> {
  return toPaginatedList(useInfiniteQuery(queries.nodeHistory(useWorkflowId(), nodeId)));
}

export function useRuns(): PaginatedList<RunSummary> {
  return toPaginatedList(useInfiniteQuery(queries.runs(useWorkflowId())));
}

export function useGallery(): Result[] | undefined {
  return useQuery(queries.gallery(useWorkflowId())).data;
}

/** Returns `source` if it is a result, or else the stored result that the step references. */
export function useResult(source: Result | Step | undefined): Result | undefined {
  const resultId = source && "status" in source ? source.resultId : undefined;
  const { data } = useQuery({
    ...queries.result(useWorkflowId(), source?.nodeId ?? "", resultId ?? ""),
    enabled: Boolean(resultId),
  });
  return source && "params" in source ? source : data;
}
