import { z } from "zod";
import { agentNameSchema } from "../agents/agent-edit";
import { draftSummarySchema } from "../editing/draft";
import { errorInfoSchema } from "../errors";
import { capSchema, spendSchema } from "../models";
import { pathSchema } from "../workflow/run";
import { captureSchema, screenshotSchema } from "./capture";
import { storedFeedbackSchema } from "./client-feedback";
import { affectedPageSchema, pagePathSchema } from "./pages";
import { artifactsSchema, callRecordSchema, iterationNodeSchema, reviewSchema } from "./record";
import { settingsEditsSchema, settingsSchema } from "./settings";

export const iterateRequestSchema = z.strictObject({
  settings: settingsEditsSchema.default({}),
  /** One entry for each concurrent take: its overrides of `settings`, such as `code_model`. */
  takes: z.array(settingsEditsSchema).min(1).max(8).default([{}]),
  /** Reviews the new card as soon as it is stored. */
  review: z.boolean().optional(),
  /** The page to work on. It defaults to the page of the parent. */
  path: pagePathSchema.optional(),
  /** Carries what the chain has changed so far to the site's other pages, as one card. */
  allPages: z.boolean().optional(),
  /** Set by `burnish mcp`. The card is labelled with it, and its calls count towards the total of all agents. */
  agent: agentNameSchema.optional(),
});
export type IterateRequest = z.input<typeof iterateRequestSchema>;

export const autoRequestSchema = z.strictObject({
  settings: settingsEditsSchema.default({}),
  /** The page to work on. It defaults to the page of the last card. */
  path: pagePathSchema.optional(),
  rounds: z.int().min(1).max(100).default(5),
  targetScore: z.number().min(0).max(100).optional(),
});
export type AutoRequest = z.input<typeof autoRequestSchema>;

export const chainPatchSchema = z.strictObject({
  marked: z.string().nullable().optional(),
  /** False means "Start over": the chain moves to the node's history, and an empty chain replaces it. */
  pinned: z.boolean().optional(),
  /** True restores a chain from the node's history. False also means "Start over". */
  current: z.boolean().optional(),
  /** Dismisses the last failure. */
  failure: z.null().optional(),
});
export type ChainPatch = z.output<typeof chainPatchSchema>;

/** The result of comparing an Auto card with the best page so far. */
export const verdictSchema = z.object({ won: z.boolean(), reason: z.string(), calls: z.array(callRecordSchema) });
export type Verdict = z.output<typeof verdictSchema>;

/** An iteration as the canvas displays it, without the HTML, prompts and replies. */
export const cardSchema = iterationNodeSchema
  .omit({ html_input: true, html_output: true, page_output: true, drafts: true })
  .extend({
    artifacts: artifactsSchema.omit({ calls: true }),
    /** The iteration's `page_output`. */
    page: z.string(),
    /** Null until the background check has determined them. */
    affectedPages: z.array(affectedPageSchema).nullable(),
    name: z.string().nullable(),
    review: reviewSchema.nullable(),
    /** The ids of this card and its siblings, oldest first. */
    takes: z.array(z.string()),
    /** Set for a card that Auto created. */
    verdict: verdictSchema.optional(),
  });
export type Card = z.output<typeof cardSchema>;

/** The chain's input page, which is displayed before the root card. */
export const originalSchema = z.object({
  page: z.string(),
  /** The page of the site that the chain starts on. `capture` and `review` are of this page. */
  path: z.string(),
  /** Null until the page has been rendered. */
  capture: captureSchema.nullable(),
  review: reviewSchema.nullable(),
});

export const stageSchema = z.enum([
  "rendering",
  "critiquing",
  "coding",
  "checking",
  "repairing",
  "comparing",
  "rate-limited",
]);
export type Stage = z.output<typeof stageSchema>;

export const STAGE_NAMES: Record<Stage, string> = {
  rendering: "Rendering the page",
  critiquing: "Writing the critique",
  coding: "Writing the code",
  checking: "Checking the result",
  repairing: "Repairing the reply",
  comparing: "Comparing with the best",
  "rate-limited": "Waiting for the provider’s rate limit",
};

const takeResultSchema = z.enum(["succeeded", "failed"]);
export type TakeResult = z.output<typeof takeResultSchema>;

