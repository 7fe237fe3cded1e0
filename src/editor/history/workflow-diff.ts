import { formatCount } from "../../core/format";
import { findAssetIds } from "../../core/workflow/asset-fields";
import { getEdgeId, type Workflow, type WorkflowNode } from "../../core/workflow/document";
import { getFieldHints } from "../../core/workflow/fields";
import { nodeRegistry } from "../../nodes";
import { isDeepEqual } from "../document/structural-sharing";

/** A part of one workflow that another lacks, or has with a different value. */
export interface Difference {
  /** The name on screen, such as `Prompt of “Text”`. */
  label: string;
  /** The value, if it is text. */
  text?: string;
  /** True if the other workflow lacks the item, as opposed to having a different value for it. */
  isAbsent?: boolean;
}

export function getNodeTitle({ title, type }: WorkflowNode): string {
  return title || (nodeRegistry.get(type)?.label ?? type);
}

/** Returns the parameters of `node` whose value in `other` differs. */
function diffNodeData(node: WorkflowNode, other?: WorkflowNode): Difference[] {
  const definition = nodeRegistry.get(node.type);
  const hints = new Map(definition ? getFieldHints(definition.params) : []);
  return Object.entries(node.data)
    .filter(([name, value]) => !isDeepEqual(value, other?.data[name]))
    .map(([name, value]) => ({
      label: `${hints.get(name)?.label ?? name} of “${getNodeTitle(node)}”`,
      text: typeof value === "string" && findAssetIds(value).length === 0 ? value : undefined,
    }));
}

function diffNode(node: WorkflowNode, other: WorkflowNode | undefined): Difference[] {
  const parameters = diffNodeData(node, other);
  if (!other) {
    const text = parameters.flatMap((parameter) => parameter.text || []).join("\n\n");
    return [{ label: `“${getNodeTitle(node)}”`, text, isAbsent: true }];
  }
  if (!node.title || node.title === other.title) return parameters;
  return [{ label: `Title of “${getNodeTitle(other)}”`, text: node.title }, ...parameters];
}

/** Returns the content that replacing `workflow` with `other` would discard. Positions and sizes are ignored. */
export function listDifferences(workflow: Workflow, other: Workflow): Difference[] {
  const otherNodes = new Map(other.nodes.map((node) => [node.id, node]));
  const otherEdgeIds = new Set(other.edges.map(getEdgeId));
  const wireCount = workflow.edges.filter((edge) => !otherEdgeIds.has(getEdgeId(edge))).length;
  return [
    ...workflow.nodes.flatMap((node) => diffNode(node, otherNodes.get(node.id))),
    ...Object.entries(workflow.context.blocks)
      .filter(([key, block]) => !isDeepEqual(block, other.context.blocks[key]))
      .map(([key, { name, content }]) => ({
        label: `Context block “${name || key}”`,
        text: content,
        isAbsent: !Object.hasOwn(other.context.blocks, key),
      })),
    ...workflow.notes
      .filter(({ id, text }) => text && !other.notes.some((note) => note.id === id && note.text === text))
      .map(({ id, text }) => ({ label: "Note", text, isAbsent: other.notes.every((note) => note.id !== id) })),
    ...workflow.groups
      .filter((group) => !other.groups.some((otherGroup) => isDeepEqual(group, otherGroup)))
      .map(({ title }) => ({ label: `Group “${title}”` })),
    ...(workflow.inputs ?? [])
      .filter((input) => !other.inputs?.some((otherInput) => isDeepEqual(input, otherInput)))
      .map(({ name, label }) => ({ label: `Form field “${label || name}”` })),
    ...workflow.fonts
      .filter(({ asset }) => !other.fonts.some((font) => font.asset === asset))
      .map(({ family }) => ({ label: `Font “${family}”`, isAbsent: true })),
    ...(wireCount > 0 ? [{ label: formatCount(wireCount, "wire"), isAbsent: true }] : []),
    ...(workflow.name === other.name ? [] : [{ label: "Workflow name", text: workflow.name }]),
  ];
}

/** Formats the labels as a list of at most three items, such as `A, B and 4 more`. */
export function summarizeDifferences(differences: Difference[]): string {
  const labels = differences.map(({ label }) => label);
  const items = labels.length > 3 ? [...labels.slice(0, 2), `${labels.length - 2} more`] : labels;
  return new Intl.ListFormat("en-GB").format(items);
}
