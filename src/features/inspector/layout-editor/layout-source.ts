import type { AssetRef } from "../../../core/values";
import type { GraphNode } from "../../../core/workflow/graph-node";
import { useDocument } from "../../../editor/document/document";
import type { DraftTarget } from "../../../editor/drafts/edit-drafts";

/** The Page node that holds a layout. */
export interface LayoutSource {
  target: DraftTarget;
  name: string | undefined;
}

/** Returns undefined unless `node` is a Fill node whose layout comes straight from a Page node. */
export function useLayoutSource(node: GraphNode | undefined): LayoutSource | undefined {
  const workflowId = useDocument(({ id }) => id);
  const sourceId = node?.wires.find(({ targetHandle }) => targetHandle === "page")?.source;
  const source = useDocument(({ graph }) => graph.nodes.get(sourceId ?? ""));
  const layout = source?.params.asset as AssetRef | undefined;
  if (node?.node.type !== "fill" || source?.node.type !== "input-page" || !layout) return undefined;
  return {
    target: { workflowId, nodeId: source.id, sourceId: layout.asset, basePage: layout.asset },
    name: layout.name,
  };
}
