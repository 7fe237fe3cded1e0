import { z } from "zod";
import {
  BRAND_LIMITS,
  brandDraftSchema,
  brandFormatSchema,
  brandKitSchema,
  storedBrandKitSchema,
} from "../../brand/kit";
import type { EndpointTable } from "../endpoint";

const kitParams = { kitId: z.string() };

export const brandKitEndpoints = {
  listBrandKits: {
    method: "GET",
    path: "/brand-kits",
    summary: "Lists the workspace's brand kits by name, including deleted ones.",
    description: "A workflow uses the kit whose id is its `context.brand`. See [Brand kits](../guide/brand.md).",
    response: z.array(storedBrandKitSchema),
  },
  createBrandKit: {
    method: "POST",
    path: "/brand-kits",
    summary: "Stores a new brand kit.",
    description: "Upload its font files and logos first.",
    body: brandKitSchema,
    response: storedBrandKitSchema,
  },
  readBrandFile: {
    method: "POST",
    path: "/brand-kits/read",
    summary: "Reads a DESIGN.md, a W3C design-token file or a PDF guide as a kit. It stores nothing.",
    query: { name: z.string().optional().describe("The file's name, which names a kit that has no name of its own.") },
    body: { maxBytes: BRAND_LIMITS.pdfBytes },
    response: brandDraftSchema,
  },
  readSiteBrand: {
    method: "GET",
    path: "/assets/:assetId/brand-kit",
    summary: "Reads the theme, the font files and the logo of a page or site as a kit, which it does not store.",
    params: { assetId: z.string() },
    response: brandDraftSchema,
  },
  saveBrandKit: {
    method: "PUT",
    path: "/brand-kits/:kitId",
    summary: "Replaces a kit, in every workflow that uses it.",
    description:
      "`revision` is the revision that you last read. If the kit has changed since, the response is a `conflict` error.",
    params: kitParams,
    body: z.strictObject({ revision: z.int(), kit: brandKitSchema }),
    response: storedBrandKitSchema,
  },
  trashBrandKit: {
    method: "DELETE",
    path: "/brand-kits/:kitId",
    summary: "Marks a kit as deleted. The workflows that use it keep it.",
    params: kitParams,
    response: storedBrandKitSchema,
  },
  restoreBrandKit: {
    method: "POST",
    path: "/brand-kits/:kitId/restore",
    summary: "Returns a deleted kit to the library.",
    params: kitParams,
    response: storedBrandKitSchema,
  },
  exportBrandKit: {
    method: "POST",
    path: "/brand-kits/export",
    summary: "Writes a kit as a DESIGN.md, a W3C design-token file or CSS variables.",
    query: { format: brandFormatSchema },
    body: brandKitSchema,
    response: { contentTypes: ["text/markdown", "application/json", "text/css"] },
  },
} as const satisfies EndpointTable;
