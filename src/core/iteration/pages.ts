import { z } from "zod";
import { spendSchema } from "../models";
import { captureSchema, findingSchema } from "./capture";
import { auditSummarySchema } from "./page-audit";
import { reviewSchema } from "./record";

/** The path of a page within its site, such as `blog/post.html`. */
export const pagePathSchema = z.string().min(1).max(1_024);

/** A card checks at most this many other pages unasked, because each check stores up to four screenshots. */
export const MAX_AUTOMATIC_PAGE_CHECKS = 30;

/** Only `checked` means that the versions were compared. Whether the page has problems is for its audit to say. */
const checkStatusSchema = z.enum(["unchecked", "checking", "checked", "failed"]);
export type CheckStatus = z.output<typeof checkStatusSchema>;

/** The comparison of one page before and after the card that changed it. */
export const pageCheckSchema = z.object({
  status: checkStatusSchema,
  newFindings: z.array(findingSchema),
  /** The number of findings that the page had before the change and still has. */
  inheritedFindingCount: z.number(),
  /** The texts that were visible before the change, and are now hidden at both widths. */
  newlyHiddenTexts: z.array(z.string()),
  becameBlank: z.boolean(),
  /** Why `status` is `failed`. */
  error: z.string().optional(),
});
export type PageCheck = z.output<typeof pageCheckSchema>;

export function createEmptyCheck(status: CheckStatus): PageCheck {
  return { status, newFindings: [], inheritedFindingCount: 0, newlyHiddenTexts: [], becameBlank: false };
}

/** Counts the problems that the change caused. All newly hidden texts count as one. */
export function countNewProblems({ newFindings, newlyHiddenTexts, becameBlank }: PageCheck): number {
  return newFindings.length + Number(newlyHiddenTexts.length > 0) + Number(becameBlank);
}

/** A page other than the card's own that the card changed, directly or through a file that the page loads. */
export const affectedPageSchema = z.object({
  path: z.string(),
  status: checkStatusSchema,
  newProblemCount: z.number(),
});
export type AffectedPage = z.output<typeof affectedPageSchema>;

/** One row of the page list of a card or an Original. */
export const pageSummarySchema = z.object({
  path: z.string(),
  /** The text of the page's `<title>`. Empty if it has none. */
  title: z.string(),
  /** Whether the listed card itself changed the page. */
  changed: z.boolean(),
  /** The id of the last card that changed the page: the listed card or an ancestor. Null if it is as in the Original. */
  changedBy: z.string().nullable(),
  /** The check of that change. For a page that no card changed, all findings are inherited. */
  check: pageCheckSchema,
  /** The counts of the page's audit in the listed card. */
  audit: auditSummarySchema,
});
export type PageSummary = z.output<typeof pageSummarySchema>;

/** One page of a card or an Original, rendered. */
export const renderedPageSchema = z.object({
  path: z.string(),
  capture: captureSchema,
  review: reviewSchema.nullable(),
});
export type RenderedPage = z.output<typeof renderedPageSchema>;

/** What "Apply to all pages" would do. */
export const allPagesEstimateSchema = z.object({
  pages: z.array(
    z.object({
      path: z.string(),
      /** `none`: the page's HTML stays. `carry`: it is changed with no call. `call`: the code model changes it. */
      action: z.enum(["none", "carry", "call"]),
      /** One sentence for the designer. */
      reason: z.string(),
    }),
  ),
  /** One typical call to the code model for each page whose `action` is `call`. */
  spend: spendSchema,
});
export type AllPagesEstimate = z.output<typeof allPagesEstimateSchema>;
