import { z } from "zod";
import { spendSchema } from "./models";
import { changeSchema } from "./workflow/change";
import { blockSchema, workflowSchema } from "./workflow/document";

export const assistantRequestSchema = z.object({
  request: z.string().trim().min(1, "Say what to build or change").max(20_000),
  /** The editor's current document, including unsaved changes. */
  workflow: workflowSchema.extend({ inherited: z.record(z.string(), blockSchema).default({}) }).prefault({
    nodes: [],
    edges: [],
  }),
  selected: z.array(z.string()).default([]),
  /** The previous turns of the conversation. */
  earlier: z.array(z.object({ request: z.string(), reply: z.string() })).default([]),
  model: z.string().default(""),
});
export type AssistantRequest = z.output<typeof assistantRequestSchema>;

/** The response of `POST /api/assistant`. The server neither saves nor runs `change`. */
export const suggestionSchema = z.object({
  reply: z.string(),
  change: changeSchema,
  model: z.string(),
  spend: spendSchema,
});
export type Suggestion = z.output<typeof suggestionSchema>;
