import { z } from "zod";

/** A validation error or warning in a workflow. */
export const problemSchema = z.object({
  /**
   * `structure`: the document is not a valid workflow, and importing it fails. `wire`: the canvas would reject the
   * wire. `setup`: the node is not configured yet. These three block a run; a `warning` does not.
   */
  level: z.enum(["structure", "wire", "setup", "warning"]),
  message: z.string(),
  nodeId: z.string().optional(),
  field: z.string().optional(),
  edgeId: z.string().optional(),
  /** A list is wired to a single-value port, and inserting a Fan-out node would fix the wire. */
  needsFanOut: z.boolean().optional(),
});
export type Problem = z.output<typeof problemSchema>;

export function isBlockingProblem(problem: Problem): boolean {
  return problem.level !== "warning";
}
