import type { Value } from "../../../src/core/values";
import type { Candidates, StepDetails } from "../../../src/core/workflow/run";
import { hashJson } from "../cache/hash";

const contentIds = new WeakMap<Value, string>();

/** Identifies `value` by its content alone. File names and list labels do not count. */
export function getContentId(value: Value | null | undefined): string | null {
  if (!value) return null;
  if ("asset" in value) return value.asset;
  const id = contentIds.get(value) ?? hashJson(value.type === "list" ? value.items.map(getContentId) : value);
  contentIds.set(value, id);
  return id;
}

/**
 * Returns, for each index of `source`, the index of the same content in `target`, or undefined if it is absent.
 * Duplicates are paired in order, and any surplus maps to the last one.
 */
export function mapIndexes(source: Candidates, target: Candidates): (number | undefined)[] {
  const indexesById = new Map<string | null, number[]>();
  for (const [index, value] of target.entries()) {
    const id = getContentId(value);
    if (id) indexesById.set(id, [...(indexesById.get(id) ?? []), index]);
  }
  return source.map((value) => {
    const indexes = indexesById.get(getContentId(value)) ?? [];
    return indexes.length > 1 ? indexes.shift() : indexes[0];
  });
}

export function findCandidateIndex(candidate: Value | null | undefined, candidates: Candidates): number | undefined {
  return mapIndexes([candidate ?? null], candidates)[0];
}

/** Counts the values of `source` whose content is not in `target`. */
export function countMissing(source: Candidates, target: Candidates): number {
  return mapIndexes(source, target).filter((targetIndex, index) => targetIndex === undefined && source[index]).length;
}

/** Returns the candidates that the indexes in a step's output refer to. */
export function getJudgedCandidates(details: StepDetails | undefined): Candidates | undefined {
  return details?.candidates ?? details?.choice?.candidates;
}

export function hasSameOrder(a: Candidates, b: Candidates): boolean {
  return a.length === b.length && a.every((value, index) => getContentId(value) === getContentId(b[index]));
}

/** Hashes the content of `candidates`, ignoring their order and gaps. */
export function hashCandidateSet(candidates: Candidates): string {
  return hashJson(candidates.flatMap((value) => getContentId(value) ?? []).sort());
}
