import type { z } from "zod";
import { defineField } from "../core/workflow/fields";
import { type OutputSchema, outputSchemaSchema } from "../core/workflow/output-schema";
import { createSingleShape, type OutputPort } from "../core/workflow/ports";
import { createOutputPort } from "./ports";

export const outputSchemaField: z.ZodDefault<z.ZodType<OutputSchema>> = defineField(outputSchemaSchema.default({}), {
  label: "Output fields",
  widget: "schema",
  help: "With fields, the model answers with data that other nodes can read. Without, it answers with text.",
});

export function hasFields(schema: OutputSchema): boolean {
  return Object.keys(schema).length > 0;
}

export function createResponsePort(schema: OutputSchema): OutputPort {
  return hasFields(schema)
    ? createOutputPort("Data", { ...createSingleShape("data"), fields: schema })
    : createOutputPort("Text", "text");
}
