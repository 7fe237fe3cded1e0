import type { PageUpload } from "../../core/api/endpoints/assets";
import { AppError } from "../../core/errors";
import { formatNames } from "../../core/format";
import { LIMITS } from "../../core/limits";
import { describeSkippedPaths, selectSiteFiles, zipSiteFiles } from "../../core/site-files";
import { isPagePath, isSiteAsset } from "../../core/site-paths";
import { showErrorToast, showToast } from "../../ui/toast";
import { getRelativePath, getRootDirectory, toSelectedFile } from "./directories";

/** Returns whether `files` are a site, as opposed to unrelated files. Every directory with a page is one. */
export async function isSite(files: File[]): Promise<boolean> {
  const pages = files.filter(({ name }) => isPagePath(name));
  if (pages.length === 0) return false;
  if (files.some((file) => getRootDirectory(file) || /\.(css|m?js)$/i.test(file.name))) return true;
  if (files.length === 1) return false;
  const html = (await Promise.all(pages.map((page) => page.slice(0, LIMITS.pageBytes).text()))).join();
  const isReferenced = ({ name }: File): boolean => html.includes(name) || html.includes(encodeURI(name));
  const otherFiles = files.filter((file) => !pages.includes(file));
  return otherFiles.length > 0 ? otherFiles.every(isReferenced) : pages.some(isReferenced);
}

/** Returns a zip of the site that `files` are, named after its directory or else its first page. */
export async function zipSite(files: File[]): Promise<File> {
  const rootDirectory = getRootDirectory(files[0]);
  const hasOneRoot = rootDirectory && files.every((file) => getRootDirectory(file) === rootDirectory);
  const name = hasOneRoot
    ? rootDirectory
    : (files.find(({ name }) => isPagePath(name)) ?? files[0])?.name.replace(/\.\w+$/, "");
  const candidates = files.map((file) =>
    toSelectedFile(file, getRelativePath(file).slice(hasOneRoot ? rootDirectory.length + 1 : 0)),
  );
  const selection = await selectSiteFiles((isSkipped) => candidates.filter(({ path }) => !isSkipped(path)));
  const zip = await zipSiteFiles(selection.files);
  if (selection.skipped.length > 0) showToast(describeSkippedPaths(selection.skipped));
  return new File([zip], `${name}.zip`);
}

/** Reports the files that were left out of `upload`, and those that its pages refer to and it does not have. */
export function showUploadWarnings({ asset, name, missing, skipped }: PageUpload): void {
  if (skipped.length > 0) showToast(describeSkippedPaths(skipped));
  if (missing.length === 0) return;
  const remedy = isSiteAsset(asset) ? "" : " Drop a folder or zip that holds them all.";
  const message = `${name} asks for ${formatNames(missing)}, which did not come with it.${remedy}`;
  showErrorToast(new AppError("not-found", message));
}
