import { z } from "zod";
import { auditCheckSchema, auditSchema } from "../audit";
import { findingSchema } from "./capture";

/** `failed` means that the browser or the storage failed. A page's own failure gives `done`, with `skipped` checks. */
export const auditStatusSchema = z.enum(["unaudited", "queued", "running", "done", "failed"]);
export type AuditStatus = z.output<typeof auditStatusSchema>;

/**
 * How a finding relates to an earlier version of its page. `worse`: its width range grew, its contrast fell,
 * or it has more elements. `unknown`: the earlier version has no audit yet, or the check for this finding did not finish there.
 */
const findingChangeSchema = z.enum(["new", "worse", "inherited", "unknown"]);
export type FindingChange = z.output<typeof findingChangeSchema>;

/** All findings of an Original are `inherited`, and all of a page that the earlier version lacks are `new`. */
const auditProblemSchema = z.object({
  finding: findingSchema,
  sinceParent: findingChangeSchema,
  sinceOriginal: findingChangeSchema,
});
export type AuditProblem = z.output<typeof auditProblemSchema>;

/** The counts for a badge. A page has passed only if `status` is `done`, and `findingCount` and `skippedCount` are 0. */
export const auditSummarySchema = z.object({
  status: auditStatusSchema,
  findingCount: z.number(),
  /** The findings that are `new` or `worse` since the parent. */
  newCount: z.number(),
  newSinceOriginalCount: z.number(),
  /** The findings that are `unknown` since the parent. */
  unknownCount: z.number(),
  /** The findings that exist only because the page network is off. */
  blockedCount: z.number(),
  /** The length of `resolvedFindings`. */
  resolvedCount: z.number(),
  skippedCount: z.number(),
});
export type AuditSummary = z.output<typeof auditSummarySchema>;

/** The audit of one page of a card or an Original. Its lists are empty until `status` is `done`. */
export const pageAuditSchema = z.object({
  path: z.string(),
  status: auditStatusSchema,
  /** Why `status` is `failed`. */
  error: z.string().optional(),
  checked: z.array(auditCheckSchema),
  skipped: auditSchema.shape.skipped,
  /** New problems first, and then the most severe. Elements with the same message share one. */
  problems: z.array(auditProblemSchema),
  /** The parent's findings that this page no longer has. */
  resolvedFindings: z.array(findingSchema),
  /** One entry for each of the card's `settings.fix_findings`. `unknown` means that its check has not finished. */
  fixResults: z.array(z.object({ finding: findingSchema, outcome: z.enum(["fixed", "remains", "unknown"]) })),
  summary: auditSummarySchema,
});
export type PageAudit = z.output<typeof pageAuditSchema>;

export function isRegression(change: FindingChange): boolean {
  return change === "new" || change === "worse";
}
