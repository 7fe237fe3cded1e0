import { distance } from "fastest-levenshtein";

/** Returns the name with the smallest edit distance to `input`, if that distance is small enough for a typo. */
export function findClosestName(input: string, names: readonly string[]): string | undefined {
  const maxDistance = input.length > 4 ? 2 : 1;
  const getDistance = (name: string): number => distance(normalizeKey(input), normalizeKey(name));
  return names.filter((name) => getDistance(name) <= maxDistance).sort((a, b) => getDistance(a) - getDistance(b))[0];
}

export function formatSuggestion(input: string, names: readonly string[]): string {
  const closestName = findClosestName(input, names);
  return closestName ? ` Did you mean “${closestName}”?` : "";
}

/** Lowercases `name` and removes whitespace, underscores and hyphens, for tolerant comparison. */
export function normalizeKey(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");
}

/**
 * Returns the field `input`, or else the only field whose normalized key matches, as “Job title” matches “job_title”.
 */
export function findField<Field>(fields: Record<string, Field>, input: string): Field | undefined {
  if (Object.hasOwn(fields, input)) return fields[input];
  const matches = Object.entries(fields).filter(([name]) => normalizeKey(name) === normalizeKey(input));
  return matches.length === 1 ? matches[0]?.[1] : undefined;
}
