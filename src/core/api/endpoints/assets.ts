import { z } from "zod";
import { AUDIT_WIDTHS } from "../../audit";
import { colorSchemeSchema, DEFAULT_VIEWPORT } from "../../iteration/viewport";
import { LIMITS } from "../../limits";
import { assetIdSchema, fontValueSchema, imageValueSchema, pageValueSchema } from "../../values";
import { type EndpointTable, emptyObjectSchema } from "../endpoint";

const assetParams = { assetId: z.string() };
const pagePathSchema = z.string().optional().describe("The path of a page of the site. The default is the entry page.");

export const siteFileSchema = z.object({ path: z.string(), asset: assetIdSchema, bytes: z.number() });
export type SiteFile = z.output<typeof siteFileSchema>;

export const pageUploadSchema = pageValueSchema.extend({
  path: z.string().describe("The path of the entry page."),
  pages: z.array(z.string()).describe("The path of every page, with the entry page first."),
  missing: z.array(z.string()).describe("The files that the pages refer to, but that were not uploaded with them."),
  skipped: z.array(z.string()).describe("The paths that were not imported, such as `.git/` and `.env`."),
});
export type PageUpload = z.output<typeof pageUploadSchema>;

export const uploadSchema = z.discriminatedUnion("type", [imageValueSchema, fontValueSchema, pageUploadSchema]);
export type Upload = z.output<typeof uploadSchema>;

const exportFormatSchema = z.enum(["html", "zip", "patch", "png", "pdf"]);
export type ExportFormat = z.output<typeof exportFormatSchema>;

function createWidthSchema<const Width extends number>(widths: readonly Width[]): z.ZodType<Width, Width> {
  return z.coerce.number<Width>().pipe(z.literal(widths));
}

export const assetEndpoints = {
  uploadAsset: {
    method: "POST",
    path: "/assets",
    summary: "Stores an image, a font, a page or a zipped site.",
    description:
      "A site may have 500 MB if `name` ends in `.zip`. An SVG with flowed text, a mesh gradient, a hatch, `<solidColor>` or `<tref>` is rejected. A workflow zip that contains one still imports.",
    query: {
      name: z.string().optional().describe("The file name, such as `photo.jpg`."),
      as: z.literal("page").optional().describe("Imports an SVG as a layout instead of an image."),
    },
    body: { maxBytes: LIMITS.imageBytes, maxZipBytes: LIMITS.siteBytes },
    response: uploadSchema,
  },
  getAsset: {
    method: "GET",
    path: "/assets/:assetId",
    summary: "Returns an asset's file.",
    description: "For a site, returns its entry page as one self-contained file.",
    params: assetParams,
    query: {
      download: z
        .string()
        .optional()
        .describe(
          "A file name without its extension. The file is downloaded as a Save node would write it, and a site as a zip.",
        ),
    },
    response: { contentTypes: ["image/*", "font/*", "text/*", "application/*"] },
  },
  listFiles: {
    method: "GET",
    path: "/assets/:assetId/files",
    summary: "Lists the files of a site, sorted by path.",
    description: "A page that is one HTML file has the one path `index.html`.",
    params: assetParams,
    response: z.array(siteFileSchema),
  },
  getSiteText: {
    method: "GET",
    path: "/assets/:assetId/text",
    summary: "Returns a text file of a site in UTF-8, whatever its own encoding.",
    params: assetParams,
    query: { path: z.string().optional().describe("The path of the file. The default is the entry page.") },
    response: { contentTypes: ["text/plain"] },
  },
  getThumbnail: {
    method: "GET",
    path: "/assets/:assetId/thumbnail",
    summary: "Returns a thumbnail of an image or a page, at most `width` pixels wide.",
    params: assetParams,
    query: {
      width: createWidthSchema([96, 256, 512, 1024]).default(512),
      path: pagePathSchema,
      animation: z
        .enum(["play", "still"])
        .default("play")
        .describe("With `still`, an animation gives its first frame."),
      version: z.string().optional().describe("The server ignores it. The studio sets it to bypass cached thumbnails."),
    },
    response: { contentTypes: ["image/jpeg", "image/webp"] },
  },
  getScreenshot: {
    method: "GET",
    path: "/assets/:assetId/screenshot",
    summary: "Returns a full-page screenshot of a page at any width, in light or dark mode.",
    params: assetParams,
    query: {
      path: pagePathSchema,
      width: z.coerce
        .number<number>()
        .int()
        .min(AUDIT_WIDTHS.min)
        .max(AUDIT_WIDTHS.max)
        .default(DEFAULT_VIEWPORT.width)
        .describe("The width of the viewport, in pixels."),
      scheme: colorSchemeSchema.default(DEFAULT_VIEWPORT.scheme).describe("The value of `prefers-color-scheme`."),
    },
    response: { contentTypes: ["image/png"] },
  },
  exportPage: {
    method: "GET",
    path: "/assets/:assetId/export",
    summary: "Downloads a site, its changes, or one of its pages.",
    description:
      "`zip` has every file at its own path, or with `base` only the new and changed files. `patch` needs `base`, and is for `git apply` in the root of `base`. `html`, `png` and `pdf` give the page at `path`.",
    params: assetParams,
    query: {
      format: exportFormatSchema.default("html"),
      name: z.string().optional().describe("The file name, without its extension."),
      path: pagePathSchema,
      base: assetIdSchema.optional().describe("The version of the site that a `patch` or a `zip` is relative to."),
      pageName: z
        .string()
        .optional()
        .describe(
          "The name in a `patch` or a `zip` of a page that was uploaded as one file. The default is `index.html`.",
        ),
    },
    response: { contentTypes: ["text/html", "application/zip", "text/x-diff", "image/png", "application/pdf"] },
  },
  getPreview: {
    method: "GET",
    path: "/previews/:assetId",
    summary: "Redirects to the live preview of a page, which has an origin of its own.",
    description:
      "That origin serves the site's files at their own paths, and adds the script that places comments to each page.",
    params: assetParams,
    query: { path: pagePathSchema },
    response: { contentTypes: ["text/html"] },
  },
  getFirstScreen: {
    method: "GET",
    path: "/first-screens/:assetId/:width",
    summary: "Returns the top of a full-page screenshot, `width` pixels wide.",
    params: { ...assetParams, width: createWidthSchema([256, 512, 1024]) },
    response: { contentTypes: ["image/webp"] },
  },
  downloadAssets: {
    method: "POST",
    path: "/downloads",
    summary: "Downloads several assets as one zip.",
    body: z.object({
      name: z.string().default(""),
      files: z
        .array(z.object({ asset: assetIdSchema, name: z.string().default("") }))
        .min(1)
        .max(LIMITS.steps),
    }),
    response: { contentTypes: ["application/zip"] },
  },
  retainDraftAssets: {
    method: "PUT",
    path: "/draft-assets/:browserId",
    summary: "Protects assets from garbage collection until the same `browserId` reports others.",
    description: "The studio uses it for the images in drafts.",
    params: { browserId: z.string() },
    body: z.strictObject({ assets: z.array(assetIdSchema) }),
    response: emptyObjectSchema,
  },
} as const satisfies EndpointTable;
