import type { Edge } from "../../core/workflow/document";
import type { Graph } from "../../core/workflow/graph";
import { getReachableNodeIds } from "../../core/workflow/plan";
import type { InputPort, OutputPort } from "../../core/workflow/ports";

/**
 * Indexed branches open no scope but also run in parallel. Their region ends at the first Collect with indexed inputs.
 */
function getIndexedRegions({ nodes, wires }: Pick<Graph, "nodes" | "wires">): [string, string[]][] {
  const isIndexedPort = (ports: (InputPort | OutputPort)[] = [], id: string): boolean =>
    ports.some((port) => port.id === id && port.mode === "indexed");
  const openingWires = wires.filter(({ source, sourceHandle }) =>
    isIndexedPort(nodes.get(source)?.outputs, sourceHandle),
  );
  const closingWires = wires.filter(({ target, targetHandle }) =>
    isIndexedPort(nodes.get(target)?.inputs, targetHandle),
  );
  return [...new Set(openingWires.map(({ source }) => source))].flatMap((opener): [string, string[]][] => {
    const downstreamIds = getReachableNodeIds([opener], wires, "downstream");
    const closerId = closingWires.find(({ source }) => downstreamIds.has(source))?.target;
    return closerId ? [[opener, getNodesBetween([opener], [closerId], wires)]] : [];
  });
}

/** Maps the id of each node that opens a fan-out or loop to its member ids, including the opening and closing nodes. */
export function getScopeRegions(graph: Pick<Graph, "nodes" | "wires">): Map<string, string[]> {
  const regions = new Map(getIndexedRegions(graph));
  for (const { id, scope, closedScope } of graph.nodes.values()) {
    for (const { opener } of closedScope ? [...scope, closedScope] : scope) {
      const memberIds = regions.get(opener) ?? [opener];
      memberIds.push(id);
      regions.set(opener, memberIds);
    }
  }
  return regions;
}

/** Returns the id of every node on a path from `startIds` to `endIds`, including both endpoints. */
export function getNodesBetween(startIds: string[], endIds: string[], edges: readonly Edge[]): string[] {
  const upstreamIds = getReachableNodeIds(endIds, edges, "upstream");
  return [...getReachableNodeIds(startIds, edges, "downstream")].filter((id) => upstreamIds.has(id));
}
