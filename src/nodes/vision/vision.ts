import { z } from "zod";
import { isBuiltin } from "../../core/models";
import { createModelField, createPromptField } from "../../core/workflow/fields";
import { defineNode } from "../../core/workflow/node-definition";
import { createResponsePort, outputSchemaField } from "../output-fields";
import { visionInputs } from "../ports";

export const MODEL_REQUIRED_MESSAGE =
  "Vision needs an AI model to read its prompt. Connect one in Settings, or use a Judge, which can rank without one.";

export const vision = defineNode({
  type: "vision",
  version: 1,
  family: "vision",
  label: "Vision",
  summary: "Has a model look at images or pages, and answer with text or with the fields that you name.",
  icon: "vision",
  view: "text",
  context: "ai",
  params: z.object({
    prompt: createPromptField("", { placeholder: "Which fits the brand best?" }),
    model: createModelField("vision"),
    outputSchema: outputSchemaField,
  }),
  getInputPorts: () => visionInputs,
  getOutputPorts: ({ outputSchema }) => [createResponsePort(outputSchema)],
  getPlannedCalls: ({ model }) => [{ role: "vision", model }],
  findSetupError: ({ model }) => (isBuiltin(model) ? MODEL_REQUIRED_MESSAGE : undefined),
});
