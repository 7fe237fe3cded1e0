import type { NodeProps } from "@xyflow/react";
import { CircleHelp } from "lucide-react";
import { memo, type ReactNode, useMemo } from "react";
import { getBodySize } from "../../../core/workflow/body-size";
import type { NodeView } from "../../../core/workflow/node-definition";
import { isBlockingProblem } from "../../../core/workflow/problem";
import { editItem, useGraphNode, useProblems } from "../../../editor/document/document";
import { withField } from "../../../editor/document/structural-sharing";
import { getPortsHeight } from "../../../editor/layout/node-bounds";
import { useNodeState } from "../../../editor/results/node-state";
import { useView } from "../../../editor/session/view";
import { ErrorBoundary } from "../../../ui/ErrorBoundary";
import { NodeFrame } from "../../../ui/NodeFrame";
import { NODE_ICONS } from "../../../ui/node-icons";
import { EmptyState } from "../../../ui/status";
import { NodeBody } from "../../results/node-views/NodeBody";
import { NodeStatus } from "../../results/node-views/NodeStatus";
import styles from "../Canvas.module.css";
import { useIsLowDetail, useShowsIcons } from "../viewport/viewport-math";
import { Ports } from "./Ports";
import { RenameInput, useIsEditing } from "./RenameInput";

/** At low detail only images are visible, so the bodies of these views are not mounted. */
const TEXT_VIEWS: NodeView[] = ["text", "count", "files", "blocks"];

function renameNode(id: string, title: string): void {
  editItem("nodes", id, (node) => withField(node, "title", title || undefined));
}

const NodeContent = memo(function NodeContent({ id, selected }: { id: string; selected: boolean }): ReactNode {
  const node = useGraphNode(id);
  const state = useNodeState(id);
  const problems = useProblems(id);
  const isRenaming = useIsEditing("node", id);
  const isLowDetail = useIsLowDetail();
  const showsIcon = useShowsIcons();
  // Memoize the elements so that a change of `selected` does not re-render the body or the status.
  const [body, status] = useMemo(() => [<NodeBody key="body" id={id} />, <NodeStatus key="status" id={id} />], [id]);
  if (!node) return null;
  const Icon = node.definition ? NODE_ICONS[node.definition.icon] : CircleHelp;
  return (
    <>
      <NodeFrame
        title={isRenaming ? <RenameInput title={node.title} onRename={(title) => renameNode(id, title)} /> : node.title}
        onRename={() => useView.setState({ editedElement: { part: "node", id } })}
        icon={showsIcon ? Icon : undefined}
        status={status}
        state={problems.some(isBlockingProblem) && state !== "running" ? "problem" : state}
        selected={selected}
        isLowDetail={isLowDetail}
        minHeight={getPortsHeight(node)}
      >
        {node.definition ? (
          isLowDetail && TEXT_VIEWS.includes(node.definition.view) ? (
            <div style={getBodySize(node)} />
          ) : (
            body
          )
        ) : (
          <div className={styles.unknownNode}>
            <EmptyState icon={Icon}>{problems[0]?.message}</EmptyState>
          </div>
        )}
      </NodeFrame>
      <Ports node={node} />
    </>
  );
});

/**
 * React Flow renders this on every drag move. It passes only `id` and `selected`, so `NodeContent` does not re-render.
 */
export function WorkflowNodeView({ id, selected }: NodeProps): ReactNode {
  return (
    <ErrorBoundary name="This node">
      <NodeContent id={id} selected={selected} />
    </ErrorBoundary>
  );
}
