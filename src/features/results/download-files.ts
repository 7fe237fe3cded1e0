import PQueue from "p-queue";
import { api } from "../../client/api";
import { getAssetDownloadUrl } from "../../client/assets";
import { getFileName } from "../../core/workflow/run";
import { useDocument } from "../../editor/document/document";
import { type CurrentFiles, fetchCurrentFiles, type NodeFile } from "../../editor/results/saved-files";
import type { ViewerItem } from "../../editor/session/view";
import { startDownload } from "../../ui/download";
import { showErrorToast, showToast } from "../../ui/toast";
import { formatItemLabel } from "./cells";

export function removeExtension(name: string): string {
  return name.replace(/\.[^.]+$/, "");
}

const downloadQueue = new PQueue({ concurrency: 1 });

/**
 * Passes the current files of `nodeIds` to `download`, because the listed files may be out of date. Calls are queued,
 * since each may start a run.
 */
function enqueueDownload(nodeIds: string[], download: (currentFiles: CurrentFiles) => void): void {
  downloadQueue.add(async () => download(await fetchCurrentFiles(nodeIds))).catch(showErrorToast);
}

/** Downloads the current version of `listedFiles[index]`. */
export function downloadFile(listedFiles: NodeFile[], index: number): void {
  const listedFile = listedFiles[index] as NodeFile;
  enqueueDownload([listedFile.nodeId], ({ files, omission }) => {
    const fileWithSameName = files.find((file) => getFileName(file) === getFileName(listedFile));
    // A file name can change with the node's input. If there is one file before and after, it is the same file.
    const file = fileWithSameName ?? (listedFiles.length === 1 && files.length === 1 ? files[0] : undefined);
    if (file) startDownload(getAssetDownloadUrl(file.asset, removeExtension(getFileName(file))));
    else
      showToast(`Not downloaded. ${omission ?? `“${getFileName(listedFile)}” is no longer one of this node's files.`}`);
  });
}

/** The longest interval between the clicks of a double click. */
const DOUBLE_CLICK_MS = 500;
/** The zips that are being made or have just been downloaded, for which another click is a repetition. */
const recentZipKeys = new Set<string>();

/** Downloads `files` as one zip, by default named after the open workflow. Each `name` has no extension. */
export function downloadZip(
  files: { asset: string; name: string }[],
  name = useDocument.getState().workflow.name,
): void {
  const key = JSON.stringify([name, files]);
  if (recentZipKeys.has(key)) return;
  recentZipKeys.add(key);
  api
    .downloadAssets({ body: { name, files } })
    .then(async (response) => startDownload(await response.blob(), `${name}.zip`))
    .catch(showErrorToast)
    .finally(() => setTimeout(() => recentZipKeys.delete(key), DOUBLE_CLICK_MS));
}

/** Downloads the current files of the Save nodes in `nodeIds`. */
export function downloadFiles(nodeIds: string[]): void {
  enqueueDownload(nodeIds, ({ files, omission }) => {
    if (files.length === 0) return showToast(`Not downloaded. ${omission ?? "There are no files to save."}`);
    downloadZip(files.map((file) => ({ asset: file.asset, name: removeExtension(getFileName(file)) })));
    if (omission) showToast(`Some files were not downloaded. ${omission}`);
  });
}

export function getViewerTitle({ nodeId, label }: ViewerItem): string {
  const node = useDocument.getState().graph.nodes.get(nodeId);
  return `${node?.title ?? nodeId} ${formatItemLabel(node, label)}`.trim();
}

export function downloadViewerItem(item: ViewerItem): void {
  startDownload(getAssetDownloadUrl(item.value.asset, getViewerTitle(item)));
}

export function downloadViewerItems(items: ViewerItem[]): void {
  downloadZip(items.map((item) => ({ asset: item.value.asset, name: getViewerTitle(item) })));
}
