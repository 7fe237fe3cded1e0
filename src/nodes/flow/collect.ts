import { z } from "zod";
import { LIMITS } from "../../core/limits";
import { createChoiceField, createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import {
  ANY_TYPE,
  countUsedHandles,
  createListShape,
  formatIndexedHandle,
  type InputPort,
  UNKNOWN_SHAPE,
} from "../../core/workflow/ports";
import { createOutputPort } from "../ports";

export const collect = defineNode({
  type: "collect",
  version: 1,
  family: "flow",
  label: "Collect",
  summary: "Gathers branches into one list, in the branches' order, with a gap for each that failed.",
  icon: "collect",
  view: "count",
  params: z.object({
    waitMode: createChoiceField("Wait for", { all: "Every branch", available: "The first to succeed" }, "all"),
    minInputs: createNumberField("How many must succeed", 1, {
      min: 1,
      max: LIMITS.items,
      isVisible: ({ waitMode }) => waitMode === "available",
    }),
    expectedInputs: createNumberField("Numbered inputs", 3, {
      min: 1,
      max: LIMITS.items,
      advanced: true,
      help: "More appear as you wire these.",
    }),
  }),
  getInputPorts({ expectedInputs }, handles) {
    const branchPort: Omit<InputPort, "id" | "label"> = {
      types: ANY_TYPE,
      cardinality: "either",
      optional: true,
      acceptsFailures: true,
    };
    const length = Math.max(expectedInputs, countUsedHandles("in", handles) + 1);
    const indexedPorts = Array.from({ length }, (_, index): InputPort => {
      return {
        ...branchPort,
        id: formatIndexedHandle("in", index),
        label: `Branch ${index}`,
        mode: "indexed",
        secondary: true,
      };
    });
    return [{ ...branchPort, id: "each", label: "Each item", mode: "each", closesScope: "items" }, ...indexedPorts];
  },
  getOutputPorts(_, shapes) {
    const branches = Object.values(shapes).flatMap((shape) => shape ?? []);
    const [firstShape = UNKNOWN_SHAPE] = branches;
    const types = branches.length > 1 ? [...new Set(branches.flatMap((shape) => shape.types))] : firstShape.types;
    return [createOutputPort("List", createListShape({ ...firstShape, types }))];
  },
  getQuorum: ({ waitMode, minInputs }) => (waitMode === "available" ? minInputs : undefined),
  findSetupError: (_, shapes) => (Object.keys(shapes).length === 0 ? "Wire in the branches to gather." : undefined),
});
