import { z } from "zod";
import { createChoiceField, createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import {
  ANY_TYPE,
  createSingleShape,
  formatIndexedHandle,
  getItemShape,
  type OutputPort,
  UNKNOWN_SHAPE,
} from "../../core/workflow/ports";
import { checkProperty, createPropertyField } from "./fields";

export const router = defineNode({
  type: "router",
  version: 1,
  family: "flow",
  label: "Router",
  summary: "Passes on the candidate that a Judge or Vision node picked, or the top few of its ranking.",
  icon: "router",
  view: "choice",
  choice: { port: "candidates", waits: false },
  params: z.object({
    selectionProperty: createPropertyField("Field with the pick", "winner", "selection"),
    selectionType: createChoiceField(
      "The pick is",
      { index: "A position, from 0", value: "A candidate's text" },
      "index",
    ),
    outputCount: createNumberField("Winners", 1, {
      min: 1,
      max: 20,
      help: "More than one needs a field with a ranking.",
    }),
    contextProperty: createPropertyField("Field to pass along", "", "selection", {
      help: "Adds a Context output, such as the judge's refinement.",
    }),
  }),
  getInputPorts: () => [
    { id: "candidates", label: "Candidates", types: ANY_TYPE, cardinality: "list" },
    { id: "selection", label: "Selection", types: ["data"], cardinality: "one" },
  ],
  getOutputPorts({ outputCount, contextProperty }, shapes) {
    const shape = getItemShape(shapes.candidates ?? UNKNOWN_SHAPE);
    const winners = Array.from({ length: outputCount }, (_, index): OutputPort => {
      if (outputCount === 1) return { id: "winner", label: "Winner", shape };
      return { id: formatIndexedHandle("winner", index), label: `Place ${index + 1}`, shape };
    });
    if (!contextProperty) return winners;
    return [...winners, { id: "context", label: "Context", shape: createSingleShape("text"), secondary: true }];
  },
  findSetupError: ({ selectionProperty, contextProperty }, { selection }) =>
    checkProperty(selection, selectionProperty) ?? checkProperty(selection, contextProperty),
});
