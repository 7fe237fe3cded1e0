import { z } from "zod";
import { createNumberField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { ANY_TYPE, createSingleShape, UNKNOWN_SHAPE } from "../../core/workflow/ports";

export const loop = defineNode({
  type: "loop",
  version: 1,
  family: "flow",
  label: "Loop",
  summary: "Starts steps that repeat until an Until is satisfied. Each round gets the last one's value and feedback.",
  icon: "loop",
  view: "count",
  params: z.object({ maxRounds: createNumberField("Maximum rounds", 3, { min: 1, max: 100 }) }),
  getInputPorts: () => [{ id: "input", label: "Start", types: ANY_TYPE, cardinality: "one" }],
  getOutputPorts: (_, shapes) => [
    { id: "value", label: "Value", shape: shapes.input ?? UNKNOWN_SHAPE, opensScope: "rounds" },
    { id: "feedback", label: "Feedback", shape: createSingleShape("text"), opensScope: "rounds", secondary: true },
  ],
  getMaxRepeatCount: ({ maxRounds }) => maxRounds,
});
