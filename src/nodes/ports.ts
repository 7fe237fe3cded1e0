import { createSingleShape, type InputPort, type OutputPort, type PortType, type Shape } from "../core/workflow/ports";

/** Text or data for prompts and `{{input}}`. */
export const textInput: InputPort = {
  id: "input",
  label: "Input",
  types: ["text", "data"],
  cardinality: "one",
  optional: true,
  multiple: true,
};

/** Like `textInput`, but also accepts a list as a single value. */
export const textOrListInput: InputPort = { ...textInput, cardinality: "either" };

/** Passes a Fan-out item to a node without a prompt, so that `{{input.width}}` can set a parameter. */
export const valuesInput: InputPort = { ...textInput, label: "Values", secondary: true };

export const imageInput: InputPort = { id: "image", label: "Image", types: ["image"], cardinality: "one" };

export const referencesInput: InputPort = {
  id: "references",
  label: "References",
  types: ["image"],
  cardinality: "either",
  optional: true,
  multiple: true,
  secondary: true,
};

export const contextInput: InputPort = {
  id: "context",
  label: "Context",
  types: ["context", "text"],
  cardinality: "one",
  optional: true,
  multiple: true,
  secondary: true,
};

export function createOutputPort(label: string, shape: Shape | PortType): OutputPort {
  return { id: "output", label, shape: typeof shape === "string" ? createSingleShape(shape) : shape };
}

export const visionInputs: InputPort[] = [
  { id: "images", label: "Images", types: ["image", "page"], cardinality: "either", multiple: true },
  { ...referencesInput, types: ["image", "page"] },
  textOrListInput,
  contextInput,
];
