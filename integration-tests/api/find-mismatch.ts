import { z } from "zod";

/** Returns the path of the first difference between two JSON values. */
function findDifference(actual, expected, path) {
  if (actual === expected) return undefined;
  if (!(actual instanceof Object && expected instanceof Object)) return path;
  for (const key of Object.keys({ ...actual, ...expected })) {
    const difference = findDifference(actual[key], expected[key], `${path}.${key}`);
    if (difference) return difference;
  }
  return undefined;
}

/** Parsing removes undeclared keys and adds defaults, so a body that matches `schema` exactly is unchanged by it. */
export function findMismatch(schema, body) {
  const json = JSON.parse(JSON.stringify(body));
  const { data, error } = schema.safeParse(json);
  if (error) return z.prettifyError(error);
  const path = findDifference(json, data, "body");
  return path && `${path} is not declared in the schema, or is missing from the response.`;
}
