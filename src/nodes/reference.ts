import type { z } from "zod";
import { type FieldHint, getFieldHints } from "../core/workflow/fields";
import type { NodeDefinition } from "../core/workflow/node-definition";
import { ANY_TYPE, getHandleIndex, type InputPort, type OutputPort, type PortType } from "../core/workflow/ports";
import { nodeRegistry } from "./index";

const MAX_DEFAULT_LENGTH = 40;

function formatTypes(types: readonly PortType[]): string {
  return ANY_TYPE.every((type) => types.includes(type)) ? "anything" : types.join(" or ");
}

/** Lists only index 0 of each group of indexed `ports`. */
function formatPorts<Port extends InputPort | OutputPort>(ports: Port[], describePort: (port: Port) => string): string {
  const listedPorts = ports.filter(({ id }) => !getHandleIndex(id));
  return listedPorts.map((port) => `\`${port.id.replace("[0]", "[i]")}\` (${describePort(port)})`).join(", ") || "none";
}

function describeInput({ types, cardinality, optional, multiple }: InputPort): string {
  const arity = { one: "", list: "a list", either: "one or a list" }[cardinality];
  return [formatTypes(types), arity, multiple && "several wires", optional && "optional"].filter(Boolean).join("; ");
}

function describeOutput({ shape }: OutputPort): string {
  return `${formatTypes(shape.types)}${shape.depth ? "; a list" : ""}`;
}

function describeField(
  name: string,
  { label, help, options, min, max, unit }: FieldHint,
  defaultValue: unknown,
): string {
  const json = JSON.stringify(defaultValue) ?? "";
  const defaultText = ['""', "", "[]", "{}"].includes(json)
    ? ""
    : json.length > MAX_DEFAULT_LENGTH
      ? "built in"
      : `\`${json}\``;
  const range = min === undefined ? "" : `${min} to ${max}${unit ? ` ${unit}` : ""}.`;
  const choices = options
    ? `${Object.keys(options)
        .map((option) => `\`${option}\``)
        .join(", ")}.`
    : "";
  const notes = [choices, range, help].filter(Boolean).join(" ").replaceAll("|", "\\|");
  return `| \`${name}\` | ${label} | ${defaultText} | ${notes} |`;
}

function describeNode(definition: NodeDefinition): string {
  const params: z.output<z.ZodObject> = definition.params.parse({});
  const fields = getFieldHints(definition.params).map(([name, hint]) => describeField(name, hint, params[name]));
  return [
    `### ${definition.label} (\`${definition.type}\`)`,
    definition.summary,
    `- In: ${formatPorts(definition.getInputPorts(params, new Set()), describeInput)}\n- Out: ${formatPorts(definition.getOutputPorts(params, {}, new Set()), describeOutput)}`,
    ...(fields.length > 0
      ? [["| Setting | Label | Default | Notes |", "|---|---|---|---|", ...fields].join("\n")]
      : []),
  ].join("\n\n");
}

/** Returns the Markdown content of docs/reference/nodes.md. */
export function generateNodeReference(): string {
  const definitions = [...nodeRegistry.values()];
  const sections = [...new Set(definitions.map(({ family }) => family))].flatMap((family) => [
    `## ${family.replace(/^./, (firstLetter) => firstLetter.toUpperCase())}`,
    ...definitions.filter((definition) => definition.family === family).map(describeNode),
  ]);
  const introduction =
    "This page lists every node with its ports and settings. In [a workflow file](workflow-file.md), the settings go in a node's `data`. The ports are those of the default settings, and some settings add others. `npm run docs` generates this page from the node definitions.";
  return `${["# Node reference", introduction, ...sections].join("\n\n")}\n`;
}
