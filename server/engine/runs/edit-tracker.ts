import { isDeepStrictEqual } from "node:util";
import { getAllFonts, type StoredWorkflow } from "../../../src/core/workflow/document";
import type { Graph } from "../../../src/core/workflow/graph";
import type { GraphNode } from "../../../src/core/workflow/graph-node";
import { getReachableNodeIds } from "../../../src/core/workflow/plan";
import { resolveNode } from "../../../src/core/workflow/resolve";
import type { Path } from "../../../src/core/workflow/run";
import { hashJson } from "../cache/hash";
import type { LoadedWorkflow, WorkflowLoader } from "../workflow-loader";
import { createRunSelection, type RunSelection } from "./run-selection";

/** Hashes the values that determine a workflow's results. Node positions are not among them. */
function hashWorkflowSemantics(workflow: StoredWorkflow, { wires, blocks }: Graph): string {
  return hashJson([workflow.nodes.map(({ id, type, data }) => [id, type, data]), getAllFonts(workflow), wires, blocks]);
}

/** Hashes a node's parameters, its wires and the context blocks that apply to it. */
function hashNodeSettings(node: GraphNode | undefined, { blocks }: Graph): string | undefined {
  if (!node?.definition) return undefined;
  const wires = node.wires.map(({ source, sourceHandle, targetHandle }) => [source, sourceHandle, targetHandle]);
  try {
    const resolvedNode = resolveNode(node, {
      blocks,
      readOutput: () => undefined,
      getPendingText: (nodeId, port) => nodeId + port,
    });
    return hashJson([node.definition.type, node.templates, resolvedNode, wires]);
  } catch {
    // The node refers to a context block that has been deleted.
    return undefined;
  }
}

/** Compares the workflow that a run has loaded with the saved one, and with the designer's decisions since. */
export class EditTracker {
  readonly #decisions: RunSelection[] = [];
  #checkedWorkflow: StoredWorkflow;
  #outdatedNodeIds: ReadonlySet<string> = new Set();

  constructor(
    private readonly loadedWorkflow: LoadedWorkflow,
    private readonly loader: Pick<WorkflowLoader, "getSavedWorkflow" | "analyzeWorkflow">,
  ) {
    this.#checkedWorkflow = loadedWorkflow.workflow;
  }

  /** Whether `savedWorkflow` would produce the same results as the loaded one. */
  matchesWorkflow(savedWorkflow: StoredWorkflow): boolean {
    const { workflow, graph } = this.loadedWorkflow;
    const savedGraph = this.loader.analyzeWorkflow(savedWorkflow);
    return hashWorkflowSemantics(savedWorkflow, savedGraph) === hashWorkflowSemantics(workflow, graph);
  }

  /** Records that the designer has replaced the result of a step that has already ended. */
  addDecision(nodeId: string, path: Path): void {
    const { graph } = this.loadedWorkflow;
    if (graph.nodes.get(nodeId)?.scope.length !== path.length) return;
    this.#decisions.push(createRunSelection({ from: nodeId, path }, graph));
  }

  /** Whether the step is at, or downstream of, an edited node or a replaced result. */
  isOutdated(nodeId: string, path: Path): boolean {
    const { workflow, graph, runInputs } = this.loadedWorkflow;
    const savedWorkflow = this.loader.getSavedWorkflow(workflow.id, runInputs);
    const { revision, inherited } = this.#checkedWorkflow;
    // An edit to the brand kit or to a parent workflow changes the blocks, and not the revision.
    if (savedWorkflow.revision !== revision || !isDeepStrictEqual(savedWorkflow.inherited, inherited)) {
      const savedGraph = this.loader.analyzeWorkflow(savedWorkflow);
      const editedIds = [...graph.nodes.keys()].filter(
        (id) => hashNodeSettings(graph.nodes.get(id), graph) !== hashNodeSettings(savedGraph.nodes.get(id), savedGraph),
      );
      this.#outdatedNodeIds = getReachableNodeIds(editedIds, graph.wires, "downstream");
      this.#checkedWorkflow = savedWorkflow;
    }
    return this.#outdatedNodeIds.has(nodeId) || this.#decisions.some(({ isDownstream }) => isDownstream(nodeId, path));
  }
}
