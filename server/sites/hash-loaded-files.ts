import { hash } from "node:crypto";
import type { Site } from "./site";

/** Hashes the page at `path` and the files at `loadedPaths`. A render of the page is valid while this hash is equal. */
export function hashLoadedFiles({ files }: Site, path: string, loadedPaths: readonly string[]): string {
  const assetIds = [path, ...loadedPaths].map((filePath) => files.get(filePath)?.asset);
  // Any new file could answer a request that found none, because the server tries several paths for each.
  const allPaths = assetIds.includes(undefined) ? [...files.keys()].sort() : [];
  return hash("sha256", JSON.stringify([loadedPaths, assetIds, allPaths]));
}
