import { FileArchive, FileCode, FileDiff, FileImage, Files, FileText } from "lucide-react";
import { api } from "../../client/api";
import type { ExportFormat } from "../../core/api/endpoints/assets";
import { isPagePath, isSiteAsset } from "../../core/site-paths";
import type { AssetRef } from "../../core/values";
import { useDocument } from "../../editor/document/document";
import { useEditedEntry } from "../../editor/drafts/edit-drafts";
import { startDownload } from "../../ui/download";
import type { MenuItem } from "../../ui/Menu";
import { showErrorToast, showToast } from "../../ui/toast";
import type { ChainEntryProps } from "./next-step";

/** In a subdirectory of a repository, `git apply` skips every file and reports no error. */
const PATCH_HINT =
  "Run git apply in the repository's root. If the site is in a subfolder, such as dist, add --directory=dist.";

/** Returns the file name under which the one-file page `assetId` was brought in, so that a patch applies to that file. */
function findUploadedName(assetId: string | undefined): string | undefined {
  const assetRefs = useDocument.getState().workflow.nodes.map(({ data }) => data.asset as AssetRef | undefined);
  const name = assetRefs.find((assetRef) => assetId && assetRef?.asset === assetId)?.name;
  return name && isPagePath(name) ? name : undefined;
}

/** Returns the menu items that download the site of `entry` with its unsaved edits, its changes, and its page. */
export function useDownloadItems({ chain, entry }: ChainEntryProps): MenuItem[] {
  const { page, path, card, title } = useEditedEntry(chain, entry) ?? entry;
  if (!page || !path) return [];
  const isSite = isSiteAsset(page);
  const base = chain.original?.page;
  const pageName = base && !isSiteAsset(base) ? findUploadedName(base) : undefined;
  const siteName = card?.name || `${useDocument.getState().workflow.name} ${title.toLowerCase()}`;
  const pageFileName = isSite ? `${siteName} ${path.replace(/\.\w+$/, "").replaceAll("/", "-")}` : siteName;

  const createDownload =
    (query: { format: ExportFormat; base?: string; path?: string; pageName?: string }, fileName: string) => (): void =>
      void api
        .exportPage({ assetId: page, ...query })
        .then(async (response) => startDownload(await response.blob(), fileName))
        .catch(showErrorToast);

  const changeItems: MenuItem[] = [
    {
      label: "Download changed files",
      hint: "since the Original",
      icon: Files,
      run: createDownload({ format: "zip", base, pageName }, `${siteName} changes.zip`),
    },
    {
      label: "Download patch",
      hint: "for git apply",
      icon: FileDiff,
      run(): void {
        createDownload({ format: "patch", base, pageName }, `${siteName}.patch`)();
        showToast(PATCH_HINT);
      },
    },
  ];
  return [
    {
      heading: isSite ? `${title}, whole site` : title,
      label: "Download zip",
      hint: "all files",
      icon: FileArchive,
      run: createDownload({ format: "zip", pageName }, `${siteName}.zip`),
    },
    ...(base && base !== page ? changeItems : []),
    {
      heading: isSite ? `Only ${path}` : undefined,
      label: "Download HTML",
      hint: "one file",
      icon: FileCode,
      run: createDownload({ format: "html", path }, `${pageFileName}.html`),
    },
    {
      label: "Download PNG",
      hint: "full page",
      icon: FileImage,
      run: createDownload({ format: "png", path }, `${pageFileName}.png`),
    },
    { label: "Download PDF", icon: FileText, run: createDownload({ format: "pdf", path }, `${pageFileName}.pdf`) },
  ];
}
