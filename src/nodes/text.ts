import { z } from "zod";
import { createModelField, createPromptField, createToggleField, defineField } from "../core/workflow/fields";
import { defineNode } from "../core/workflow/node-definition";
import { createResponsePort, outputSchemaField } from "./output-fields";
import { contextInput, createOutputPort, textOrListInput } from "./ports";

export const text = defineNode({
  type: "text",
  version: 1,
  family: "text",
  label: "Write",
  summary: "Has a model write text, or data with the fields that you name.",
  icon: "text",
  view: "text",
  context: "ai",
  params: z.object({
    prompt: createPromptField("", { placeholder: "Three logo concepts for a coffee roaster" }),
    model: createModelField("text"),
    outputSchema: outputSchemaField,
  }),
  getInputPorts: () => [textOrListInput, contextInput],
  getOutputPorts: ({ outputSchema }) => [createResponsePort(outputSchema)],
  getPlannedCalls: ({ model }) => [{ role: "text", model }],
});

export const compose = defineNode({
  type: "compose",
  version: 1,
  family: "text",
  label: "Compose",
  summary: "Builds text from a template and what is wired in, with no model.",
  icon: "compose",
  view: "text",
  context: "text",
  params: z.object({ template: createPromptField("", { label: "Template", placeholder: "A poster of {{input}}" }) }),
  getInputPorts: () => [textOrListInput, contextInput],
  getOutputPorts: () => [createOutputPort("Text", "text")],
});

export const context = defineNode({
  type: "context",
  version: 1,
  family: "text",
  label: "Context",
  summary: "Shows context blocks on the canvas, and adds them to the prompts that it is wired to.",
  icon: "context",
  view: "blocks",
  params: z.object({
    blockNames: defineField(z.array(z.string()).default([]), {
      label: "Blocks",
      widget: "blocks",
      help: "With none ticked, every block.",
    }),
    editable: createToggleField("Edit on the canvas", true),
  }),
  getInputPorts: () => [],
  getOutputPorts: () => [createOutputPort("Context", "context")],
});

export const textNodes = [text, compose, context] as const;
