import { z } from "zod";
import { defineNode } from "../../core/workflow/node-definition";
import { ANY_TYPE, getItemShape, UNKNOWN_SHAPE } from "../../core/workflow/ports";
import { createOutputPort } from "../ports";

export const pick = defineNode({
  type: "pick",
  version: 1,
  family: "flow",
  label: "Pick",
  summary: "Waits for you to choose one of the candidates. Other paths go on meanwhile.",
  icon: "pick",
  view: "choice",
  choice: { port: "candidates", waits: true },
  params: z.object({}),
  getInputPorts: () => [{ id: "candidates", label: "Candidates", types: ANY_TYPE, cardinality: "list" }],
  getOutputPorts: (_, shapes) => [createOutputPort("Chosen", getItemShape(shapes.candidates ?? UNKNOWN_SHAPE))],
});
