import { hash } from "node:crypto";
import { dirname } from "node:path";
import type { AssetStore } from "../../storage/assets/asset-store";
import { listFiles } from "../../storage/assets/list-files";
import type { SitePage } from "../site";

const largestPageSizes = new WeakMap<AssetStore, Promise<number>>();

/** It is measured once, because this release adds no inlined row. `anyAsset` only locates the assets directory. */
function getLargestPageSize(assets: AssetStore, anyAsset: string): Promise<number> {
  const size =
    largestPageSizes.get(assets) ??
    listFiles(dirname(dirname(assets.getPath(anyAsset)))).then((files) =>
      files.reduce((maxBytes, { name, bytes }) => (name.endsWith(".html") ? Math.max(maxBytes, bytes) : maxBytes), 0),
    );
  largestPageSizes.set(assets, size);
  size.catch(() => largestPageSizes.delete(assets));
  return size;
}

/**
 * Release 0.1.0 stored a row as one file, with its images and fonts inline. Returns that form of `row` if the workspace
 * has it, because the verdicts, choices and chains that were paid for are found by its asset id.
 */
export async function findInlinedRow(
  assets: AssetStore,
  row: SitePage,
  buildInlinedHtml: () => Promise<string>,
): Promise<string | undefined> {
  const mediaFiles = [...row.site.files.values()].filter(({ path }) => path !== row.path);
  const mediaBytes = mediaFiles.reduce((sum, { bytes }) => sum + bytes, 0);
  const [firstFile] = mediaFiles;
  // Inlining a large font for each row is slow, and is skipped if no stored page could contain it.
  if (!firstFile || mediaBytes > (await getLargestPageSize(assets, firstFile.asset))) return undefined;
  const asset = `${hash("sha256", await buildInlinedHtml())}.html`;
  return assets.has(asset) ? asset : undefined;
}
