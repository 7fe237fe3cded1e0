import { useInternalNodes, ViewportPortal } from "@xyflow/react";
import clsx from "clsx";
import { type CSSProperties, memo, type PointerEvent, type ReactElement, type ReactNode, useMemo } from "react";
import { formatCount } from "../../../core/format";
import type { Group } from "../../../core/workflow/document";
import { editItem, useDocument, useGraphNode } from "../../../editor/document/document";
import { expandRect, FRAME_PADDING, getBounds, type Rect, TITLE_HEIGHT } from "../../../editor/layout/rects";
import { getScopeRegions } from "../../../editor/layout/regions";
import { useBranchCount } from "../../../editor/results/node-state";
import { selectNodes, useView } from "../../../editor/session/view";
import styles from "../Canvas.module.css";
import type { DragGesture, StartDrag } from "../drag";
import { getNodeRect } from "../flow-nodes";
import { RenameInput, useIsEditing } from "./RenameInput";

const LABEL_HEIGHT = 30;

function toPositionStyle({ x, y, width, height }: Rect): CSSProperties {
  return { left: x, top: y, width, height };
}

/** Returns the bounds of an outline around `nodeIds`. `depth` counts this outline and the levels nested inside it. */
function useOutlineStyle(nodeIds: string[], depth: number): CSSProperties | undefined {
  const rects = useInternalNodes(nodeIds).map(getNodeRect);
  return rects.length > 0
    ? toPositionStyle(expandRect(getBounds(rects), depth * FRAME_PADDING, TITLE_HEIGHT + depth * LABEL_HEIGHT))
    : undefined;
}

function RegionOutline({
  openerId,
  memberIds,
  depth,
}: {
  openerId: string;
  memberIds: string[];
  depth: number;
}): ReactNode {
  const isLoop = useGraphNode(openerId)?.outputs.some((port) => port.opensScope === "rounds");
  const branchCount = useBranchCount(openerId);
  const outlineStyle = useOutlineStyle(memberIds, depth);
  const label = isLoop
    ? "Round after round"
    : branchCount
      ? `${formatCount(branchCount, "branch", "branches")} at once`
      : "Once for each item";
  return (
    <div className={styles.region} style={outlineStyle} data-region={openerId}>
      <span>{label}</span>
    </div>
  );
}

function GroupOutline({
  group: { id, title, nodes },
  depth,
  startDrag,
}: {
  group: Group;
  depth: number;
  startDrag: StartDrag;
}): ReactNode {
  const outlineStyle = useOutlineStyle(nodes, depth);
  const isSelected = useView(
    (view) => view.selectedNodeIds.length >= nodes.length && nodes.every((node) => view.selectedNodeIds.includes(node)),
  );
  const isRenaming = useIsEditing("group", id);

  function handlePointerDown({ button, currentTarget: handle, pointerId, altKey }: PointerEvent<HTMLElement>): void {
    selectNodes(nodes);
    if (button !== 0) return;
    let gesture: DragGesture | undefined;
    handle.setPointerCapture(pointerId);
    handle.onpointermove = (event): void => {
      gesture ??= startDrag(altKey);
      gesture.moveTo(event);
    };
    handle.onlostpointercapture = (): void => {
      handle.onpointermove = null;
      gesture?.commitDrop();
    };
  }

  function renameGroup(newTitle: string): void {
    editItem("groups", id, (group) => ({ ...group, title: newTitle }));
  }

  return (
    <div className={clsx(styles.group, isSelected && styles.selected)} style={outlineStyle}>
      {isRenaming ? (
        <RenameInput title={title} onRename={renameGroup} />
      ) : (
        <button
          type="button"
          className="nopan"
          data-group
          onPointerDown={handlePointerDown}
          onClick={({ detail }) => detail === 0 && selectNodes(nodes)}
          onDoubleClick={() => useView.setState({ editedElement: { part: "group", id } })}
        >
          {title || "Group"}
        </button>
      )}
    </div>
  );
}

/** Draws an outline around the nodes of each group, fan-out and loop. */
export const Outlines = memo(function Outlines({ startDrag }: { startDrag: StartDrag }): ReactElement {
  const graph = useDocument((state) => state.graph);
  const groups = useDocument((state) => state.workflow.groups);
  const regions = useMemo(() => [...getScopeRegions(graph)], [graph]);

  function getNestingDepth(memberIds: string[]): number {
    const innerRegions = regions.filter(
      ([openerId, regionIds]) =>
        memberIds.includes(openerId) && regionIds !== memberIds && regionIds.every((id) => memberIds.includes(id)),
    );
    return 1 + Math.max(0, ...innerRegions.map(([, regionIds]) => getNestingDepth(regionIds)));
  }

  return (
    <ViewportPortal>
      {groups.map((group) => (
        <GroupOutline key={group.id} group={group} depth={getNestingDepth(group.nodes)} startDrag={startDrag} />
      ))}
      {regions.map(([openerId, memberIds]) => (
        <RegionOutline key={openerId} openerId={openerId} memberIds={memberIds} depth={getNestingDepth(memberIds)} />
      ))}
    </ViewportPortal>
  );
});
