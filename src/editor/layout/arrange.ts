import { groupBy } from "../../core/group-by";
import type { Group } from "../../core/workflow/document";
import type { Graph } from "../../core/workflow/graph";
import type { GraphNode } from "../../core/workflow/graph-node";
import { getNodeRects, getNodeSize } from "./node-bounds";
import { expandRect, FRAME_PADDING, getBounds, ORIGIN, translateShape } from "./rects";
import { getNodesBetween, getScopeRegions } from "./regions";
import { arrangeRows, joinBlocks, type LayoutBlock, type LinkedBlock, stackBlocks } from "./rows";
import { wrapBlock } from "./wrap";

/** Arranges `nodeIds` relative to each other, and returns one block per connected component. */
export function arrangeNodes(nodeIds: ReadonlySet<string>, graph: Graph, groups: readonly Group[]): LayoutBlock[] {
  const nodes = [...graph.nodes.values()].filter(({ id }) => nodeIds.has(id));
  // A frame is a group or region. It includes nodes on paths that leave and re-enter it, which avoids backward wires.
  const frames = [...groups.map((group) => group.nodes), ...getScopeRegions(graph).values()]
    .map((memberIds) => getNodesBetween(memberIds, memberIds, graph.wires).filter((id) => nodeIds.has(id)))
    .filter((memberIds) => memberIds.length > 0);
  const blocks = toBlocks(
    nodes,
    frames.sort((a, b) => b.length - a.length),
    graph,
  );
  const components = arrangeRows(blocks);
  const componentsByNodeId = new Map(
    components.flatMap((component) => [...component.positions.keys()].map((id) => [id, component])),
  );
  const blocksByComponent = groupBy(blocks, ({ positions: [entry] }) => entry && componentsByNodeId.get(entry[0]));
  return components.map((component) => wrapBlock(component, blocksByComponent.get(component) ?? []));
}

/** Arranges each of `frames` first and treats it as one block, so that no other node is placed inside its outline. */
function toBlocks(nodes: GraphNode[], frames: string[][], graph: Graph): LinkedBlock[] {
  const unassignedIds = new Set(nodes.map(({ id }) => id));
  const blocks: LayoutBlock[] = [];
  frames.forEach((memberIds, index) => {
    if (!memberIds.every((id) => unassignedIds.has(id))) return;
    const memberIdSet = new Set(memberIds);
    const frameNodes = nodes.filter(({ id }) => memberIdSet.has(id) && unassignedIds.delete(id));
    blocks.push(addFrame(stackBlocks(arrangeRows(toBlocks(frameNodes, frames.slice(index + 1), graph))), frameNodes));
  });
  for (const node of nodes.filter(({ id }) => unassignedIds.has(id))) {
    blocks.push({
      positions: new Map([[node.id, ORIGIN]]),
      occupiedRects: getNodeRects(node),
      width: getNodeSize(node).width,
    });
  }
  return linkBlocks(blocks, nodes, graph);
}

function addFrame(block: LayoutBlock, nodes: GraphNode[]): LayoutBlock {
  const nodeRects = nodes.map((node) => translateShape(getNodeRects(node)[0], block.positions.get(node.id) ?? ORIGIN));
  const innerOutlines = block.occupiedRects.filter((rect) => "outline" in rect);
  const outline = {
    ...expandRect(getBounds([...nodeRects, ...innerOutlines]), FRAME_PADDING, 2 * FRAME_PADDING),
    outline: true,
  };
  const frameBlock = joinBlocks([{ ...block, occupiedRects: [outline, ...block.occupiedRects] }], () => ({
    x: FRAME_PADDING,
    y: 0,
  }));
  return { ...frameBlock, width: frameBlock.width + FRAME_PADDING };
}

/** Links `blocks` and sorts them topologically. If two frames form a cycle, one of the links is dropped. */
function linkBlocks(blocks: LayoutBlock[], nodes: GraphNode[], graph: Graph): LinkedBlock[] {
  const blocksByNodeId = new Map<string, LinkedBlock>();
  for (const block of blocks) {
    const linkedBlock: LinkedBlock = { ...block, sources: [], targets: [] };
    for (const id of block.positions.keys()) blocksByNodeId.set(id, linkedBlock);
  }
  const wires = nodes.flatMap((node) =>
    node.wires.flatMap((wire) => {
      const [from, to] = [blocksByNodeId.get(wire.source), blocksByNodeId.get(node.id)];
      if (!from || !to || from === to) return [];
      const outputIndex = graph.nodes.get(wire.source)?.outputs.findIndex(({ id }) => id === wire.sourceHandle) ?? 0;
      return {
        from,
        to,
        target: node,
        outputIndex,
        inputIndex: node.inputs.findIndex(({ id }) => id === wire.targetHandle),
      };
    }),
  );
  const nodeIndexes = new Map(nodes.map((node, index) => [node, index]));
  wires.sort(
    (a, b) => (nodeIndexes.get(a.target) ?? 0) - (nodeIndexes.get(b.target) ?? 0) || a.inputIndex - b.inputIndex,
  );
  for (const { from, to } of wires) to.sources.push(from);

  const sortedBlocks = new Set<LinkedBlock>();
  const visitedBlocks = new Set<LinkedBlock>();
  function visitBlock(block: LinkedBlock): void {
    if (visitedBlocks.has(block)) return;
    visitedBlocks.add(block);
    block.sources.forEach(visitBlock);
    block.sources = block.sources.filter((source) => sortedBlocks.has(source));
    sortedBlocks.add(block);
  }
  for (const { id } of nodes) visitBlock(blocksByNodeId.get(id) as LinkedBlock);
  for (const { from, to } of wires.sort((a, b) => a.outputIndex - b.outputIndex))
    if (to.sources.includes(from)) from.targets.push(to);
  return [...sortedBlocks];
}
