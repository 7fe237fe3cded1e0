import { z } from "zod";
import { findingSchema } from "./iteration/capture";

/** The inclusive range of viewport widths that an audit covers. */
export const AUDIT_WIDTHS = { min: 320, max: 1920 } as const;

/**
 * `page` is scripts, files, accessibility and the phone's checks. `widths` is the layout at every width, `contrast` is
 * the text at rest, and the others are states.
 */
export const auditCheckSchema = z.enum(["page", "widths", "contrast", "dark", "hover", "focus", "open"]);
export type AuditCheck = z.output<typeof auditCheckSchema>;

export const auditSchema = z.object({
  findings: z.array(findingSchema),
  /** The checks that did not finish. The absence of their findings does not mean that the page passed. */
  skipped: z.array(z.object({ check: auditCheckSchema, reason: z.string() })),
});
export type Audit = z.output<typeof auditSchema>;
