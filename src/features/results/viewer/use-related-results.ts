import { getAssetUrl, getThumbnailUrl } from "../../../client/assets";
import { formatRelativeTime } from "../../../core/format";
import { flattenValue } from "../../../core/values";
import type { Result, Step } from "../../../core/workflow/run";
import { useDocument } from "../../../editor/document/document";
import { useHistory } from "../../../editor/results/result-queries";
import { getNodeResults, useInputs, useIsOutOfDate, usePinned, useResults } from "../../../editor/results/result-store";
import type { ViewerItem } from "../../../editor/session/view";
import type { ComparisonSide } from "../../../ui/Comparison";
import { isVisualValue, type VisualValue } from "../cells";
import { getViewerItems } from "../dialogs";
import { getViewerTitle } from "../download-files";

/**
 * Returns the step or result that produced the item. Flow nodes such as Router and Pick only forward a value, so for
 * those it returns the first step that outputs the same asset.
 */
export function useProducingStep({ nodeId, value, source }: ViewerItem): Result | Step | undefined {
  const nodes = useDocument((state) => state.graph.nodes);
  const outputsAsset = ({ outputs }: Step): boolean =>
    Object.values(outputs)
      .flatMap(flattenValue)
      .some((output) => "asset" in output && output.asset === value.asset);
  return useResults((state) => {
    if (nodes.get(nodeId)?.definition?.family !== "flow") return source;
    return [...nodes.keys()].flatMap((id) => getNodeResults(state, id).steps).find(outputsAsset) ?? source;
  });
}

const MAX_COMPARISON_CANDIDATES = 60;

export function toComparisonSide(value: VisualValue, label: string): ComparisonSide {
  return { label, src: value.type === "page" ? getThumbnailUrl(value.asset, 1024) : getAssetUrl(value.asset) };
}

/**
 * Returns what `currentItem` can be compared with: its input images, the other `items`, and its node's other results.
 */
export function useComparisonCandidates(currentItem: ViewerItem, items: readonly ViewerItem[]): ComparisonSide[] {
  const { nodeId, source, value } = currentItem;
  const inputs = useInputs(nodeId, "image", source?.path ?? []).filter(isVisualValue);
  const history = useHistory(nodeId).entries ?? [];
  const isOutOfDate = useIsOutOfDate(nodeId);
  const isPinned = usePinned(nodeId);
  const sides = [
    // The node's current inputs are known to be the step's inputs only if the node is up to date and not pinned.
    ...(source && "status" in source && !isOutOfDate && !isPinned
      ? inputs.map((input) => toComparisonSide(input, "Input image"))
      : []),
    ...items.map((item) => toComparisonSide(item.value, getViewerTitle(item))),
    ...history.flatMap((result) =>
      getViewerItems(result).map((item) =>
        toComparisonSide(item.value, `${getViewerTitle(item)}, ${formatRelativeTime(result.createdAt)}`),
      ),
    ),
  ];
  const seenSources = new Set([toComparisonSide(value, "").src]);
  return sides.filter(({ src }) => !seenSources.has(src) && seenSources.add(src)).slice(0, MAX_COMPARISON_CANDIDATES);
}
