import { createStore, type StoreApi } from "zustand";
import { type Blocks, getEdgeId, type StoredWorkflow, type Workflow } from "../../core/workflow/document";
import { analyzeWorkflow, type Graph } from "../../core/workflow/graph";
import type { Problem } from "../../core/workflow/problem";
import { nodeRegistry } from "../../nodes";
import { positionNewNodes } from "../layout/position-nodes";
import type { ViewStore } from "../session/view";
import { shareEntries, shareStructure } from "./structural-sharing";

interface Analysis {
  /** Has no node positions, so a move does not change it. Parts that an edit does not affect keep their identity. */
  graph: Graph;
  problemsByNode: ReadonlyMap<string, Problem[]>;
}

export interface DocumentState extends Analysis {
  id: string;
  /** The last revision that the server acknowledged. */
  revision: number;
  workflow: Workflow;
  inheritedBlocks: Blocks;
}

/** Compares by identity, and ignores positions, notes and groups. */
function hasSameGraph(first: Workflow, second: Workflow): boolean {
  if (first.edges !== second.edges || first.context !== second.context) return false;
  return (
    first.nodes.length === second.nodes.length &&
    first.nodes.every(({ id, type, title, data }, index) => {
      const other = second.nodes[index];
      return other?.id === id && other.type === type && other.title === title && other.data === data;
    })
  );
}

function analyzeDocument(workflow: Workflow, inherited: Blocks, previous?: Analysis): Analysis {
  const nodesWithoutPositions = workflow.nodes.map(({ position: _, ...node }) => node);
  const graph = analyzeWorkflow({ ...workflow, nodes: nodesWithoutPositions, inherited }, nodeRegistry);
  const problemsByNode = new Map<string, Problem[]>();
  for (const problem of graph.problems) {
    if (problem.nodeId) problemsByNode.set(problem.nodeId, [...(problemsByNode.get(problem.nodeId) ?? []), problem]);
  }
  if (!previous) return { graph, problemsByNode };
  const { nodes, ...fields } = graph;
  const { nodes: previousNodes, ...previousFields } = previous.graph;
  return {
    graph: { ...shareStructure(previousFields, fields), nodes: shareEntries(previousNodes, nodes) },
    problemsByNode: shareEntries(previous.problemsByNode, problemsByNode),
  };
}

/** Holds the open workflow and its analysis. */
export class DocumentStore {
  readonly #store: StoreApi<DocumentState>;
  readonly #view: ViewStore;
  readonly #reservedNodeIds = new Set<string>();
  readonly getState: StoreApi<DocumentState>["getState"];
  readonly getInitialState: StoreApi<DocumentState>["getInitialState"];
  readonly subscribe: StoreApi<DocumentState>["subscribe"];

  constructor({ id, revision, inherited, brandKit: _brandKit, ...content }: StoredWorkflow, view: ViewStore) {
    const workflow = positionNewNodes(content);
    this.#view = view;
    this.#store = createStore(() => ({
      id,
      revision,
      workflow,
      inheritedBlocks: inherited,
      ...analyzeDocument(workflow, inherited),
    }));
    this.getState = this.#store.getState;
    this.getInitialState = this.#store.getInitialState;
    this.subscribe = this.#store.subscribe;
    this.reserveNodeIds(this.getState().graph.nodes.keys());
  }

  /** Displays `workflow`. It is neither saved nor recorded in the undo history. */
  setWorkflow(workflow: Workflow, inherited = this.getState().inheritedBlocks): void {
    const previous = this.getState();
    const isGraphUnchanged = inherited === previous.inheritedBlocks && hasSameGraph(previous.workflow, workflow);
    const analysis = isGraphUnchanged ? undefined : analyzeDocument(workflow, inherited, previous);
    if (analysis) this.reserveNodeIds(analysis.graph.nodes.keys());
    this.#pruneSelection(workflow);
    this.#store.setState({ workflow, inheritedBlocks: inherited, ...analysis });
  }

  setRevision(revision: number): void {
    this.#store.setState({ revision });
  }

  /** Results and chains are stored by node id, so a new node must not get the id of a removed one. */
  reserveNodeIds(nodeIds: Iterable<string>): void {
    for (const nodeId of nodeIds) this.#reservedNodeIds.add(nodeId);
  }

  isNodeIdReserved(nodeId: string): boolean {
    return this.#reservedNodeIds.has(nodeId);
  }

  /** Deselects the nodes, notes and wires that the workflow no longer contains. */
  #pruneSelection({ nodes, notes, edges }: Workflow): void {
    function pruneIds(selectedIds: string[], listExistingIds: () => string[]): string[] {
      if (selectedIds.length === 0) return selectedIds;
      const existingIds = new Set(listExistingIds());
      const remainingIds = selectedIds.filter((id) => existingIds.has(id));
      return shareStructure(selectedIds, remainingIds);
    }
    this.#view.setState(({ selectedNodeIds, selectedNoteIds, selectedWireIds }) => ({
      selectedNodeIds: pruneIds(selectedNodeIds, () => nodes.map(({ id }) => id)),
      selectedNoteIds: pruneIds(selectedNoteIds, () => notes.map(({ id }) => id)),
      selectedWireIds: pruneIds(selectedWireIds, () => edges.map(getEdgeId)),
    }));
  }
}
