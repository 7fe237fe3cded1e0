import { AppError } from "../errors";
import { formatSuggestion } from "../name-matching";
import type { Workflow, WorkflowInput } from "./document";
import { type FieldHint, getFieldHints } from "./fields";
import type { NodeRegistry } from "./node-definition";
import { findUnknownParams } from "./params";
import type { InputValues } from "./run";

/** Sets `inputs`, and omits the key if there are none, so that a workflow without a form is stored without it. */
export function withInputs<Document extends Workflow>(workflow: Document, inputs: WorkflowInput[]): Document {
  const { inputs: _inputs, ...otherFields } = workflow;
  return inputs.length > 0 ? { ...workflow, inputs } : (otherFields as Document);
}

/** Returns `preferredName` if no entry of `inputs` has it, or else a numbered variant. */
export function findAvailableInputName(preferredName: string, inputs: readonly WorkflowInput[]): string {
  let name = preferredName;
  for (let suffix = 2; inputs.some((input) => input.name === name); suffix++) name = `${preferredName}-${suffix}`;
  return name;
}

/** Removes the inputs of missing nodes, and renames an input whose name an earlier one has. */
export function normalizeInputs(workflow: Workflow): Workflow {
  if (!workflow.inputs) return workflow;
  const inputs: WorkflowInput[] = [];
  for (const input of workflow.inputs) {
    if (!workflow.nodes.some(({ id }) => id === input.nodeId)) continue;
    const name = findAvailableInputName(input.name, inputs);
    inputs.push(name === input.name ? input : { ...input, name });
  }
  const isUnchanged = inputs.length > 0 && workflow.inputs.every((input, index) => input === inputs[index]);
  return isUnchanged ? workflow : withInputs(workflow, inputs);
}

function listFieldHints(
  { nodes }: Workflow,
  nodeId: string,
  registry: NodeRegistry,
): Map<string, FieldHint> | undefined {
  const definition = registry.get(nodes.find(({ id }) => id === nodeId)?.type ?? "");
  return definition && new Map(getFieldHints(definition.params));
}

/** Throws unless each input has a name of its own, and names a field that no other input names. */
export function assertValidInputs(workflow: Workflow, registry: NodeRegistry): void {
  const { inputs = [], nodes } = workflow;
  for (const [index, { name, nodeId, field }] of inputs.entries()) {
    const earlierInputs = inputs.slice(0, index);
    const fieldNames = [...(listFieldHints(workflow, nodeId, registry)?.keys() ?? [field])];
    const errors = [
      earlierInputs.some((input) => input.name === name) && "Another input has the same name.",
      !nodes.some(({ id }) => id === nodeId) && `There is no node “${nodeId}”.`,
      !fieldNames.includes(field) && `Node “${nodeId}” has no setting “${field}”. It has: ${fieldNames.join(", ")}.`,
      earlierInputs.some((input) => input.nodeId === nodeId && input.field === field) &&
        `Another input already sets “${field}” of node “${nodeId}”.`,
    ];
    const error = errors.find(Boolean);
    if (error) throw new AppError("invalid", `Input “${name}”: ${error}`);
  }
}

/** Returns the input `name` with its field's hint. Throws if there is none, or if its node's type is unknown. */
export function getInput(
  workflow: Workflow,
  name: string,
  registry: NodeRegistry,
): WorkflowInput & { hint: FieldHint } {
  const { inputs = [] } = workflow;
  const input = inputs.find((candidate) => candidate.name === name);
  if (!input) {
    const names = inputs.map((candidate) => candidate.name);
    const message = `This workflow has no input “${name}”.${formatSuggestion(name, names)} It has: ${names.join(", ") || "none"}.`;
    throw new AppError("invalid", message);
  }
  const hint = listFieldHints(workflow, input.nodeId, registry)?.get(input.field);
  if (hint) return { ...input, hint };
  throw new AppError("invalid", `Input “${name}” sets node “${input.nodeId}”, whose type is unknown. Update Burnish.`);
}

/** Returns why `value` is invalid for the field of `input`. Null unsets an optional field. */
export function findInputError(
  { nodes }: Workflow,
  { nodeId, field }: WorkflowInput,
  value: unknown,
  registry: NodeRegistry,
): string | undefined {
  const node = nodes.find(({ id }) => id === nodeId);
  const definition = registry.get(node?.type ?? "");
  if (!node || !definition) return undefined;
  if (value === null && definition.params.parse({})[field] === undefined) return undefined;
  const [issue] = definition.params.safeParse({ [field]: value }).error?.issues ?? [];
  if (!issue) return findUnknownParams({ ...node, data: { [field]: value } }, definition, field)[0];
  return issue.path.length > 1 ? `${issue.message} (at ${issue.path.slice(1).join(".")})` : issue.message;
}

/** Throws if a key of `values` is not an input of `workflow`, or if its value is invalid. */
export function assertValidInputValues(workflow: Workflow, values: InputValues, registry: NodeRegistry): void {
  for (const [name, value] of Object.entries(values)) {
    const error = findInputError(workflow, getInput(workflow, name, registry), value, registry);
    if (error) throw new AppError("invalid", `Input “${name}”: ${error}`);
  }
}

/** Returns a copy of `workflow` in which the field of each input in `values` has that value. */
export function applyInputValues<Document extends Workflow>(workflow: Document, values: InputValues): Document {
  const givenInputs = (workflow.inputs ?? []).filter(({ name }) => Object.hasOwn(values, name));
  const nodes = workflow.nodes.map((node) => {
    const entries = givenInputs
      .filter(({ nodeId }) => nodeId === node.id)
      .map(({ name, field }) => [field, values[name]]);
    return entries.length > 0 ? { ...node, data: { ...node.data, ...Object.fromEntries(entries) } } : node;
  });
  return { ...workflow, nodes };
}
