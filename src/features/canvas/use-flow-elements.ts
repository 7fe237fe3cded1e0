import type { Edge, Node } from "@xyflow/react";
import { useMemo, useRef } from "react";
import type { Size } from "../../core/workflow/body-size";
import { getEdgeId } from "../../core/workflow/document";
import type { Graph } from "../../core/workflow/graph";
import { useDocument } from "../../editor/document/document";
import { shareStructure } from "../../editor/document/structural-sharing";
import { NOTE_SIZE } from "../../editor/layout/node-bounds";
import { ORIGIN, translateShape } from "../../editor/layout/rects";
import { defineSessionStore } from "../../editor/session/active-session";
import { useView } from "../../editor/session/view";
import { useCardFlow } from "../chains/card-flow";
import { useDrag } from "./drag";
import { getEdgeStyle } from "./edges/edge-style";
import { getFlowIds, toNoteFlowId } from "./flow-nodes";
import { getFixedSize, getNodeHandles } from "./nodes/node-geometry";

/**
 * Node sizes by React Flow id. If a node is passed without `measured`, React Flow hides its wires and remeasures it.
 */
export const useMeasuredSizes = defineSessionStore<ReadonlyMap<string, Size>>(() => new Map());

const EMPTY_DATA = {};
/** Each raised edge has its own compositor layer, and more layers than this cost more than a repaint. */
const MAX_RAISED_EDGES = 12;

/** Returns the React Flow fields of each node that do not depend on its position or on the selection. */
function describeNodes(graph: Graph, measuredSizes: ReadonlyMap<string, Size>): Map<string, Partial<Node>> {
  return new Map(
    [...graph.nodes].map(([id, node]) => {
      const measured = getFixedSize(node) ?? measuredSizes.get(id);
      return [id, { ariaLabel: node.title, measured, handles: measured && getNodeHandles(node, graph, measured) }];
    }),
  );
}

/** Reuses the previous object for each unchanged element, because React Flow compares elements by reference. */
function useStableElements<Element extends { id: string }>(elements: Element[]): Element[] {
  const previousById = useRef(new Map<string, Element>());
  return useMemo(() => {
    const stableElements = elements.map((element) => shareStructure(previousById.current.get(element.id), element));
    previousById.current = new Map(stableElements.map((element) => [element.id, element]));
    return stableElements;
  }, [elements]);
}

function useFlowNodes(cardNodes: Node[]): Node[] {
  const nodes = useDocument((state) => state.workflow.nodes);
  const notes = useDocument((state) => state.workflow.notes);
  const graph = useDocument((state) => state.graph);
  const selected = useView((view) => view.selectedNodeIds);
  const selectedNotes = useView((view) => view.selectedNoteIds);
  const measuredSizes = useMeasuredSizes();
  const fieldsById = useMemo(() => describeNodes(graph, measuredSizes), [graph, measuredSizes]);
  return useStableElements(
    useMemo(() => {
      const selectedIds = new Set(getFlowIds({ selectedNodeIds: selected, selectedNoteIds: selectedNotes }));
      const documentNodes: Node[] = [
        ...nodes.map(({ id, position = ORIGIN }) => ({
          id,
          type: "workflow",
          position,
          data: EMPTY_DATA,
          ...fieldsById.get(id),
        })),
        ...notes.map(({ id, position, size = NOTE_SIZE }) => ({
          id: toNoteFlowId(id),
          type: "note",
          position,
          data: EMPTY_DATA,
          ariaLabel: "Note",
          ...size,
        })),
      ];
      // `cardNodes` can contain the cards of a deleted node for one more frame.
      const attachedCards = cardNodes.filter(({ parentId = "" }) => graph.nodes.has(parentId));
      return [...documentNodes, ...attachedCards].map((node) => ({
        ...node,
        selected: selectedIds.has(node.id),
        zIndex: selectedIds.has(node.id) ? 1 : 0,
        // React Flow mounts an unmeasured node even out of view, which a pending card needs in order to reveal itself.
        measured: node.data.kind === "pending" ? undefined : (node.measured ?? measuredSizes.get(node.id)),
      }));
    }, [nodes, notes, graph, cardNodes, selected, selectedNotes, measuredSizes, fieldsById]),
  );
}

/** Adds the drag's `offset` to the dragged nodes. It is separate from `useFlowNodes`, which compares every node. */
function useDragOffset(nodes: Node[]): Node[] {
  const { draggedIds, offset } = useDrag();
  return useMemo(
    () =>
      nodes.map((node) =>
        draggedIds.has(node.id) ? { ...node, position: translateShape(node.position, offset) } : node,
      ),
    [nodes, draggedIds, offset],
  );
}

function useFlowEdges(chainEdges: Edge[]): Edge[] {
  const graph = useDocument((state) => state.graph);
  const selectedWires = useView((view) => view.selectedWireIds);
  const targetWire = useDrag((drag) => drag.targetWire);
  return useStableElements(
    useMemo(() => {
      const invalidIds = new Set(graph.problems.map((problem) => problem.edgeId));
      const highlightedIds = new Set([...selectedWires, targetWire && getEdgeId(targetWire)]);
      const getTitle = (nodeId: string): string | undefined => graph.nodes.get(nodeId)?.title;
      const wireEdges = graph.wires.map((wire): Edge => {
        const id = getEdgeId(wire);
        return {
          ...wire,
          id,
          type: "wire",
          data: { ...getEdgeStyle(graph, wire), ...(invalidIds.has(id) && { color: "var(--error)" }) },
          selected: highlightedIds.has(id),
          ariaLabel: `Wire from ${getTitle(wire.source)} to ${getTitle(wire.target)}`,
        };
      });
      return [...wireEdges, ...chainEdges];
    }, [graph, chainEdges, selectedWires, targetWire]),
  );
}

/** Raises the edges of the dragged nodes above the other nodes, so that a pointer move repaints only those edges. */
function useRaisedEdges(edges: Edge[]): Edge[] {
  const draggedIds = useDrag((drag) => drag.draggedIds);
  return useMemo(() => {
    const movingEdges = new Set(edges.filter(({ source, target }) => draggedIds.has(source) || draggedIds.has(target)));
    if (movingEdges.size === 0 || movingEdges.size > MAX_RAISED_EDGES) return edges;
    return edges.map((edge) => (movingEdges.has(edge) ? { ...edge, zIndex: 1, className: "dragging" } : edge));
  }, [edges, draggedIds]);
}

/** Derives React Flow's `nodes` and `edges` props from the document, the selection, the cards and the active drag. */
export function useFlowElements(): { nodes: Node[]; edges: Edge[] } {
  const cards = useCardFlow();
  return { nodes: useDragOffset(useFlowNodes(cards.nodes)), edges: useRaisedEdges(useFlowEdges(cards.edges)) };
}
