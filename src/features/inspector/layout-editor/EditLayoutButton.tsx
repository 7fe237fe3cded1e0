import { Pencil } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../../core/format";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useDocument } from "../../../editor/document/document";
import { type DraftTarget, useEditDraft } from "../../../editor/drafts/edit-drafts";
import { useView } from "../../../editor/session/view";
import { Button } from "../../../ui/Button";
import { useLayoutSource } from "./layout-source";

function OpenButton({ nodeId, target }: { nodeId: string; target: DraftTarget }): ReactElement {
  const { editCount } = useEditDraft(target);
  return (
    <Button
      icon={Pencil}
      detail={editCount > 0 ? formatCount(editCount, "unsaved edit") : undefined}
      onClick={() => useView.setState({ layoutEditor: { nodeId } })}
    >
      Edit the layout
    </Button>
  );
}

/** Is shown for a Fill node, and for the Page node that holds its layout. */
export function EditLayoutButton({ node }: { node: GraphNode }): ReactNode {
  const fillNode = useDocument(({ graph }) =>
    [node, ...graph.nodes.values()].find(
      (other) =>
        other.node.type === "fill" &&
        (other === node ||
          other.wires.some(({ source, targetHandle }) => source === node.id && targetHandle === "page")),
    ),
  );
  const source = useLayoutSource(fillNode);
  return fillNode && source && <OpenButton nodeId={fillNode.id} target={source.target} />;
}
