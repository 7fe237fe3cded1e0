import type { FileChanges, Site } from "../../sites/site";
import { mergeText } from "./merge-text";

/** Adds the changes from `base` to `edited` to `current`. Returns undefined if they conflict with those of `current`. */
export async function mergeSites(base: Site, current: Site, edited: Site): Promise<Site | undefined> {
  const changes: FileChanges = {};
  for (const path of edited.listChangedPaths(base)) {
    const [baseAsset, currentAsset, editedAsset] = [base, current, edited].map(({ files }) => files.get(path)?.asset);
    if (currentAsset === editedAsset) continue;
    if (currentAsset === baseAsset) {
      changes[path] = editedAsset ? { asset: editedAsset } : null;
      continue;
    }
    if (!baseAsset || !currentAsset || !editedAsset) return undefined;
    const text = mergeText(await base.readText(path), await current.readText(path), await edited.readText(path));
    if (text === undefined) return undefined;
    changes[path] = text;
  }
  return current.withFiles(changes);
}
