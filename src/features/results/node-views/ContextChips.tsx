import { FileText } from "lucide-react";
import type { ReactElement } from "react";
import { useShallow } from "zustand/react/shallow";
import { getInjectedSections } from "../../../core/workflow/context";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useDocument } from "../../../editor/document/document";
import { showPanel } from "../../../editor/session/view";
import { Badge } from "../../../ui/status";
import styles from "./text.module.css";

/** Lists the context blocks that are injected into the node's prompt, since no wire shows them. */
export function ContextChips({ node }: { node: GraphNode }): ReactElement | null {
  const blockNames = useDocument(
    useShallow(({ graph }) =>
      getInjectedSections(graph.blocks, node.definition?.context).flatMap(({ name, content }) =>
        content.trim() ? name : [],
      ),
    ),
  );
  if (blockNames.length === 0) return null;
  return (
    <button
      type="button"
      className={`${styles.chips} nodrag`}
      title={`Added to the prompt: ${blockNames.join(", ")}`}
      onClick={() => showPanel("context")}
    >
      <Badge icon={FileText}>
        <span>{blockNames[0]}</span>
      </Badge>
      {blockNames.length > 1 && <Badge>+{blockNames.length - 1}</Badge>}
    </button>
  );
}
