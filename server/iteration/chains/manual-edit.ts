import type { EditRequest } from "../../../src/core/api/endpoints/iterations";
import { summarizeEdits } from "../../../src/core/editing/patch";
import { AppError } from "../../../src/core/errors";
import type { Font } from "../../../src/core/values";
import type { SiteEditor } from "../../sites/editing/site-editor";
import { createSinglePage, Site, type SitePage } from "../../sites/site";
import { addWorkflowFonts } from "../../sites/workflow-fonts";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { ChangeService } from "../changes/change-service";
import type { IterationSource } from "./iteration-source";

/** Returns the source's page in the site that has the edited files. Throws an `invalid` error for an unusable edit. */
export async function applyManualEdit(
  assets: AssetStore,
  { page: sourcePage, path }: IterationSource,
  { html, files = {}, page = sourcePage ?? undefined }: EditRequest,
  fonts: readonly Font[],
): Promise<SitePage> {
  if (html !== undefined && Object.hasOwn(files, path) && files[path] !== html)
    throw new AppError("invalid", `"html" and "files" give different texts for “${path}”. Send only one of them.`);
  const changes = html === undefined ? files : { ...files, [path]: html };
  const pageHtml = Object.hasOwn(changes, path) ? changes[path] : undefined;
  if (pageHtml?.trim() === "" || (pageHtml === undefined && !page))
    throw new AppError("invalid", `Invalid "files": “${path}” is empty or missing; a card needs a page.`);
  const site = !page ? (await createSinglePage(assets, pageHtml ?? "")).site : await Site.load(assets, page);
  return addWorkflowFonts(await (await site.withFiles(changes)).getPage(path), fonts);
}

/** Does the part of an edit request that can be refused, before the request has a job. */
export class ManualEditResolver {
  constructor(
    private readonly assets: AssetStore,
    private readonly editor: SiteEditor,
    private readonly changes: ChangeService,
  ) {}

  /** Returns a request for `applyManualEdit`, in which a page value replaces `revert`, `apply` and `patches`. */
  async resolveRequest(source: IterationSource, request: EditRequest, fonts?: Font[]): Promise<EditRequest> {
    const { patches, revert = [], apply = [], path, settings } = request;
    const hasSelection = revert.length + apply.length > 0;
    const summaries: string[] = [];
    const getPage = async (): Promise<SitePage> => {
      if (!hasSelection) return applyManualEdit(this.assets, source, request, []);
      const { site, summary } = await this.changes.mixChanges(source, request);
      summaries.push(summary);
      return applyManualEdit(this.assets, source, { ...request, page: await site.save() }, []);
    };
    if (!hasSelection && !patches) return getPage().then(() => request);

    const { asset, results } = await this.editor.patchPage(getPage, { patches, fonts }, new AbortController().signal);
    if (request.html ?? request.files) summaries.push("Edited by hand.");
    for (const [index, result] of results.entries()) {
      if (result.status === "refused")
        throw new AppError("invalid", `Invalid "patches.${index}": ${result.message}`, { results });
      summaries.push(result.summary);
    }
    return { page: asset, summary: request.summary ?? summarizeEdits(summaries), path, settings };
  }
}
