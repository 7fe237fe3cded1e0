import { AppError } from "../../src/core/errors";
import { isSiteAsset } from "../../src/core/site-paths";
import { readSiteFiles } from "../sites/export";
import { Site } from "../sites/site";
import { type OutputFile, streamZip } from "../sites/zip-stream";
import { getAssetFile } from "./asset-file";
import { generateAlternativeNames, sanitizeFileStem } from "./file-names";

/** The zip format stores the number of entries in 16 bits. */
const MAX_ENTRY_COUNT = 65_535;

/** Streams a zip of `files`, as a Save node would write them: a site as a directory, and any other asset as a file. */
export async function zipAssets(
  stores: Parameters<typeof getAssetFile>[0],
  files: readonly { asset: string; name: string }[],
): Promise<ReadableStream<Uint8Array>> {
  // An error cannot be reported once the zip has begun to stream, so every asset is verified first.
  const sitesByAsset = new Map<string, Site>();
  let entryCount = 0;
  for (const { asset } of files) {
    stores.assets.verifyAsset(asset);
    const site = isSiteAsset(asset) ? await Site.load(stores.assets, asset) : undefined;
    if (site && !site.isStandalone) sitesByAsset.set(asset, site);
    entryCount += sitesByAsset.get(asset)?.files.size ?? 1;
    if (entryCount > MAX_ENTRY_COUNT)
      throw new AppError("limit", "A zip may hold at most 65,535 files. Download fewer sites at a time.");
  }

  const usedNames = new Set<string>();
  function reserveUniqueName(requestedName: string, suffix: string): string {
    const stems = generateAlternativeNames(sanitizeFileStem(requestedName) || "untitled");
    for (;;) {
      const name = stems.next().value + suffix;
      // Most file systems are case-insensitive.
      if (usedNames.has(name.toLowerCase())) continue;
      usedNames.add(name.toLowerCase());
      return name;
    }
  }

  async function* readFiles(): AsyncGenerator<OutputFile> {
    for (const { asset, name } of files) {
      const site = sitesByAsset.get(asset);
      if (site) {
        const directory = reserveUniqueName(name, "");
        yield* readSiteFiles(site, [...site.files.keys()], (path) => `${directory}/${path}`);
      } else {
        const { bytes, extension } = await getAssetFile(stores, asset, "toExport");
        yield { path: reserveUniqueName(name, `.${extension}`), bytes };
      }
    }
  }
  return streamZip(readFiles());
}
