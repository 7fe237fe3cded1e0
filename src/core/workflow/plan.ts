import { groupBy } from "../group-by";
import type { Edge } from "./document";

/** Groups `ids` into topological levels. Nodes on a cycle, or downstream of one, are omitted. */
export function toWaves(ids: readonly string[], edges: readonly Edge[]): string[][] {
  const inDegrees = new Map(ids.map((id) => [id, 0]));
  for (const { target } of edges) inDegrees.set(target, (inDegrees.get(target) ?? 0) + 1);
  const outgoingEdges = groupEdges(edges, "source");
  const waves: string[][] = [];
  let wave = [...new Set(ids)].filter((id) => inDegrees.get(id) === 0);
  while (wave.length > 0) {
    waves.push(wave);
    const nextWave: string[] = [];
    for (const { target } of wave.flatMap((id) => outgoingEdges.get(id) ?? [])) {
      const inDegree = (inDegrees.get(target) ?? 0) - 1;
      inDegrees.set(target, inDegree);
      if (inDegree === 0) nextWave.push(target);
    }
    wave = nextWave;
  }
  return waves;
}

export function groupEdges<Item extends Edge>(edges: readonly Item[], end: "source" | "target"): Map<string, Item[]> {
  return groupBy(edges, (edge) => edge[end]);
}

/** Returns `ids` and every node that is reachable from them in `direction`. */
export function getReachableNodeIds(
  ids: Iterable<string>,
  edges: readonly Edge[],
  direction: "downstream" | "upstream",
): Set<string> {
  const [fromEnd, toEnd] =
    direction === "downstream" ? (["source", "target"] as const) : (["target", "source"] as const);
  const groups = groupEdges(edges, fromEnd);
  const reachableIds = new Set(ids);
  for (const id of reachableIds) for (const edge of groups.get(id) ?? []) reachableIds.add(edge[toEnd]);
  return reachableIds;
}
