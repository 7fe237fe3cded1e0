import { z } from "zod";
import { edgeSchema, workflowInputSchema, workflowNodeSchema, workflowSchema } from "./document";

/**
 * `earlier`: a periodic save. `conflict`: one side of two concurrent edits. The others are the action that replaced the
 * document.
 */
export const versionReasonSchema = z.enum(["earlier", "conflict", "undo", "redo", "delete", "ask", "restore"]);
export type VersionReason = z.output<typeof versionReasonSchema>;

export const workflowVersionSchema = z.object({
  id: z.number(),
  reason: versionReasonSchema,
  savedAt: z.number(),
  /** The number of nodes in this version. */
  nodes: z.number(),
});
export type WorkflowVersion = z.output<typeof workflowVersionSchema>;

/** The body of `POST /workflows/:id/versions`. Without `workflow`, the saved document is stored. */
export const versionRequestSchema = z.strictObject({
  reason: versionReasonSchema.default("earlier"),
  workflow: workflowSchema.optional(),
});
export type VersionRequest = Required<z.output<typeof versionRequestSchema>>;

/** The nodes that one save removed and that are still absent, with their wires. */
export const nodeRemovalSchema = z.object({
  removedAt: z.number(),
  nodes: z.array(workflowNodeSchema),
  edges: z.array(edgeSchema),
  inputs: z.array(workflowInputSchema),
  cardCount: z.number(),
  resultCount: z.number(),
});
export type NodeRemoval = z.output<typeof nodeRemovalSchema>;
