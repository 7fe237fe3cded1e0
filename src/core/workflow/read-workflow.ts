import { z } from "zod";
import { AppError } from "../errors";
import { isRecord, parseInput } from "../parse";
import { type Workflow, type WorkflowNode, workflowSchema } from "./document";
import { getFieldHints } from "./fields";
import { assertValidInputs } from "./inputs";
import type { NodeRegistry } from "./node-definition";
import { migrateWorkflow } from "./node-migrations";
import { findIgnoredParams, findUnknownParams } from "./params";
import { assertValidStructure } from "./structure";

/** Returns the entry of `validNames` that equals `name` case-insensitively, or else `name`. */
function normalizeNameCase(name: string, validNames: Iterable<string>): string {
  return [...validNames].find((validName) => validName.toLowerCase() === name.trim().toLowerCase()) ?? name;
}

function mapEntries(
  object: object,
  mapEntry: (key: string, value: unknown) => [string, unknown],
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => mapEntry(key, value)));
}

/** Returns `key` unchanged if `object` also has its normalized form, so that neither value overwrites the other. */
function normalizeKeyCase(key: string, validKeys: Iterable<string>, object: object): string {
  const normalizedKey = normalizeNameCase(key, validKeys);
  return normalizedKey in object ? key : normalizedKey;
}

/** Normalizes the letter case of the keys and enum values in `input` to that of `schema`. */
function normalizeCase(input: unknown, schema: z.core.$ZodType): unknown {
  if ("innerType" in schema._zod.def) return normalizeCase(input, (schema as z.ZodOptional).def.innerType);
  if (schema instanceof z.ZodEnum && typeof input === "string")
    return normalizeNameCase(input, schema.options.map(String));
  if (schema instanceof z.ZodArray && Array.isArray(input))
    return input.map((item) => normalizeCase(item, schema.def.element));
  if (!isRecord(input)) return input;
  if (schema instanceof z.ZodRecord)
    return mapEntries(input, (key, value) => [key, normalizeCase(value, schema.def.valueType)]);
  if (!(schema instanceof z.ZodObject)) return input;

  const validKeys = Object.keys(schema.shape);
  return mapEntries(input, (inputKey, value) => {
    const key = normalizeKeyCase(inputKey, validKeys, input);
    const fieldSchema = validKeys.includes(key) && schema.shape[key];
    return [key, fieldSchema ? normalizeCase(value, fieldSchema) : value];
  });
}

function normalizeNodeCase(node: WorkflowNode, registry: NodeRegistry): WorkflowNode {
  const definition = registry.get(node.type) ?? registry.get(normalizeNameCase(node.type, registry.keys()));
  if (!definition) return node;
  const hints = new Map(getFieldHints(definition.params));
  const data = mapEntries(node.data, (inputKey, value) => {
    const name = normalizeKeyCase(inputKey, hints.keys(), node.data);
    const options = hints.get(name)?.options;
    return [name, options && typeof value === "string" ? normalizeNameCase(value, Object.keys(options)) : value];
  });
  return { ...node, type: definition.type, data };
}

/** Skips nodes of an unknown type, whose `data` is stored unchanged. */
function assertParams({ nodes }: Workflow, registry: NodeRegistry, findErrors: typeof findUnknownParams): void {
  for (const node of nodes) {
    const definition = registry.get(node.type);
    const names = Object.keys(node.data).filter((name) => !node.uncheckedKeys?.includes(name));
    const errors = definition ? names.flatMap((name) => findErrors(node, definition, name)) : [];
    if (errors.length > 0) throw new AppError("invalid", `Node “${node.id}”: ${errors.join(" ")}`);
  }
}

/** Throws if a node's `data` has an unknown key. Invalid values pass, since an unfinished edit must still be saved. */
export function assertKnownParams(workflow: Workflow, registry: NodeRegistry): void {
  assertParams(migrateWorkflow(workflow, registry), registry, findUnknownParams);
}

/** Parses and migrates a workflow file. Throws if any part of it would be ignored, but not if it cannot run yet. */
export function readWorkflow(json: unknown, registry: NodeRegistry): Workflow {
  const parsedWorkflow = parseInput(workflowSchema, normalizeCase(json, workflowSchema));
  assertValidStructure(parsedWorkflow);
  const nodes = parsedWorkflow.nodes.map((node) => normalizeNodeCase(node, registry));
  const workflow = migrateWorkflow({ ...parsedWorkflow, nodes }, registry);
  assertParams(workflow, registry, findIgnoredParams);
  assertValidInputs(workflow, registry);
  return workflow;
}
