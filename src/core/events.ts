import { z } from "zod";
import { errorInfoSchema } from "./errors";
import { screenshotSchema } from "./iteration/capture";
import { stageSchema } from "./iteration/chain";
import { auditStatusSchema } from "./iteration/page-audit";
import { pathSchema, runSummarySchema, stepSchema } from "./workflow/run";

const workflowId = z.string();
const chainId = z.string();
/** True for a step of a run that has `inputs`, which the canvas does not display. */
const hasInputs = z.boolean().optional();

/** An event on `GET /api/events`. Events refer to images by asset id and never contain their bytes. */
export const studioEventSchema = z.discriminatedUnion("type", [
  // The client missed events, so it must refetch everything that it has cached.
  z.object({ type: z.literal("reset") }),
  // A workflow was created, saved, trashed or restored. A `revision` of 0 means that it was deleted.
  z.object({ type: z.literal("workflow"), workflowId, revision: z.number(), trashed: z.boolean() }),
  z.object({ type: z.literal("settings") }),
  // A brand kit was created, saved, deleted or restored, or a workflow chose another one.
  z.object({ type: z.literal("brand-kits") }),
  z.object({ type: z.literal("run"), workflowId, run: runSummarySchema }),
  z.object({ type: z.literal("step"), workflowId, runId: z.string(), step: stepSchema, hasInputs }),
  // `text` is the model output since the previous event. A new `stage` resets the accumulated text.
  z.object({
    type: z.literal("step-progress"),
    workflowId,
    nodeId: z.string(),
    path: pathSchema,
    hasInputs,
    stage: z.string().optional(),
    text: z.string().optional(),
  }),
  // A pin, a restored result or a run changed the results that nodes display.
  z.object({ type: z.literal("results"), workflowId }),
  // A draft of direct edits changed.
  z.object({ type: z.literal("edit-drafts"), workflowId }),
  // An audit is shared by all cards and workflows that have its page, so any of their audits may have changed.
  z.object({ type: z.literal("audit"), path: z.string(), status: auditStatusSchema }),
  // The review file of the version `page` has `doneCount` of its `totalCount` pages.
  z.object({
    type: z.literal("review-file"),
    workflowId,
    page: z.string(),
    doneCount: z.number(),
    totalCount: z.number(),
  }),
  // Only the chain's `feedback` changed.
  z.object({ type: z.literal("chain-feedback"), workflowId, chainId }),
  // Any field of the chain changed.
  z.object({ type: z.literal("chain"), workflowId, chainId }),
  z.object({
    type: z.literal("chain-progress"),
    workflowId,
    chainId,
    take: z.number(),
    stage: stageSchema,
    /** The take's current `firstScreen`. If it is absent, the take has none, as after a rejected reply. */
    firstScreen: screenshotSchema.optional(),
    text: z.string().optional(),
  }),
  // The job whose `jobId` was returned with status 202 has ended.
  z.object({
    type: z.literal("chain-job"),
    workflowId,
    chainId,
    jobId: z.string(),
    iterationId: z.string().optional(),
    error: errorInfoSchema.optional(),
    /** True for a review that was started by the `review` field of a request. */
    isFollowUpReview: z.boolean().optional(),
  }),
]);
export type StudioEvent = z.output<typeof studioEventSchema>;
