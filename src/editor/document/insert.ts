import { getBrandBlocks } from "../../core/brand/context-block";
import { addBrandFonts } from "../../core/brand/kit";
import { hasFontName } from "../../core/font-names";
import {
  getAllFonts,
  type Point,
  type Wire,
  type Workflow,
  type WorkflowFile,
  workflowSchema,
} from "../../core/workflow/document";
import { analyzeWires } from "../../core/workflow/graph";
import { withInputs } from "../../core/workflow/inputs";
import { nodeRegistry } from "../../nodes";
import { showToast } from "../../ui/toast";
import { getBrandKit } from "../brand/brand-kits";
import { getNodeSize } from "../layout/node-bounds";
import { findFreePosition, getOccupiedRects, positionNewNodes } from "../layout/position-nodes";
import { getBounds, getCenter, getOffset, ORIGIN, type Rect, translateShape } from "../layout/rects";
import { NODE_GAP } from "../layout/rows";
import { canvasApi } from "../session/canvas-api";
import { type PendingConnection, revealNodes, setSelection } from "../session/view";
import { connectNodes, insertNodeIntoEdge } from "./connect";
import { commitEdit, useDocument } from "./document";
import { createNodeId, createRandomId, isNodeIdReserved, renameNodes } from "./ids";
import { createEdge } from "./wires";

/** Without `position`, `belowPosition` or `neighborId`, the nodes are inserted at a free position in the viewport. */
export interface Placement {
  /** The exact top left corner of the inserted content. */
  position?: Point;
  /** Uses the first free position at or below this point. */
  belowPosition?: Point;
  /** Uses a free position beside the node with this id. */
  neighborId?: string;
  /** Connects this port to the first inserted node, or to the last one if the port is an input. */
  connection?: PendingConnection;
  /** Routes this wire through the inserted nodes. */
  targetWire?: Wire;
  /** Lets nodes that were removed from this workflow have their previous ids, which restores their results. */
  reusesRemovedIds?: boolean;
}

/** Gives new ids to all groups and notes of `subgraph`, and to its nodes whose ids are unavailable in `workflow`. */
function assignUniqueIds(subgraph: Workflow, workflow: Workflow, reusesRemovedIds = false): Workflow {
  const existingIds = new Set(workflow.nodes.map(({ id }) => id));
  const collidingIds = subgraph.nodes
    .map(({ id }) => id)
    .filter((id) => existingIds.has(id) || (!reusesRemovedIds && isNodeIdReserved(id)));
  const { groups, notes, ...otherFields } = renameNodes(subgraph, collidingIds, [...existingIds]);
  const withRandomId = <Item>(item: Item): Item => ({ ...item, id: createRandomId() });
  return { ...otherFields, groups: groups.map(withRandomId), notes: notes.map(withRandomId) };
}

/** Returns the minimum `x` and `y` of the positions of `nodes` and `notes`. */
export function getTopLeft({ nodes, notes }: Pick<Workflow, "nodes" | "notes">): Point {
  return getBounds([...nodes, ...notes].map(({ position = ORIGIN }) => ({ ...position, width: 0, height: 0 })));
}

function getPreferredOffset(
  subgraph: Workflow,
  subgraphRects: Rect[],
  { neighborId, belowPosition }: Placement,
): Point {
  if (belowPosition) return getOffset(getTopLeft(subgraph), belowPosition);
  const { workflow, graph } = useDocument.getState();
  const neighbor = graph.nodes.get(neighborId ?? "");
  const position = workflow.nodes.find(({ id }) => id === neighborId)?.position;
  if (neighbor && position)
    return getOffset(
      getTopLeft(subgraph),
      translateShape(position, { x: getNodeSize(neighbor).width + NODE_GAP, y: 0 }),
    );
  return getOffset(getCenter(getBounds(subgraphRects)), getCenter(canvasApi.getVisibleRect()));
}

function positionSubgraph(subgraph: Workflow, placement: Placement): Workflow {
  const { position, connection, targetWire } = placement;
  // These nodes are positioned by their wires, once they are connected.
  if (!position && (connection || targetWire)) return subgraph;
  const layout = positionNewNodes(subgraph);
  const { workflow, graph } = useDocument.getState();
  const rects = getOccupiedRects(layout, analyzeWires(layout, nodeRegistry));
  const offset = position
    ? getOffset(getTopLeft(layout), position)
    : findFreePosition(rects, getPreferredOffset(layout, rects, placement), getOccupiedRects(workflow, graph));
  const moveItem = <Item extends { position?: Point }>(item: Item): Item => ({
    ...item,
    position: translateShape(item.position ?? ORIGIN, offset),
  });
  return { ...layout, nodes: layout.nodes.map(moveItem), notes: layout.notes.map(moveItem) };
}

