import { type ComponentType, memo, type ReactNode } from "react";
import { getBodySize } from "../../../core/workflow/body-size";
import type { GraphNode } from "../../../core/workflow/graph-node";
import type { NodeView } from "../../../core/workflow/node-definition";
import { useGraphNode } from "../../../editor/document/document";
import { ChainBody } from "../../chains/ChainBody";
import { BlocksBody } from "./BlocksBody";
import styles from "./body.module.css";
import { ChoiceBody } from "./ChoiceBody";
import { CountBody } from "./CountBody";
import { FilesBody } from "./FilesBody";
import { ImageBody } from "./ImageBody";
import { InputBody } from "./InputBody";
import { NodeNotice } from "./NodeNotice";
import { ScoresBody } from "./ScoresBody";
import { TextBody } from "./TextBody";

const BODY_COMPONENTS: Record<Exclude<NodeView, "chain">, ComponentType<{ node: GraphNode }>> = {
  image: ImageBody,
  text: TextBody,
  count: CountBody,
  scores: ScoresBody,
  choice: ChoiceBody,
  files: FilesBody,
  blocks: BlocksBody,
};

/** Renders the content of the node `id`. The body determines the size of the node. */
export const NodeBody = memo(function NodeBody({ id }: { id: string }): ReactNode {
  const node = useGraphNode(id);
  if (!node) return null;
  const view = node.definition?.view ?? "text";
  if (view === "chain") {
    return (
      <div className={styles.chain} data-view={view}>
        <ChainBody id={id} />
        <NodeNotice node={node} showsFailures />
      </div>
    );
  }
  const isInputNode = node.definition?.family === "input";
  const Body = isInputNode ? InputBody : BODY_COMPONENTS[view];
  return (
    <div className={styles.body} data-view={view} style={getBodySize(node)}>
      <Body node={node} />
      <NodeNotice
        node={node}
        showsFailures={isInputNode || view === "count" || view === "files" || view === "blocks"}
      />
    </div>
  );
});
