import { z } from "zod";
import { errorInfoSchema } from "../../errors";
import { URL_IMPORT_LIMITS } from "../../url-import";
import type { EndpointTable } from "../endpoint";
import { pageUploadSchema } from "./assets";

const matchSchema = z.number().min(0).max(1);

const pageCopySchema = z.object({
  path: z.string(),
  url: z.string().describe("The page's address, after any redirect."),
  method: z
    .enum(["source", "snapshot"])
    .describe("`source` is the HTML as served, with its scripts. `snapshot` is the rendered document, without them."),
  match: matchSchema.describe("The share of the live page's pixels, plain background aside, that the copy reproduces."),
});
export type PageCopy = z.output<typeof pageCopySchema>;

const importedSiteSchema = pageUploadSchema.extend({
  missing: z.array(z.string()).describe("The addresses of the files that the pages use, but that were not copied."),
  match: matchSchema.describe("The lowest `match` in `copies`."),
  copies: z.array(pageCopySchema).describe("One entry for each page that was visited, with the entry page first."),
  warnings: z.array(z.string()).describe("What the copy lacks, and why."),
});
export type ImportedSite = z.output<typeof importedSiteSchema>;

const urlImportSchema = z.object({
  jobId: z.string(),
  status: z.enum(["running", "done", "failed", "cancelled"]),
  stage: z.string().describe("What the job is doing, for display."),
  result: importedSiteSchema.optional(),
  error: errorInfoSchema.optional(),
});
export type UrlImport = z.output<typeof urlImportSchema>;

const jobParams = { jobId: z.string() };

export const urlImportEndpoints = {
  importUrl: {
    method: "POST",
    path: "/assets/from-url",
    summary: "Copies a page from the web or from a server on this computer, with its files.",
    description: `Send only an address that the user typed: \`url\` is the one origin on this computer or its network that the import may reach. Burnish's own address is a 403, and so is a public one while \`BURNISH_PAGE_NETWORK\` is \`off\`.

With \`?wait=true\`, closing the connection stops the import. See [Importing a web address](url-import.md).`,
    body: z.strictObject({
      url: z.string().max(8_192),
      maxPages: z
        .int()
        .min(1)
        .max(URL_IMPORT_LIMITS.pages)
        .default(1)
        .describe("Above 1, links to other pages of the same origin are followed, nearest first."),
      publicOnly: z.boolean().optional().describe("Refuses every private address, even that of `url`."),
    }),
    response: importedSiteSchema,
    acceptedResponse: urlImportSchema,
  },
  getUrlImport: {
    method: "GET",
    path: "/url-imports/:jobId",
    summary: "Returns the progress of an import from a web address, and then its result or error.",
    description: "With `?wait=true`, it responds when the import has ended. The last 100 imports are kept in memory.",
    params: jobParams,
    response: urlImportSchema,
    canWait: true,
  },
  stopUrlImport: {
    method: "POST",
    path: "/url-imports/:jobId/stop",
    summary: "Stops an import from a web address.",
    params: jobParams,
    response: urlImportSchema,
  },
} as const satisfies EndpointTable;
