import { z } from "zod";
import { elementSourceSchema } from "../../editing/inspection";
import {
  elementSelectorSchema,
  elementStateSchema,
  patchListSchema,
  patchResultSchema,
  viewportWidthSchema,
} from "../../editing/patch";
import { themeSchema } from "../../editing/theme";
import { fontSchema } from "../../values";
import type { EndpointTable } from "../endpoint";

const assetParams = { assetId: z.string() };
const view = {
  path: z.string().optional().describe("The path of a page of the site. The default is the entry page."),
  width: viewportWidthSchema.optional().describe("The viewport width. The default is the desktop width."),
};

const patchRequestSchema = z
  .strictObject({
    ...view,
    files: z.record(z.string(), z.string()).optional().describe("New text by path, applied before `patches`."),
    patches: patchListSchema.optional(),
    fonts: z.array(fontSchema).optional().describe("Uploaded fonts. Each that the page names is added to the site."),
  })
  .refine(({ files, patches }) => files ?? patches, 'needs "patches" or "files"');
export type PatchRequest = z.output<typeof patchRequestSchema>;

const patchResponseSchema = z.object({
  asset: z.string().describe("The new page value."),
  results: z.array(patchResultSchema).describe("One entry for each patch. A refused patch changes nothing."),
});
export type PatchResponse = z.output<typeof patchResponseSchema>;

const inspectRequestSchema = z.strictObject({
  ...view,
  selector: elementSelectorSchema,
  state: elementStateSchema.optional(),
  properties: z.array(z.string()).max(100).optional(),
});
export type InspectRequest = z.output<typeof inspectRequestSchema>;

export const editingEndpoints = {
  patchPage: {
    method: "POST",
    path: "/assets/:assetId/patch",
    summary: "Applies edits to a page value, and returns the new one. It makes no card.",
    description:
      "Each patch becomes the smallest change to the site's source, and is checked in Chromium. The new page value is kept as long as an upload.",
    params: assetParams,
    body: patchRequestSchema,
    response: patchResponseSchema,
  },
  inspectElement: {
    method: "POST",
    path: "/assets/:assetId/inspect",
    summary: "Returns where an element and its styles are in the site's source.",
    params: assetParams,
    body: inspectRequestSchema,
    response: elementSourceSchema,
  },
  getTheme: {
    method: "GET",
    path: "/assets/:assetId/theme",
    summary: "Lists the colours, fonts and font sizes that a site uses.",
    params: assetParams,
    response: themeSchema,
  },
} as const satisfies EndpointTable;
