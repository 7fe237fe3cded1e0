import { z } from "zod";

/** An entry in the list of workflows. */
export const workflowSummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  /** The asset id of the latest image that the workflow produced. */
  cover: z.string().nullable(),
  updatedAt: z.number(),
  trashed: z.boolean(),
});
export type WorkflowSummary = z.output<typeof workflowSummarySchema>;
