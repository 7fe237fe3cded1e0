import type { urlImportEndpoints } from "../../../src/core/api/endpoints/url-imports";
import type { UrlImporter } from "../../library/url-importer";
import type { Handlers } from "../router";

export function createUrlImportHandlers(importer: UrlImporter): Handlers<typeof urlImportEndpoints> {
  return {
    importUrl: ({ body }, { req: request }) => {
      const job = importer.startImport({ ...body, studioHost: request.header("Host") ?? "" });
      return {
        getImmediateResult: () => importer.getImport(job.id),
        waitForResult: () => {
          request.raw.signal.addEventListener("abort", () => job.cancel());
          return job.done;
        },
      };
    },
    getUrlImport: ({ jobId }) => ({
      getImmediateResult: () => importer.getImport(jobId),
      waitForResult: () => importer.waitForImport(jobId),
    }),
    stopUrlImport: ({ jobId }) => importer.stopImport(jobId),
  };
}
