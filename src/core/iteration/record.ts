import { z } from "zod";
import { draftSummarySchema } from "../editing/draft";
import { locksSchema } from "../editing/locks";
import { spendSchema, usageSchema } from "../models";
import { captureSchema, findingSchema } from "./capture";
import { requestCheckSchema } from "./request-check";
import { settingsSchema } from "./settings";

/** The exact request and reply of one model call. */
export const callRecordSchema = z.object({
  purpose: z.enum(["vision", "code", "repair", "check", "compare"]),
  model: z.string(),
  system: z.string(),
  prompt: z.string(),
  /** The number of images in the request. */
  images: z.number(),
  reply: z.string(),
  usage: usageSchema,
  /** The duration of the call in milliseconds. */
  ms: z.number(),
  /** Why `reply` was rejected, if it was. */
  rejected: z.string().optional(),
  /** Set if the review was cached, or paid for by another take. The call is excluded from the card's `spend`. */
  reused: z.literal(true).optional(),
});
export type CallRecord = z.output<typeof callRecordSchema>;

export const artifactsSchema = z.object({
  /** The screenshot of `html_input`, relative to `artifacts/`. Null for a root that was created from the goal alone. */
  screenshot_filename: z.string().nullable(),
  console_logs: z.array(z.string()),
  vision_output: z.string(),
  output_screenshot_filename: z.string(),
  input_capture: captureSchema.nullable(),
  output_capture: captureSchema,
  /** The findings of `output_capture` that `input_capture` does not have. */
  new_findings: z.array(findingSchema),
  /** Other warnings for the designer, such as removed text or a removed image. */
  warnings: z.array(z.string()),
  change: z.object({ kind: z.enum(["created", "rewritten", "edits", "none", "by-hand"]), edits: z.number() }),
  /** The paths of the files that differ between `page_input` and `page_output`. */
  changed_files: z.array(z.string()),
  /** Set by "Apply to all pages": each page whose HTML it changed or failed to change. */
  all_pages: z
    .array(
      z.object({
        path: z.string(),
        /** `carried`: changed with no call. `written`: changed by the code model. `locked`: a lock kept a change out. */
        outcome: z.enum(["carried", "written", "locked", "failed"]),
        error: z.string().optional(),
      }),
    )
    .optional(),
  /** Content that was removed or changed because the designer asked for it. Absent if there is none. */
  content_changes: z.array(z.string()).optional(),
  /** Asset ids of the attached images that this iteration removed from the page. Its children do not inherit them. */
  removed_images: z.array(z.string()).optional(),
  /** The locks that children inherit, if the selectors in `settings.locks` no longer fit `page_output`. */
  output_locks: locksSchema.optional(),
  /** Set if the code model accepts no images, so that later steps of the chain send it none. */
  text_only: z.literal(true).optional(),
  /** The name of the agent that made the card, or asked a model for it. */
  agent: z.string().optional(),
  /** A description of the change, in one or two sentences. */
  summary: z.string(),
  calls: z.array(callRecordSchema),
  spend: spendSchema,
  /** In milliseconds. */
  timings: z.object({ total: z.number(), render: z.number(), vision: z.number(), code: z.number() }),
});
export type Artifacts = z.output<typeof artifactsSchema>;

/** The immutable record of one transition. */
export const iterationNodeSchema = z.object({
  id: z.string(),
  chain_id: z.string(),
  parent_id: z.string().nullable(),
  /** The asset of the site before the transition. Null for a root that was created from the goal alone. */
  page_input: z.string().nullable(),
  page_output: z.string(),
  /** The page that the transition worked on. `html_input`, `html_output` and the captures are of this page. */
  path: z.string(),
  html_input: z.string(),
  html_output: z.string(),
  settings: settingsSchema,
  artifacts: artifactsSchema,
  created_at: z.number(),
  /** Not part of the record: the present unsaved edits of this card and of its parent, which `page_output` lacks. */
  drafts: z.array(draftSummarySchema).optional(),
});
export type IterationNode = z.output<typeof iterationNodeSchema>;

export const RUBRIC = ["goal", "layout", "type", "colour", "phone"] as const;

/** The result of running the vision step on a card's output page. */
export const reviewSchema = z.object({
  model: z.string(),
  critique: z.string(),
  /** The points of `critique`, most important first. The designer can add them to a request. */
  points: z.array(z.string()),
  /** `rubric` and `score` are both null if the reply contained no scores. */
  rubric: z.record(z.enum(RUBRIC), z.number()).nullable(),
  score: z.number().nullable(),
  /** Absent if the card has no request or comments, or if the reply did not say. */
  request_check: requestCheckSchema.optional(),
  spend: spendSchema,
});
export type Review = z.output<typeof reviewSchema>;
