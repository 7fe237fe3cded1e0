import { z } from "zod";
import { LIMITS } from "../../core/limits";
import { createChoiceField, createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { type FieldType, getFieldType } from "../../core/workflow/output-schema";
import {
  ANY_TYPE,
  countUsedHandles,
  createSingleShape,
  formatIndexedHandle,
  getItemShape,
  type OutputPort,
  type Shape,
  UNKNOWN_SHAPE,
} from "../../core/workflow/ports";
import { checkProperty, createPropertyField } from "./fields";

/** The number of indexed output ports shown before any is connected. */
const INITIAL_OUTPUT_COUNT = 3;

const params = z.object({
  mode: createChoiceField("Mode", { array: "Each item of a list", count: "A number of copies" }, "array"),
  count: createNumberField("Copies", 3, { min: 1, max: LIMITS.items, isVisible: ({ mode }) => mode === "count" }),
  arrayProperty: createPropertyField("List field", "", "input", {
    isVisible: ({ mode }) => mode === "array",
    help: "When data arrives: the field that holds the list.",
  }),
});
type Params = z.output<typeof params>;

/** Returns the type of the field `property`. If `property` is empty, returns the only array in `fields`. */
function findListField(fields: FieldType, property: string): FieldType | undefined {
  if (property) return getFieldType(fields, property.split("."));
  const lists = Array.isArray(fields) ? [fields] : Object.values(fields).filter(Array.isArray);
  return lists.length === 1 ? (lists[0] as FieldType) : undefined;
}

function inferItemShape({ mode, arrayProperty }: Params, input: Shape | undefined): Shape {
  if (mode === "count") return input ?? createSingleShape("text");
  if (!input) return UNKNOWN_SHAPE;
  if (input.depth !== 0) return getItemShape(input);
  const list = input.fields && findListField(input.fields, arrayProperty);
  if (!Array.isArray(list)) return createSingleShape("text", "data");
  return list[0] === "string" ? createSingleShape("text") : { ...createSingleShape("data"), fields: list[0] };
}

export const fanout = defineNode({
  type: "fanout",
  version: 1,
  family: "flow",
  label: "Fan-out",
  summary: "Runs what follows once for each item of a list, or a number of times, all at once.",
  icon: "fanout",
  view: "count",
  params,
  getInputPorts: ({ mode }) => [
    { id: "input", label: "Input", types: ANY_TYPE, cardinality: "either", optional: mode === "count" },
    // The value of `within` is not read. Its wire nests this Fan-out in another, giving the product of two lists.
    { id: "within", label: "For each of", types: ANY_TYPE, cardinality: "one", optional: true, secondary: true },
  ],
  getOutputPorts(settings, shapes, handles) {
    const shape = inferItemShape(settings, shapes.input);
    const connectedCount = countUsedHandles("out", handles);
    const availableCount =
      settings.mode === "count" ? Math.min(settings.count, connectedCount + INITIAL_OUTPUT_COUNT) : connectedCount + 1;
    const length = Math.max(connectedCount, availableCount, settings.mode === "array" ? INITIAL_OUTPUT_COUNT : 0);
    const indexedPorts = Array.from({ length }, (_, index): OutputPort => {
      return { id: formatIndexedHandle("out", index), label: `Item ${index}`, shape, mode: "indexed", secondary: true };
    });
    return [{ id: "each", label: "Each item", shape, mode: "each", opensScope: "items" }, ...indexedPorts];
  },
  getMaxRepeatCount: ({ mode, count }) => (mode === "count" ? count : undefined),
  findSetupError({ mode, arrayProperty }, { input }) {
    if (mode === "count" || input?.depth !== 0) return undefined;
    if (!input.types.includes("data"))
      return "One value arrives, not a list. Choose “A number of copies”, or wire in a list.";
    if (!input.fields || Array.isArray(findListField(input.fields, arrayProperty))) return undefined;
    return checkProperty(input, arrayProperty) ?? "Choose the field that holds the list.";
  },
});
