import { z } from "zod";
import { isAssetWidget } from "../../src/core/workflow/asset-fields";
import { type FieldHint, getFieldHints, type Widget } from "../../src/core/workflow/fields";
import type { NodeDefinition, NodeRegistry } from "../../src/core/workflow/node-definition";
import {
  ANY_TYPE,
  getHandleIndex,
  type InputPort,
  type OutputPort,
  type PortType,
} from "../../src/core/workflow/ports";

const MAX_DEFAULT_LENGTH = 120;

const WIDGET_TYPE_DESCRIPTIONS: Partial<Record<Widget, string>> = {
  line: "text",
  text: "text",
  template: "text",
  toggle: "true or false",
  colour: "a hex colour",
  colours: "an array of hex colours",
  model: "a model",
  schema: "an output schema",
  property: "a field's name",
  items: "an array of strings, or of flat objects",
  blocks: "an array of context block keys",
};

/** Describes the ports and settings of every node type in `registry`, so that a new type needs no prompt change. */
export function describeNodeTypes(registry: NodeRegistry): string {
  return [...registry.values()].map(describeNodeType).join("\n\n");
}

function describeNodeType(definition: NodeDefinition): string {
  const defaults = definition.params.parse({});
  const inputs = definition.getInputPorts(defaults, new Set()).filter(isFirstIndexedPort).map(describeInput);
  const outputs = definition.getOutputPorts(defaults, {}, new Set()).filter(isFirstIndexedPort).map(describeOutput);
  const settings = getFieldHints(definition.params).map(([name, hint]) => {
    const defaultJson = JSON.stringify(defaults[name]);
    const shouldShowDefault =
      defaultJson && defaultJson.length <= MAX_DEFAULT_LENGTH && !/^(""|\[\]|\{\})$/.test(defaultJson);
    const type = describeFieldType(definition.params.shape[name] as z.core.$ZodType, hint);
    return `- ${name} (${hint.label}): ${type}${shouldShowDefault ? `, default ${defaultJson}` : ""}.${hint.help ? ` ${hint.help}` : ""}`;
  });
  return [
    `### ${definition.type} (“${definition.label}”${definition.getPlannedCalls ? ", calls a model" : ""})`,
    definition.summary,
    `In: ${inputs.join("; ") || "nothing"}`,
    `Out: ${outputs.join("; ") || "nothing"}`,
    ...settings,
  ].join("\n");
}

function isFirstIndexedPort({ id }: { id: string }): boolean {
  return !getHandleIndex(id);
}

function formatPortName({ id }: { id: string }): string {
  return id.replace("[0]", "[i]");
}

function describePortTypes(types: readonly PortType[]): string {
  return ANY_TYPE.every((type) => types.includes(type)) ? "any" : types.join("|");
}

function describeInput(port: InputPort): string {
  const cardinality = { one: "", list: " list", either: " or a list" }[port.cardinality];
  return `${formatPortName(port)}${port.optional ? "?" : ""}${port.multiple ? "*" : ""} (${describePortTypes(port.types)}${cardinality})`;
}

function describeOutput(port: OutputPort): string {
  const { types, depth, fields } = port.shape;
  return `${formatPortName(port)} (${describePortTypes(types)}${depth ? " list" : ""}${fields ? ` ${JSON.stringify(fields)}` : ""})`;
}

function describeFieldType(schema: z.core.$ZodType, { widget, options, min, max, unit }: FieldHint): string {
  if (isAssetWidget(widget)) return "a file, which only the designer can bring";
  if (options) return Object.entries(options).map(describeOption).join("|");
  if (min !== undefined) return `${min} to ${max}${unit ? ` ${unit}` : ""}`;
  if (widget === "font") return "the family of one of the workflow's fonts, or left out for the built-in one";
  if (WIDGET_TYPE_DESCRIPTIONS[widget]) return WIDGET_TYPE_DESCRIPTIONS[widget];
  const { $schema, ...json } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return `JSON that fits ${JSON.stringify(json)}`;
}

/** Formats `option`, and appends `label` if it differs by more than case and hyphens. */
function describeOption([option, label]: [string, string]): string {
  const isLabelRedundant = label.toLowerCase().replaceAll(" ", "-") === option.toLowerCase();
  return isLabelRedundant ? `"${option}"` : `"${option}" (${label})`;
}