/** If `workflow` and `subgraph` have a context block with the same key, the block of `workflow` is used. */
function appendSubgraph(workflow: Workflow, subgraph: Workflow): Workflow {
  const { blocks } = useDocument.getState().graph;
  // A file's brand kit must not replace the workflow's own, so the new nodes get its block and its fonts.
  const subgraphBlocks = Object.entries({ ...getBrandBlocks(subgraph.brandKit), ...subgraph.context.blocks });
  for (const [key, { content }] of subgraphBlocks) {
    const existingBlock = Object.hasOwn(blocks, key) ? blocks[key] : undefined;
    if (existingBlock && existingBlock.content !== content)
      showToast(`The new nodes read this workflow’s own context block “${existingBlock.name || key}”.`);
  }
  const newBlocks = Object.fromEntries(subgraphBlocks.filter(([key]) => !Object.hasOwn(blocks, key)));
  const existingFonts = addBrandFonts(workflow.fonts, getBrandKit());
  const newFonts = getAllFonts(subgraph).filter(
    ({ asset, family }) => !existingFonts.some((font) => font.asset === asset && hasFontName(font, family)),
  );
  const { inputs = [] } = workflow;
  // A copy of a node that is in the form already is another branch, and not another field.
  const newInputs = (subgraph.inputs ?? []).filter(({ name }) => inputs.every((input) => input.name !== name));
  return {
    ...withInputs(workflow, [...inputs, ...newInputs]),
    name: workflow.nodes.length === 0 && workflow.name === "Untitled" ? subgraph.name : workflow.name,
    context: { ...workflow.context, blocks: { ...workflow.context.blocks, ...newBlocks } },
    fonts: [...workflow.fonts, ...newFonts],
    nodes: [...workflow.nodes, ...subgraph.nodes],
    edges: [...workflow.edges, ...subgraph.edges],
    groups: [...workflow.groups, ...subgraph.groups],
    notes: [...workflow.notes, ...subgraph.notes],
  };
}

/** Adds the content of `file` to the open workflow as one edit, and selects and reveals it. Returns the new node ids. */
export function insertWorkflow(file: WorkflowFile, placement: Placement = {}, gesture?: string): string[] {
  const { workflow: current } = useDocument.getState();
  const { connection, targetWire, reusesRemovedIds } = placement;
  const subgraph = positionSubgraph(assignUniqueIds(workflowSchema.parse(file), current, reusesRemovedIds), placement);
  const nodeIds = subgraph.nodes.map(({ id }) => id);
  const [firstId = "", lastId = firstId] = [nodeIds[0], nodeIds.at(-1)];
  const workflow = appendSubgraph(current, subgraph);
  const result = targetWire
    ? insertNodeIntoEdge(workflow, targetWire, firstId, lastId)
    : connection
      ? connectNodes(workflow, createEdge(connection, connection.side === "source" ? firstId : lastId))
      : { workflow };
  if (!("workflow" in result)) showToast(result.message);
  if (!("workflow" in result) || !commitEdit(result.workflow, gesture)) return [];
  setSelection({ selectedNodeIds: nodeIds, selectedNoteIds: subgraph.notes.map(({ id }) => id) });
  revealNodes(nodeIds);
  return nodeIds;
}

/** Returns a workflow with one node of `type`, for `insertWorkflow`. */
export function createSingleNodeWorkflow(
  type: string,
  data: Record<string, unknown> = {},
  title?: string,
): WorkflowFile {
  return {
    nodes: [{ id: createNodeId(type, useDocument.getState().workflow), type, data, ...(title && { title }) }],
    edges: [],
  };
}

/** Adds a node that is connected to the port `from`. If they are incompatible, shows why and returns undefined. */
export function appendNode({
  from,
  type,
  data,
}: {
  from: { nodeId: string; port: string };
  type: string;
  data?: Record<string, unknown>;
}): string | undefined {
  return insertWorkflow(createSingleNodeWorkflow(type, data), { connection: { ...from, side: "source" } })[0];
}
