import { z } from "zod";
import { createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { ANY_TYPE, UNKNOWN_SHAPE } from "../../core/workflow/ports";
import { createOutputPort } from "../ports";
import { checkProperty, createPropertyField } from "./fields";

export const until = defineNode({
  type: "until",
  version: 1,
  family: "flow",
  label: "Until",
  summary: "Ends a Loop once a round scores well enough, and gives the best round.",
  icon: "flag",
  view: "choice",
  params: z.object({
    threshold: createNumberField("Stop at score", 85, { min: -1e6, max: 1e6, step: 0.1 }),
    scoreProperty: createPropertyField("Field with the score", "score", "verdict"),
    feedbackProperty: createPropertyField("Field with the feedback", "refinement", "verdict"),
  }),
  getInputPorts: () => [
    { id: "value", label: "Value", types: ANY_TYPE, cardinality: "one", acceptsFailures: true, closesScope: "rounds" },
    {
      id: "verdict",
      label: "Verdict",
      types: ["data"],
      cardinality: "one",
      acceptsFailures: true,
      closesScope: "rounds",
    },
  ],
  getOutputPorts: (_, shapes) => [createOutputPort("Best", shapes.value ?? UNKNOWN_SHAPE)],
  findSetupError: ({ scoreProperty, feedbackProperty }, { verdict }) =>
    checkProperty(verdict, scoreProperty) ?? checkProperty(verdict, feedbackProperty),
});
