import { z } from "zod";
import { changeSelectionShape } from "../../editing/changes";
import { patchListSchema } from "../../editing/patch";
import {
  autoRequestSchema,
  cardSchema,
  chainPatchSchema,
  chainSchema,
  chainUpdateSchema,
  iterateRequestSchema,
} from "../../iteration/chain";
import {
  allPagesEstimateSchema,
  MAX_AUTOMATIC_PAGE_CHECKS,
  pagePathSchema,
  pageSummarySchema,
  renderedPageSchema,
} from "../../iteration/pages";
import { iterationNodeSchema, reviewSchema } from "../../iteration/record";
import { spendSchema } from "../../models";
import { assetIdSchema } from "../../values";
import type { EndpointTable } from "../endpoint";
import { workflowParams } from "./parameters";

const { settings, path, ...autoLimits } = autoRequestSchema.shape;

const editRequestSchema = z
  .strictObject({
    html: z.string().regex(/\S/, "is empty; a card needs a page").optional(),
    /** The new text of each file, by path. A path that the site lacks creates a file. */
    files: z.record(z.string(), z.string()).optional(),
    /** A page value that replaces the source's, such as the result of `POST /assets/:assetId/patch`. */
    page: assetIdSchema.regex(/\.(html|site)$/, "is not a page or a site").optional(),
    ...changeSelectionShape,
    /** Applied last. If one is refused, no card is made. */
    patches: patchListSchema.optional(),
    /** The card's summary. By default it describes `patches`. */
    summary: z.string().trim().min(1).max(2000).optional(),
    path,
    settings,
  })
  .refine(
    ({ html, page, patches, files = {}, revert = [], apply = [] }) =>
      (html ?? page ?? patches) !== undefined || Object.keys(files).length + revert.length + apply.length > 0,
    'needs "html", "page", "patches", "revert", "apply", or "files" with at least one file',
  )
  .refine(
    ({ page, revert, apply }) => !page || !(revert ?? apply),
    'takes "page", or "revert" and "apply", but not both',
  );
export type EditRequest = z.output<typeof editRequestSchema>;

/** The response with status 202 to a request that starts a job on a chain. */
export const acceptedJobSchema = z.object({ id: z.string(), chain_id: z.string(), workflow_id: z.string() });
export type AcceptedJob = z.output<typeof acceptedJobSchema>;

const chainParams = { chainId: z.string() };
const iterationParams = { iterationId: z.string() };

const READS_SAVED_SETTINGS =
  "It first reads the saved settings of the Iterate node. `chain_id` in the response is the chain that the node then has.";

const CHAIN_JOB = { method: "POST", acceptedResponse: acceptedJobSchema, changesWorkflow: true } as const;

// Each of these actions starts either from a card or from the chain's Original.
const ITERATE = { ...CHAIN_JOB, body: iterateRequestSchema, response: iterationNodeSchema };
const EDIT = {
  ...CHAIN_JOB,
  body: editRequestSchema,
  response: iterationNodeSchema,
};
const REVIEW = {
  ...CHAIN_JOB,
  body: z.strictObject({ settings, path, fresh: z.boolean().default(false) }),
  response: reviewSchema,
};
const CANCEL_REVIEW = { method: "POST", response: chainSchema, changesWorkflow: true } as const;
const LIST_PAGES = { method: "GET", response: z.array(pageSummarySchema) } as const;
const GET_PAGE = {
  method: "GET",
  description: "The page is rendered unless a capture of the same files is stored.",
  query: { path: pagePathSchema.optional().describe("The page. It defaults to the one that the card or chain is on.") },
  response: renderedPageSchema,
} as const;

