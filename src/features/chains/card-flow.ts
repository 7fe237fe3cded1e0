import type { Edge, Node, NodeTypes } from "@xyflow/react";
import { useEffect } from "react";
import type { Chain } from "../../core/iteration/chain";
import { useStartingJobs } from "../../editor/chains/card-actions";
import { getChainView, useChainViews } from "../../editor/chains/chain-view";
import { getVisibleChain, useChains } from "../../editor/chains/chains";
import { watchNewIterations } from "../../editor/chains/new-iterations";
import { useDocument } from "../../editor/document/document";
import { shareStructure } from "../../editor/document/structural-sharing";
import { getNodeRects, NOTE_SIZE } from "../../editor/layout/node-bounds";
import { expandRect, getClearance, ORIGIN, type Rect, TITLE_HEIGHT, translateShape } from "../../editor/layout/rects";
import { defineSessionStore } from "../../editor/session/active-session";
import { revealNodes, useView } from "../../editor/session/view";
import { CardNode } from "./cards/CardNode";
import { CARD_SIZE, CARD_STRIDE, type CardNodeData, getCardFlowId, getCardNodes, getRowRect } from "./layout";

export const cardNodeTypes: NodeTypes = { card: CardNode };

type ChainsState = ReturnType<typeof useChains.getState>;

interface CardFlow {
  nodes: Node[];
  edges: Edge[];
}

const EMPTY_FLOW: CardFlow = { nodes: [], edges: [] };
const NON_INTERACTIVE_PROPS = { selectable: false, draggable: false, focusable: false, deletable: false } as const;

/** The vertical margin of a displaced row, in pixels. It includes the card titles. */
const DISPLACED_ROW_MARGIN = 80;

const useCardFlowStore = defineSessionStore<CardFlow>(() => EMPTY_FLOW);

function getUnfoldedChain(nodeId: string): Chain | undefined {
  return getChainView(nodeId).folded ? undefined : getVisibleChain(nodeId);
}

function toFlowNode(nodeData: CardNodeData, parentId: string, x: number, y: number): Node {
  return {
    id: getCardFlowId(nodeData),
    type: "card",
    parentId,
    position: { x, y },
    data: nodeData,
    ...CARD_SIZE,
    ...NON_INTERACTIVE_PROPS,
  };
}

/** Returns the bounds of all notes and of all nodes except `nodeId`. */
function getObstacleRects(nodeId: string): Rect[] {
  const { workflow, graph } = useDocument.getState();
  return [
    ...workflow.nodes.flatMap(({ id, position = ORIGIN }) => {
      const graphNode = id !== nodeId && graph.nodes.get(id);
      return graphNode ? translateShape(getNodeRects(graphNode)[0], position) : [];
    }),
    ...workflow.notes.map(({ position, size }) => ({ ...position, ...(size ?? NOTE_SIZE) })),
  ];
}

/** Card positions are derived, not stored. Each row's `y` increases until it overlaps no node, note or earlier row. */
function buildCardFlow(): CardFlow {
  const flow: CardFlow = { nodes: [], edges: [] };
  const previousRowRects: Rect[] = [];
  const { workflow, graph } = useDocument.getState();
  for (const { id, position } of workflow.nodes) {
    const chain = graph.nodes.get(id)?.definition?.view === "chain" && getUnfoldedChain(id);
    if (!chain) continue;
    const cardNodes = getCardNodes(chain, useStartingJobs.getState()[chain.id]);
    const rowRect = getRowRect(chain, cardNodes.length);
    const absoluteRect = translateShape(rowRect, position ?? ORIGIN);
    const obstacleRects = [...getObstacleRects(id), ...previousRowRects];
    const offsetY =
      getClearance([absoluteRect], obstacleRects, "y") &&
      getClearance([expandRect(absoluteRect, 0, DISPLACED_ROW_MARGIN)], obstacleRects, "y");
    previousRowRects.push(expandRect(translateShape(absoluteRect, { x: 0, y: offsetY }), 0, TITLE_HEIGHT));
    flow.nodes.push(
      ...cardNodes.map((nodeData, index) =>
        toFlowNode(nodeData, id, rowRect.x + index * CARD_STRIDE, rowRect.y + offsetY),
      ),
    );
    flow.edges.push({
      id: `card:${chain.id}`,
      source: id,
      sourceHandle: "chain",
      target: getCardFlowId(cardNodes[0] as CardNodeData),
      style: { stroke: "var(--border-strong)", strokeWidth: 1.5 },
      interactionWidth: 0,
      reconnectable: false,
      ...NON_INTERACTIVE_PROPS,
    });
  }
  return flow;
}

