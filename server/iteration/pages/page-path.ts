import { posix } from "node:path";
import { AppError } from "../../../src/core/errors";
import { formatSuggestion } from "../../../src/core/name-matching";
import { isSiteAsset } from "../../../src/core/site-paths";
import { DEFAULT_PAGE_PATH, Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";

/** Returns `path` as it is spelled in `pagePaths`. Throws if it names none of them. */
export function matchPagePath(pagePaths: readonly string[], path: string): string {
  const normalizedPath = posix.join("/", path.normalize("NFC")).slice(1);
  const match = [path, normalizedPath].find((candidate) => pagePaths.includes(candidate));
  if (match !== undefined) return match;
  const remedy = formatSuggestion(path, [...pagePaths]) || ` Its entry page is “${pagePaths[0]}”.`;
  throw new AppError("invalid", `Invalid "path": the site has no page “${path}”.${remedy}`);
}

/** Returns the page of the page value `asset` that `path` names, or without `path` its entry page. */
export async function resolvePagePath(assets: AssetStore, asset: string | null, path?: string): Promise<string> {
  const pagePaths =
    asset !== null && isSiteAsset(asset) ? (await Site.load(assets, asset)).pagePaths : [DEFAULT_PAGE_PATH];
  return matchPagePath(pagePaths, path || (pagePaths[0] ?? DEFAULT_PAGE_PATH));
}
