import { AppError } from "../errors";
import { LIMITS } from "../limits";
import { type Edge, getEdgeId, type Workflow } from "./document";
import { toWaves } from "./plan";
import type { Problem } from "./problem";

const RESERVED_IDS = ["input", "context"];

export interface Structure {
  /** The edges whose source and target both exist. */
  edges: Edge[];
  waves: string[][];
  problems: Problem[];
}

/** Checks the rules that do not depend on node types: unique ids, no dangling edges and no cycles. */
export function checkStructure(workflow: Pick<Workflow, "nodes" | "edges">): Structure {
  const problems: Problem[] = [];
  const addProblem = (message: string, location: Partial<Problem> = {}): void => {
    problems.push({ level: "structure", message, ...location });
  };
  if (workflow.nodes.length > LIMITS.nodes) {
    addProblem(`A workflow may have at most 2,000 nodes; this one has ${workflow.nodes.length}. Split it.`);
  }

  const ids = new Set<string>();
  for (const { id } of workflow.nodes) {
    if (ids.has(id)) addProblem(`Two nodes have the id “${id}”. Node ids must be unique.`, { nodeId: id });
    if (RESERVED_IDS.includes(id))
      addProblem(`The node id “${id}” is reserved for the template variable {{${id}}}. Choose another id.`, {
        nodeId: id,
      });
    ids.add(id);
  }

  const edges = workflow.edges.filter((edge) => {
    const missingId = [edge.source, edge.target].find((id) => !ids.has(id));
    if (missingId === undefined) return true;
    addProblem(`The wire from “${edge.source}” to “${edge.target}” is invalid: there is no node “${missingId}”.`, {
      edgeId: getEdgeId(edge),
    });
    return false;
  });

  const waves = toWaves([...ids], edges);
  const cycleNodeIds = findCycleNodeIds([...ids], edges, waves);
  if (cycleNodeIds.length > 0) {
    const names = cycleNodeIds.map((id) => `“${id}”`).join(", ");
    addProblem(`The wires through ${names} form a cycle. To repeat steps, put them between Loop and Until.`, {
      nodeId: cycleNodeIds[0],
    });
  }
  return { edges, waves, problems };
}

export function assertValidStructure(workflow: Pick<Workflow, "nodes" | "edges">): void {
  const { problems } = checkStructure(workflow);
  const messages = problems.slice(0, 10).map(({ message }) => message);
  if (problems.length > 0) throw new AppError("problems", messages.join(" "), { problems });
}

/** Returns the nodes that a topological sort reaches in neither direction. */
function findCycleNodeIds(ids: string[], edges: Edge[], waves: string[][]): string[] {
  const sortedIds = new Set(waves.flat());
  if (sortedIds.size === ids.length) return [];
  const reversedEdges = edges.map(({ source, target }) => ({ source: target, target: source }));
  for (const id of toWaves(ids, reversedEdges).flat()) sortedIds.add(id);
  return ids.filter((id) => !sortedIds.has(id));
}
