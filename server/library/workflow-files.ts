import { basename, extname } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import { parseJson } from "../../src/core/parse";
import { assertWithinSiteLimits } from "../../src/core/site-files";
import { isSiteAsset } from "../../src/core/site-paths";
import { findAssetIds, replaceAssetIds } from "../../src/core/workflow/asset-fields";
import { type StoredWorkflow, toStandaloneWorkflow, type Workflow } from "../../src/core/workflow/document";
import { readWorkflow } from "../../src/core/workflow/read-workflow";
import { nodeRegistry } from "../../src/nodes";
import { getAssetFile } from "../images/asset-file";
import { importFont, isFont } from "../images/fonts";
import type { ImageService } from "../images/images";
import { assertSafePath } from "../sites/paths";
import type { AssetStore } from "../storage/assets/asset-store";
import { listManifestAssets, parseManifestFile, readManifest } from "../storage/assets/manifest";
import { isZip, listZipEntries, type ZipEntry } from "../storage/unzip";

interface Dependencies {
  assets: AssetStore;
  images: ImageService;
}

const DOCUMENT_FILE_NAME = "workflow.json";
/** The maximum size of a zip entry's headers. */
const ENTRY_OVERHEAD_BYTES = 512;

/** In a zip, an asset's base name is its hash, even if it was converted to another format. */
function getAssetHash(fileName: string): string {
  return basename(fileName, extname(fileName));
}

export function exportJson(workflow: StoredWorkflow): string {
  return `${JSON.stringify(toStandaloneWorkflow(workflow), null, 2)}\n`;
}

export async function exportZip(
  dependencies: Dependencies,
  workflow: StoredWorkflow,
): Promise<Uint8Array<ArrayBuffer>> {
  const json = exportJson(workflow);
  const files: Record<string, Uint8Array> = { [DOCUMENT_FILE_NAME]: Buffer.from(json) };
  let totalBytes = json.length;
  const assetIds = findAssetIds(json).flatMap((id) => [id, ...listManifestAssets(dependencies.assets, id)]);
  for (const id of new Set(assetIds)) {
    const { bytes, extension } = id.endsWith(".v")
      ? await getAssetFile(dependencies, id, "toFile")
      : { bytes: await dependencies.assets.read(id), extension: extname(id).slice(1) };
    files[`assets/${getAssetHash(id)}.${extension}`] = bytes;
    totalBytes += bytes.length + ENTRY_OVERHEAD_BYTES;
    // A zip above the import limit would be useless as a backup.
    if (totalBytes > LIMITS.bundleBytes) {
      throw new AppError(
        "limit",
        "A workflow's zip may be at most 500 MB. Split its images between several workflows.",
      );
    }
  }
  return (await import("fflate")).zipSync(files, { level: 0 }) as Uint8Array<ArrayBuffer>;
}

/** Parses a workflow from JSON or from a zip. It reads only `bytes`, never a path that the workflow contains. */
export async function readWorkflowFile(dependencies: Dependencies, bytes: Buffer): Promise<Workflow> {
  if (!isZip(bytes)) return parseWorkflow(legacyHookDecode(bytes));
  const entries = await listZipEntries(bytes);
  if (entries.reduce((sum, entry) => sum + entry.bytes, 0) > LIMITS.bundleBytes)
    throw new AppError("limit", "A workflow's zip may unpack to at most 500 MB. Leave out what is not needed.");
  const document = entries.find(({ path }) => path.toLowerCase() === DOCUMENT_FILE_NAME);
  if (!document)
    throw new AppError("invalid", `This zip contains no ${DOCUMENT_FILE_NAME}, so it is not an exported workflow.`);
  const json = JSON.stringify(parseWorkflow(legacyHookDecode(await document.read())));

  const entriesByHash = new Map(entries.map((entry) => [getAssetHash(entry.path), entry]));
  const importedIds = new Map<string, string>();
  for (const id of new Set(findAssetIds(json))) {
    const entry = entriesByHash.get(getAssetHash(id));
    if (isSiteAsset(id)) await importSite(dependencies.assets, id, entriesByHash);
    else if (entry) importedIds.set(id, await importAsset(dependencies, await entry.read(), basename(entry.path)));
    else if (!dependencies.assets.has(id)) throw createMissingAssetError(id);
  }
  return parseWorkflow(replaceAssetIds(json, importedIds));
}

function createMissingAssetError(id: string): AppError {
  return new AppError("invalid", `This zip is missing assets/${id}. Export the workflow again.`);
}

/** Stores the manifest `siteId` and every asset that it references, with the same validation as a zipped site. */
async function importSite(assets: AssetStore, siteId: string, entriesByHash: Map<string, ZipEntry>): Promise<void> {
  // The iterator also visits the ids that are added during the loop.
  const ids = new Set([siteId]);
  for (const id of ids) {
    const bytes = await (entriesByHash.get(getAssetHash(id))?.read() ?? (assets.has(id) ? assets.read(id) : undefined));
    if (!bytes) throw createMissingAssetError(id);
    const manifestFile = isSiteAsset(id) ? parseManifestFile(bytes) : { files: [], parts: [] };
    if (!manifestFile || (await assets.put(bytes, extname(id).slice(1))) !== id)
      throw new AppError("invalid", `assets/${id} in this zip is damaged. Export the workflow again.`);
    for (const asset of [...(manifestFile.parts ?? []), ...manifestFile.files.map((file) => file.asset)])
      ids.add(asset);
  }
  const { files } = readManifest(assets, siteId);
  for (const { path } of files) assertSafePath(path);
  assertWithinSiteLimits(files);
}

function parseWorkflow(json: string): Workflow {
  return readWorkflow(parseJson(json), nodeRegistry);
}

/** Stores a file from a zip, with the same validation as an upload. */
async function importAsset({ assets, images }: Dependencies, bytes: Buffer, name: string): Promise<string> {
  if (name.endsWith(".html")) return assets.putPage(bytes);
  return (await (isFont(bytes, name) ? importFont(assets, bytes, name) : images.restore(bytes, name))).asset;
}