/** Rebuilds the flow. Unchanged nodes keep their identity, and the store is not updated if nothing changed. */
function updateCardFlow(): void {
  const previousFlow = useCardFlowStore.getState();
  const previousNodesById = new Map(previousFlow.nodes.map((node) => [node.id, node]));
  const nextFlow = buildCardFlow();
  const nodes = nextFlow.nodes.map((node) => shareStructure(previousNodesById.get(node.id), node));
  const areNodesUnchanged =
    nodes.length === previousFlow.nodes.length && nodes.every((node, index) => node === previousFlow.nodes[index]);
  const edges = shareStructure(previousFlow.edges, nextFlow.edges);
  if (!areNodesUnchanged || edges !== previousFlow.edges) useCardFlowStore.setState({ nodes, edges }, true);
  revealNewChain(edges.filter(({ source }) => !previousFlow.edges.some((edge) => edge.source === source)));
  revealDisplacedRow(nodes, previousNodesById);
}

/** Reveals a new card of the selected chain if adding that card moved the row vertically. */
function revealDisplacedRow(nodes: Node[], previousNodesById: Map<string, Node>): void {
  const chainId = useView.getState().selectedCard?.chainId;
  const rowNodes = nodes.filter(({ data }) => data.chainId === chainId);
  const addedNode = rowNodes.find(({ id }) => !previousNodesById.has(id));
  const previousFirstNode = rowNodes[0] && previousNodesById.get(rowNodes[0].id);
  if (addedNode && previousFirstNode && previousFirstNode.position.y !== addedNode.position.y)
    revealNodes([addedNode.id]);
}

/** Reveals a new chain whose Iterate node is selected, for example after a page is dropped or a goal is typed. */
function revealNewChain(addedEdges: Edge[]): void {
  const edge = addedEdges.find(({ source }) => useView.getState().selectedNodeIds.includes(source));
  if (edge) revealNodes([edge.source, edge.target]);
}

/** Reveals the first chain of a new workflow, which is created after the canvas has set its initial viewport. */
function revealFirstChain({ chains }: ChainsState, previousState: ChainsState): void {
  const [edge] = useCardFlowStore.getState().edges;
  const isFirstChain =
    previousState.isLoaded && Object.keys(previousState.chains).length === 0 && Object.keys(chains).length > 0;
  if (edge && isFirstChain && useView.getState().selectedNodeIds.length === 0) revealNodes([edge.source, edge.target]);
}

function subscribeToStores(): () => void {
  const unsubscribers = [useChains, useChainViews, useStartingJobs, useDocument].map((store) =>
    store.subscribe(updateCardFlow),
  );
  unsubscribers.push(useChains.subscribe(revealFirstChain), watchNewIterations());
  updateCardFlow();
  return () => {
    for (const unsubscribe of unsubscribers) unsubscribe();
  };
}

/**
 * Returns the React Flow nodes and edges of all cards, which are not part of the document. A card is a fixed-size
 * child of its Iterate node and handles its own selection. Each row is connected to the source handle `chain`.
 */
export function useCardFlow(): CardFlow {
  useEffect(subscribeToStores, []);
  return useCardFlowStore();
}

/** Returns the bounds of the cards of `nodeId`, relative to that node, for automatic layout. */
export function getChainBounds(nodeId: string): Rect | undefined {
  const chain = getUnfoldedChain(nodeId);
  if (!chain) return undefined;
  const rowRect = getRowRect(chain, getCardNodes(chain).length);
  return {
    ...rowRect,
    y: useCardFlowStore.getState().nodes.find(({ parentId }) => parentId === nodeId)?.position.y ?? rowRect.y,
  };
}

/** Returns the ids of the last three cards of each chain, which the initial viewport must include. */
export function getChainFocusIds(): string[] {
  const { nodes } = useCardFlowStore.getState();
  return nodes.filter((node, index) => nodes[index + 3]?.parentId !== node.parentId).map(({ id }) => id);
}
