import type { Result, Step } from "../../core/workflow/run";
import type { ViewerItem } from "../../editor/session/view";
import { useView } from "../../editor/session/view";
import { type Cell, getMainOutput, getValueCells, isVisualValue } from "./cells";

export function closeDialog(dialog: "viewer" | "chooser"): void {
  useView.setState({ [dialog]: null });
}

export function openChooser({ nodeId, path }: Pick<Step, "nodeId" | "path">): void {
  useView.setState({ chooser: { nodeId, path } });
}

export function openViewer(items: ViewerItem[], initialIndex: number): void {
  if (items[initialIndex]) useView.setState({ viewer: { items, initialIndex } });
}

export function openCellInViewer(nodeId: string, cells: readonly Cell[], initialCell: Cell): void {
  const items = cells.flatMap(({ value, label, step }) =>
    isVisualValue(value) ? { value, nodeId, label, source: step } : [],
  );
  openViewer(
    items,
    items.findIndex(({ label }) => label === initialCell.label),
  );
}

export function getViewerItems(result: Result): ViewerItem[] {
  return getValueCells(getMainOutput(result), result.path).flatMap(({ value, label }) =>
    isVisualValue(value) ? { value, nodeId: result.nodeId, label, source: result } : [],
  );
}
