import { z } from "zod";
import { draftContentSchema, editDraftSchema } from "../../editing/draft";
import { elementSelectorSchema, viewportWidthSchema } from "../../editing/patch";
import { colorSchemeSchema } from "../../iteration/viewport";
import { assetIdSchema, dataValueSchema, fontSchema, imageValueSchema } from "../../values";
import type { EndpointTable } from "../endpoint";
import { workflowParams } from "./parameters";

export const editDraftEndpoints = {
  listEditDrafts: {
    method: "GET",
    path: "/workflows/:workflowId/edit-drafts",
    summary: "Lists the workflow's drafts, which hold direct edits that are not saved yet.",
    params: workflowParams,
    response: z.array(editDraftSchema),
  },
  saveEditDraft: {
    method: "PUT",
    path: "/workflows/:workflowId/edit-drafts/:nodeId/:sourceId",
    summary: "Replaces the draft of a card, an Original or a layout.",
    description:
      "`sourceId` is the card's id, or the asset of the Original or the layout. `revision` is the revision that you last read, or 0 for a new draft. If the draft has changed since, the response is a `conflict` error.",
    params: { ...workflowParams, nodeId: z.string(), sourceId: z.string().max(200) },
    body: draftContentSchema
      .extend({ revision: z.int().nonnegative() })
      .refine(({ steps, appliedCount }) => appliedCount <= steps.length, {
        path: ["appliedCount"],
        error: "must be at most the number of steps",
      }),
    response: editDraftSchema,
    changesWorkflow: true,
  },
  sampleBackdrop: {
    method: "POST",
    path: "/assets/:assetId/backdrop",
    summary: "Samples the colours behind an element's text, such as those of a photo.",
    description: "`colors` is empty if the text is not visible when the page loads.",
    params: { assetId: assetIdSchema },
    body: z.strictObject({
      path: z.string().optional(),
      selector: elementSelectorSchema,
      width: viewportWidthSchema,
      scheme: colorSchemeSchema.default("light"),
    }),
    response: z.object({ colors: z.array(z.string()) }),
  },
  fillLayout: {
    method: "POST",
    path: "/assets/:assetId/fill",
    summary: "Fills a layout with one row, as a Fill node does, and returns the page.",
    description: "It does not check whether the text fits.",
    params: { assetId: assetIdSchema },
    body: z.strictObject({
      row: dataValueSchema.shape.data,
      images: z.array(imageValueSchema).default([]),
      fonts: z.array(fontSchema).default([]),
      font: z.string().default(""),
    }),
    response: z.object({ asset: assetIdSchema }),
  },
} as const satisfies EndpointTable;
