import { formatCount } from "../../../src/core/format";
import type { ListValue } from "../../../src/core/values";
import { hashValue } from "../cache/hash";
import { getUpstreamErrors } from "./edge-results";
import type { EdgeResult } from "./scope-frame";
import { createFailedResult, createSkippedResult, PENDING, type StepResult } from "./step";

/** One entry for each branch. An entry is undefined if the branch has no wire or was not awaited. */
export type BranchResults = (EdgeResult | undefined)[];
export type BranchPromises = (Promise<EdgeResult> | undefined)[];

/**
 * Resolves once `quorum` branches have succeeded. Cached results resolve in arbitrary order, so it waits for the
 * branches in `previousList` while their values may be unchanged. An unchanged run then collects the same list.
 */
export function waitForQuorum(
  branches: BranchPromises,
  quorum: number,
  previousList: ListValue | undefined,
): Promise<BranchResults> {
  const results: BranchResults = branches.map(() => undefined);
  const previousIndexes = new Set(previousList?.items.flatMap((item, index) => (item && branches[index] ? index : [])));
  let remainingCount = branches.filter(Boolean).length;
  let successCount = 0;
  let uncachedCount = 0;
  let unchangedCount = 0;
  let prefersPreviousList = previousIndexes.size === quorum && previousList?.items.length === branches.length;
  let hasQuorum = false;

  return new Promise((resolve) => {
    function selectBranches(indexes: Set<number>): void {
      hasQuorum = true;
      resolve(results.map((result, index) => (indexes.has(index) ? result : undefined)));
    }

    function handleResult(result: EdgeResult, index: number): void {
      if (hasQuorum) return;
      results[index] = result;
      remainingCount -= 1;
      const value = result.status === "value" ? result.value : undefined;
      if (result.status === "value") successCount += 1;
      if (result.status === "value" && !result.isCached) uncachedCount += 1;
      const previousValue = previousList?.items[index];
      if (previousValue && value && hashValue(previousValue) === hashValue(value)) unchangedCount += 1;
      else if (previousValue || uncachedCount >= quorum) prefersPreviousList = false;

      if (prefersPreviousList && unchangedCount === quorum) selectBranches(previousIndexes);
      else if (!prefersPreviousList && successCount >= quorum) selectBranches(findSuccessIndexes(results, quorum));
      else if (remainingCount === 0) resolve(results);
    }

    if (remainingCount === 0) resolve(results);
    branches.forEach((branch, index) => void branch?.then((result) => handleResult(result, index)));
  });
}

function findSuccessIndexes(results: BranchResults, maxCount: number): Set<number> {
  return new Set(results.flatMap((result, index) => (result?.status === "value" ? [index] : [])).slice(0, maxCount));
}

/** `depth` is the number of branches that contain the gathering step itself. */
export function toList(results: BranchResults, depth: number): ListValue {
  const items = results.map((result) => (result?.status === "value" ? result.value : null));
  const labels = results.map((result, index) => (items[index] && result?.branches[depth]?.label) ?? null);
  return labels.some(Boolean) ? { type: "list", items, labels } : { type: "list", items };
}

/** Returns the gathering step's result if fewer than `quorum` branches have succeeded. */
export function checkQuorum(results: BranchResults, quorum = 1): StepResult | undefined {
  const edgeResults = results.filter((result) => result !== undefined);
  if (edgeResults.some(({ status }) => status === "pending")) return PENDING;
  const emptyResults = edgeResults.filter((result) => "reason" in result);
  const successCount = edgeResults.length - emptyResults.length;
  if (successCount >= quorum || edgeResults.length === 0) return undefined;

  const [cause] = getUpstreamErrors(emptyResults);
  const emptyResult = emptyResults.find(({ status }) => status === "missing") ?? emptyResults[0];
  if (successCount === 0 && !cause && emptyResult?.status === "gap") return createSkippedResult(emptyResult.reason);
  const summary =
    successCount === 0
      ? "Every branch failed."
      : `${formatCount(quorum, "branch", "branches")} must succeed, and only ${successCount} of ${edgeResults.length} did.`;
  const reason = cause
    ? `${cause.title}: ${cause.error.message}`
    : (emptyResult?.reason ?? "Lower that number, or add branches.");
  return createFailedResult({ code: cause?.error.code ?? "invalid", message: `${summary} ${reason}` });
}
