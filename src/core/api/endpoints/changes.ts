import { z } from "zod";
import { changeSchema, changeSelectionShape, lastChangeSchema, offeredChangeSchema } from "../../editing/changes";
import { pagePathSchema } from "../../iteration/pages";
import { assetIdSchema } from "../../values";
import type { EndpointTable } from "../endpoint";

const iterationParams = { iterationId: z.string() };
const selectionSchema = z.strictObject(changeSelectionShape);

const PREVIEW = {
  method: "POST",
  description:
    "`to` has `revert` and `apply`, as an edit request does. With `page`, a draft that already has the selection `from`, the other edits of that draft are kept. It is a 409 `conflict` if two changes alter the same thing differently.",
  body: z.strictObject({ page: assetIdSchema.optional(), from: selectionSchema.default({}), to: selectionSchema }),
  response: z.object({ asset: z.string() }),
} as const;

export const changeEndpoints = {
  listChanges: {
    method: "GET",
    path: "/iterations/:iterationId/changes",
    summary: "Splits what the card did into changes, each of which can be taken back or added to another card.",
    description: "No model is called. A card that was written from the goal alone has none.",
    params: iterationParams,
    response: z.array(changeSchema),
  },
  listOfferedChanges: {
    method: "GET",
    path: "/iterations/:iterationId/changes/offers",
    summary: "Says for each visible change of the card whether it can be added to another page or site.",
    description:
      "If `status` is `partial`, the rest of the change can be added: give the ids of its `conflictingParts` as `without` in its entry of `apply`.",
    params: iterationParams,
    query: { page: assetIdSchema.describe("The asset of the page value that would get the changes.") },
    response: z.array(offeredChangeSchema),
  },
  previewCardChanges: {
    ...PREVIEW,
    path: "/iterations/:iterationId/changes/preview",
    summary: "Stores the card's page with changes taken back or added, without making a card.",
    params: iterationParams,
  },
  previewOriginalChanges: {
    ...PREVIEW,
    path: "/chains/:chainId/changes/preview",
    summary: "Stores the Original with changes added, without making a card.",
    params: { chainId: z.string() },
  },
  getLastChange: {
    method: "GET",
    path: "/iterations/:iterationId/last-change",
    summary: "Finds the last card, up to this one, that changed an element's markup or a rule that styles it.",
    description: "`change` is null if no card did, or if the page's HTML has no such element.",
    params: iterationParams,
    query: {
      selector: z.string().min(1).describe("A CSS selector for the element."),
      path: pagePathSchema.optional().describe("The page. It defaults to the one that the card is on."),
    },
    response: z.object({ change: lastChangeSchema.nullable() }),
  },
  mergePage: {
    method: "POST",
    path: "/assets/:assetId/merge",
    summary: "Stores the page value with the edits that lead from `base` to `edited`, without making a card.",
    description: "It is a 409 `conflict` if the page value has changed the same thing in another way.",
    params: { assetId: assetIdSchema },
    body: z.strictObject({ base: assetIdSchema, edited: assetIdSchema }),
    response: z.object({ asset: z.string() }),
  },
  followSelectors: {
    method: "POST",
    path: "/assets/:assetId/follow-selectors",
    summary:
      "Finds the elements that selectors match in another version of a page, and returns their selectors in this one.",
    description:
      "A selector is null if its element is gone. One that only a script's elements match is returned as it is.",
    params: { assetId: assetIdSchema },
    body: z.strictObject({
      from: assetIdSchema.describe("The page value in which `selectors` are valid."),
      path: pagePathSchema,
      selectors: z.array(z.string().min(1)).max(1_000),
    }),
    response: z.object({ selectors: z.array(z.string().nullable()) }),
  },
} as const satisfies EndpointTable;
