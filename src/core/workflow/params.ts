import type { z } from "zod";
import { findClosestName } from "../name-matching";
import { findUnknownKeys, suggestKey } from "../parse";
import type { WorkflowNode } from "./document";
import { getFieldHints } from "./fields";
import type { NodeDefinition } from "./node-definition";
import type { Problem } from "./problem";

export interface ParsedParams {
  /** The default replaces each value that is invalid, or unknown until its template variables are resolved. */
  params: Record<string, unknown>;
  /** The raw text of each parameter that contains `{{…}}`. */
  templates: Record<string, string>;
  problems: Problem[];
}

export function describeIssue(definition: NodeDefinition, issue: z.core.$ZodIssue): string {
  const label = getFieldHints(definition.params).find(([name]) => name === issue.path[0])?.[1].label;
  return `${label ?? issue.path.join(".")}: ${issue.message}`;
}

/** Returns the errors for `data[name]` if it is, or contains, a key that the node type does not declare. */
export function findUnknownParams({ data }: WorkflowNode, definition: NodeDefinition, name: string): string[] {
  const { shape } = definition.params;
  const schema = Object.hasOwn(shape, name) && shape[name];
  if (schema) return findUnknownKeys(schema, data[name], [name]);
  return [`${definition.label} has no setting “${name}”. ${suggestKey(name, Object.keys(shape))}`];
}

/** Also rejects null for a parameter with a default. For an optional parameter, null means unset. */
export function findIgnoredParams(node: WorkflowNode, definition: NodeDefinition, name: string): string[] {
  const errors = findUnknownParams(node, definition, name);
  if (errors.length > 0 || node.data[name] !== null) return errors;
  const defaultValue = definition.params.parse({})[name];
  if (defaultValue === undefined) return [];
  return [
    `“${name}” is null. Give it a value, or remove the key to use the default (${JSON.stringify(defaultValue)}).`,
  ];
}

export function parseParams(node: WorkflowNode, definition: NodeDefinition): ParsedParams {
  const hints = new Map(getFieldHints(definition.params));
  const templates: Record<string, string> = {};
  const problems: Problem[] = [];
  const data = { ...node.data };

  for (const [name, value] of Object.entries(data)) {
    const hint = hints.get(name);
    // A misspelled key blocks the run even if it is unchecked: the default would replace its value.
    const isTolerated = node.uncheckedKeys?.includes(name) && (hint || !findClosestName(name, [...hints.keys()]));
    for (const message of findIgnoredParams(node, definition, name))
      problems.push({ level: isTolerated ? "warning" : "setup", nodeId: node.id, message });
    if (value === null) delete data[name];
    else if (hint && typeof value === "string" && hint.templateMode !== "raw" && value.includes("{{"))
      templates[name] = value;
  }

  const result = definition.params.safeParse(data);
  if (result.success) return { params: result.data, templates, problems };
  for (const issue of result.error.issues) {
    const name = String(issue.path[0]);
    delete data[name];
    if (name in templates) continue;
    problems.push({ level: "setup", nodeId: node.id, field: name, message: describeIssue(definition, issue) });
  }
  return { params: definition.params.parse(data), templates, problems };
}
