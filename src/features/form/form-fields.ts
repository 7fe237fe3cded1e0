import type { AssetRef, Json } from "../../core/values";
import type { StoredWorkflow, WorkflowInput } from "../../core/workflow/document";
import { type FieldHint, getFieldHints } from "../../core/workflow/fields";
import type { Graph } from "../../core/workflow/graph";
import type { GraphNode } from "../../core/workflow/graph-node";
import { findPhotoNodeId, listNamedPhotos } from "../results/list-table/photos";

export interface FormField {
  input: WorkflowInput;
  node: GraphNode;
  /** The hint of the node's field, with the input's label. */
  hint: FieldHint;
  /** The value that is saved in the workflow. */
  defaultValue: unknown;
  /** For a list: the name of the input that holds the images that its cells name. */
  photoInputName?: string;
  /** For images: whether they are wired to a port that takes no list. */
  takesOneImage: boolean;
}

function feedsSingleValuePort({ nodes, wires }: Graph, nodeId: string): boolean {
  return wires.some(
    ({ source, target, targetHandle }) =>
      source === nodeId && nodes.get(target)?.inputs.find(({ id }) => id === targetHandle)?.cardinality === "one",
  );
}

/** The workflow's own message for this error asks for a Fan-out, which a form cannot add. */
export function findImageCountError({ takesOneImage }: FormField, value: unknown): string | undefined {
  const imageCount = takesOneImage && Array.isArray(value) ? value.length : 0;
  return imageCount > 1 ? `This field takes one image, and has ${imageCount}. Remove the others.` : undefined;
}

/** Returns the workflow's inputs in order, except those of an unknown node type. */
export function listFormFields({ inputs = [] }: StoredWorkflow, graph: Graph): FormField[] {
  return inputs.flatMap((input) => {
    const node = graph.nodes.get(input.nodeId);
    const hint = node?.definition && new Map(getFieldHints(node.definition.params)).get(input.field);
    if (!node || !hint) return [];
    const photoNodeId = hint.widget === "items" ? findPhotoNodeId(graph, node.id) : undefined;
    return {
      input,
      node,
      hint: { ...hint, label: input.label || input.name },
      defaultValue: node.templates[input.field] ?? node.params[input.field],
      photoInputName: inputs.find(({ nodeId }) => nodeId === photoNodeId)?.name,
      takesOneImage: hint.widget === "images" && feedsSingleValuePort(graph, node.id),
    };
  });
}

/** Returns `images` without those that only the list's saved rows name. An Image node needs one, so it never returns none. */
export function removeSamplePhotos(
  images: AssetRef[],
  photoField: FormField,
  listField: FormField,
  rows: Json[],
): AssetRef[] {
  const samples = listNamedPhotos(photoField.defaultValue as AssetRef[], listField.defaultValue as Json[]);
  const namedSamples = listNamedPhotos(samples, rows);
  const unusedSamples = samples.filter((sample) => !namedSamples.includes(sample));
  const remainingImages = images.filter(
    ({ asset, name }) => !unusedSamples.some((sample) => sample.asset === asset && sample.name === name),
  );
  return remainingImages.length > 0 && remainingImages.length < images.length ? remainingImages : images;
}