// Requests are stored without their defaults, so these schemas have the input types.
const iterateRetrySchema: z.ZodType<IterateRequest> = iterateRequestSchema;
const autoRetrySchema: z.ZodType<AutoRequest> = autoRequestSchema;

/** The job that is running on a chain. */
export const chainJobSchema = z.object({
  id: z.string(),
  /** The id of the parent card. Null if the job starts from the Original, or from the goal alone. */
  from: z.string().nullable(),
  /** `result` is set when that take has finished, which may be long before the others. */
  takes: z.array(
    z.object({
      model: z.string(),
      stage: stageSchema,
      /** The first desktop viewport of the new page, while the rest of its record is being made. */
      firstScreen: screenshotSchema.optional(),
      result: takeResultSchema.optional(),
    }),
  ),
  /** The page that the job works on. */
  path: z.string(),
  /** Set for "Apply to all pages". `pages` lists those that need a call, each with its `result` once it has ended. */
  allPages: z
    .object({
      pages: z.array(z.object({ path: z.string(), result: takeResultSchema.optional() })),
      pausedAtCap: capSchema.optional(),
    })
    .optional(),
  /** The requests that wait for this job. Each continues from the card of the one before it. */
  queued: z.array(z.object({ id: z.string(), request: iterateRetrySchema })),
  auto: z.object({ round: z.number(), rounds: z.number(), pausedAtCap: capSchema.optional() }).optional(),
  startedAt: z.number(),
});
export type ChainJob = z.output<typeof chainJobSchema>;

export const chainFailureSchema = errorInfoSchema.extend({
  from: z.string().nullable(),
  calls: z.array(callRecordSchema),
  /** The failed request. If it is sent again, the calls that had finished are replayed from the journal at no cost. */
  retry: iterateRetrySchema.optional(),
  /** The equivalent of `retry` for Auto: the remaining rounds, and the settings edits if no round has won with them. */
  retryAuto: autoRetrySchema.optional(),
  /** The requests that waited for the failed job, in order. None of them was started. */
  queued: z.array(iterateRetrySchema).optional(),
  /** If only some takes failed, the id of one that succeeded. */
  succeededTakeId: z.string().optional(),
});
export type ChainFailure = z.output<typeof chainFailureSchema>;

export const chainSchema = z.object({
  id: z.string(),
  /** Increases with every change to a card. */
  revision: z.number(),
  workflowId: z.string(),
  nodeId: z.string(),
  path: pathSchema,
  /** The initial settings of a root card. */
  settings: settingsSchema,
  original: originalSchema.nullable(),
  /** The cards of the active line, root first. */
  iterations: z.array(cardSchema),
  /** The ids of the inactive takes that follow the end of the active line, oldest first. */
  nextTakes: z.array(z.string()),
  /** The id of the card whose page the node outputs. Null means the last card. */
  marked: z.string().nullable(),
  /** True once the designer has iterated manually. Runs then reuse the chain until "Start over". */
  pinned: z.boolean(),
  /** False for an earlier chain in the node's history. */
  current: z.boolean(),
  job: chainJobSchema.nullable(),
  /** The ids of the cards with a review in progress. The chain's `id` denotes the Original. */
  reviewing: z.array(z.string()),
  /** The error and model calls of the last job, if it failed. The next job clears it. */
  failure: chainFailureSchema.nullable(),
  /** The unsaved edits of the Original and the active cards. Absent if there are none. */
  drafts: z.array(draftSummarySchema).optional(),
  /** What clients have sent back, oldest first. */
  feedback: z.array(storedFeedbackSchema),
  /** Why the last Auto job stopped. */
  autoOutcome: z.string().nullable(),
  /** The total of all takes and reviews, including inactive ones. */
  spend: spendSchema,
  createdAt: z.number(),
});
export type Chain = z.output<typeof chainSchema>;

/**
 * The response of `GET /api/chains/:id?since=<revision>`. A card that is unchanged since `revision` is sent as its id.
 */
export const chainUpdateSchema = chainSchema.extend({ iterations: z.array(z.union([cardSchema, z.string()])) });
export type ChainUpdate = z.output<typeof chainUpdateSchema>;

/** Whether one take of `job` has been committed while the others are still running. */
export function hasFinishedTake(job: ChainJob | null): boolean {
  return job !== null && !job.auto && job.takes.some(({ result }) => result === "succeeded");
}