export const iterationEndpoints = {
  createChain: {
    method: "POST",
    path: "/chains",
    summary: "Creates a chain with its first card, and a workflow that shows it.",
    description:
      "It starts from `html`, or from the uploaded page or site `page`, on its entry page or on `path`. With neither, the page is written from the goal alone. The response is the root `IterationNode`. With `auto`, Auto runs instead, and the response is the chain.",
    body: z.strictObject({
      html: z.string().nullish(),
      page: assetIdSchema.optional(),
      path,
      name: z.string().optional(),
      settings,
      auto: z.strictObject(autoLimits).optional(),
    }),
    response: z.union([iterationNodeSchema, chainSchema]),
    acceptedResponse: acceptedJobSchema,
  },
  iterateFromCard: {
    ...ITERATE,
    path: "/iterations/:iterationId/iterate",
    summary: "Makes the next card from this one.",
    description:
      "`settings` holds only the edits, and the other settings are inherited. `takes` holds one set of edits for each take. With several takes, the job's `id` names the first take to finish, not the first in order. With `review: true`, the new card is reviewed as soon as it is stored. `path` continues on another page of the site. `allPages: true` carries the changes so far to the other pages, as one card; its calls pause at the spending cap. The `id` of a running job can stand for its card: the request then waits for that job, and if the job fails, it is kept in the chain's `failure.queued`.",
    params: iterationParams,
  },
  editCard: {
    ...EDIT,
    path: "/iterations/:iterationId/edit",
    summary: "Makes the next card from files that were edited by hand, with no model call.",
    description:
      "`html` replaces the page at `path`, and `files` replaces or creates any text files. Before them, `page` replaces the whole page value, or `revert` and `apply` take changes back and add those of other cards. `patches` come last; if one is refused, no card is made, and the error has the `results`. The new card passes `settings` on to later cards. A request or comments in them are ignored.",
    params: iterationParams,
  },
  reviewCard: {
    ...REVIEW,
    path: "/iterations/:iterationId/review",
    summary: "Reviews the card's page.",
    description: "With `fresh: true`, a stored review is not reused, and the new review replaces it.",
    params: iterationParams,
  },
  cancelCardReview: {
    ...CANCEL_REVIEW,
    path: "/iterations/:iterationId/review/cancel",
    summary: "Stops the card's review, and any step that waits for it.",
    params: iterationParams,
  },
  iterateFromOriginal: {
    ...ITERATE,
    path: "/chains/:chainId/iterate",
    summary: "Makes a first card from the Original.",
    description: READS_SAVED_SETTINGS,
    params: chainParams,
  },
  editOriginal: {
    ...EDIT,
    path: "/chains/:chainId/edit",
    summary: "Makes a first card from a copy of the Original that was edited by hand.",
    description: READS_SAVED_SETTINGS,
    params: chainParams,
  },
  reviewOriginal: {
    ...REVIEW,
    path: "/chains/:chainId/review",
    summary: "Reviews the Original.",
    params: chainParams,
  },
  cancelOriginalReview: {
    ...CANCEL_REVIEW,
    path: "/chains/:chainId/review/cancel",
    summary: "Stops the Original's review, and any step that waits for it.",
    params: chainParams,
  },
  listCardPages: {
    ...LIST_PAGES,
    path: "/iterations/:iterationId/pages",
    summary: "Lists the pages of the card's site, with which of them changed and what their checks found.",
    description:
      "It renders nothing. In a large site, the other pages are `checking` until it is known which of them changed. With `?wait=true`, it responds when no page is `checking` any more.",
    params: iterationParams,
    canWait: true,
  },
  checkCardPages: {
    ...LIST_PAGES,
    method: "POST",
    path: "/iterations/:iterationId/pages/check",
    summary: "Checks the changed pages that are `unchecked` or `failed`, in the background.",
    description: `A card checks the first ${MAX_AUTOMATIC_PAGE_CHECKS} pages that it affects by itself. \`paths\` limits the request to those pages.`,
    params: iterationParams,
    body: z.strictObject({ paths: z.array(pagePathSchema).optional() }),
    canWait: true,
    changesWorkflow: true,
  },
  getCardPage: {
    ...GET_PAGE,
    path: "/iterations/:iterationId/page",
    summary: "Returns the capture and the review of one page of the card's site.",
    params: iterationParams,
  },
  listOriginalPages: {
    ...LIST_PAGES,
    path: "/chains/:chainId/pages",
    summary: "Lists the pages of the Original, without rendering any.",
    params: chainParams,
  },
  getOriginalPage: {
    ...GET_PAGE,
    path: "/chains/:chainId/page",
    summary: "Returns the capture and the review of one page of the Original.",
    params: chainParams,
  },
  estimateAllPages: {
    method: "GET",
    path: "/iterations/:iterationId/all-pages-estimate",
    summary: "Says which pages `allPages: true` would change from this card, which need a call, and at what cost.",
    params: iterationParams,
    query: { code_model: z.string().optional().describe("It defaults to the card's code model.") },
    response: allPagesEstimateSchema,
  },
  getIteration: {
    method: "GET",
    path: "/iterations/:iterationId",
    summary: "Returns an iteration, active or not, with both pages as strings.",
    description:
      "The `id` of a job is the id of the iteration that it makes. While the job runs, this is a 404, unless `?wait=true` waits for it. If the job failed, the response is its error.",
    params: iterationParams,
    response: iterationNodeSchema,
    canWait: true,
  },
  listIterationChildren: {
    method: "GET",
    path: "/iterations/:iterationId/children",
    summary: "Lists the iteration's active children, of which there is at most one.",
    params: iterationParams,
    response: z.array(iterationNodeSchema),
  },
  renameIteration: {
    method: "PATCH",
    path: "/iterations/:iterationId",
    summary: "Names a card, or removes its name.",
    params: iterationParams,
    body: z.strictObject({ name: z.string().max(200).nullable() }),
    response: cardSchema,
    changesWorkflow: true,
  },
  activateIteration: {
    method: "POST",
    path: "/iterations/:iterationId/activate",
    summary: "Puts a take, and the cards that followed it, back on the active line.",
    description: "It is a 409 `busy` if that would remove the parent of a running job's card from the active line.",
    params: iterationParams,
    response: iterationNodeSchema,
    changesWorkflow: true,
  },
  deactivateIteration: {
    method: "POST",
    path: "/iterations/:iterationId/deactivate",
    summary: "Removes a card, and the cards that follow it, from the active line.",
    description: "They are kept as an inactive take. It is a 409 `busy` while the chain has a running job.",
    params: iterationParams,
    response: iterationNodeSchema,
    changesWorkflow: true,
  },
  getChain: {
    method: "GET",
    path: "/chains/:chainId",
    summary: "Returns a chain with its active line, without page bodies.",
    params: chainParams,
    query: {
      since: z.coerce
        .number<number>()
        .int()
        .optional()
        .describe("A revision of the chain. A card that has not changed since then is returned as its id alone."),
    },
    response: chainUpdateSchema,
  },
  listCards: {
    method: "GET",
    path: "/chains/:chainId/cards",
    summary: "Lists every card of a chain, including inactive takes.",
    params: chainParams,
    response: z.array(cardSchema),
  },
  updateChain: {
    method: "PATCH",
    path: "/chains/:chainId",
    summary: "Changes which card the chain outputs, and whether it is pinned or current.",
    description:
      '`pinned: false` is "Start over". Setting `marked` is a 409 `busy` if that would remove the parent of a running job\'s card from the active line.',
    params: chainParams,
    body: chainPatchSchema,
    response: chainSchema,
    changesWorkflow: true,
  },
  startAuto: {
    ...CHAIN_JOB,
    path: "/chains/:chainId/auto",
    summary: "Runs Auto on a chain.",
    description: `With \`?wait=true\`, it responds when Auto has ended or has paused at the spending cap. On a chain with no card, it reads the saved settings as \`POST /chains/:chainId/iterate\` does.`,
    params: chainParams,
    body: autoRequestSchema,
    response: chainSchema,
  },
  cancelChainJob: {
    method: "POST",
    path: "/chains/:chainId/cancel",
    summary: "Stops the chain's running job.",
    params: chainParams,
    response: chainSchema,
  },
  continueChainJob: {
    method: "POST",
    path: "/chains/:chainId/continue",
    summary: 'Lets Auto or "Apply to all pages" continue past the spending cap.',
    params: chainParams,
    response: chainSchema,
    changesWorkflow: true,
  },
  estimateIteration: {
    method: "GET",
    path: "/iteration-estimate",
    summary: "Estimates the cost of one card.",
    description: "An empty model name stands for the default model.",
    query: { code_model: z.string().default(""), vision_model: z.string().default("") },
    response: spendSchema,
  },
  listChains: {
    method: "GET",
    path: "/workflows/:workflowId/chains",
    summary: "Lists a workflow's chains, both current and earlier.",
    params: workflowParams,
    response: z.array(chainSchema),
  },
} as const satisfies EndpointTable;
