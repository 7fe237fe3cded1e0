import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type SiteFile, siteFileSchema } from "../../../src/core/api/endpoints/assets";
import { AppError } from "../../../src/core/errors";
import { isSiteAsset } from "../../../src/core/site-paths";
import { assetIdSchema } from "../../../src/core/values";
import type { AssetStore } from "./asset-store";

export const MANIFEST_EXTENSION = "site";
/** A manifest with more files is split into parts, so that a new version of the site stores only the changed parts. */
const MAX_UNSPLIT_FILE_COUNT = 16;

export interface Manifest {
  entry: string;
  /** Whether the page began as one HTML file. */
  isStandalone: boolean;
  files: SiteFile[];
}

/** The content of a `.site` asset. Equal sites are serialized equally, so their ids are equal. */
const manifestFileSchema = z.object({
  version: z.literal(1),
  entry: z.string().optional(),
  standalone: z.literal(true).optional(),
  files: z.array(siteFileSchema),
  parts: z.array(assetIdSchema).optional(),
});
type ManifestFile = z.output<typeof manifestFileSchema>;

/** Keyed by asset id, which determines the content in every workspace. The size is the number of entries. */
const parsedFiles = new LRUCache<string, ManifestFile>({
  maxSize: 100_000,
  sizeCalculation: ({ files, parts = [] }) => files.length + parts.length + 1,
});

/** Returns undefined if `bytes` are not a manifest or a part of one. */
export function parseManifestFile(bytes: Buffer): ManifestFile | undefined {
  try {
    return manifestFileSchema.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
}

/** Reads synchronously, because the validation of a workflow, which checks its files, is synchronous. */
export function readManifestFile(assets: AssetStore, assetId: string): ManifestFile {
  const path = assets.getVerifiedPath(assetId);
  const manifestFile = parsedFiles.get(assetId) ?? parseManifestFile(readFileSync(path));
  if (!manifestFile)
    throw new AppError("invalid", `The site ${assetId.slice(0, 8)} is from a newer Burnish. Update it.`);
  parsedFiles.set(assetId, manifestFile);
  return manifestFile;
}

export function readManifest(assets: AssetStore, assetId: string): Manifest {
  const { entry, standalone = false } = readManifestFile(assets, assetId);
  if (entry === undefined) throw new AppError("invalid", `The asset ${assetId.slice(0, 8)} is not a page or a site.`);
  // A manifest's own files override those of its parts, so they are added last.
  const manifestFiles = [...listManifestIds(assets, assetId)].reverse().map((id) => readManifestFile(assets, id));
  const filesByPath = new Map(manifestFiles.flatMap(({ files }) => files).map((file) => [file.path, file]));
  return { entry, isStandalone: standalone, files: sortByPath([...filesByPath.values()]) };
}

/** Returns `assetId` and then its parts, breadth first. */
function listManifestIds(assets: AssetStore, assetId: string): Set<string> {
  const ids = new Set([assetId]);
  for (const id of ids) for (const part of readManifestFile(assets, id).parts ?? []) ids.add(part);
  return ids;
}

/** Returns every asset that the manifest `assetId` depends on. Returns an empty array for any other asset. */
export function listManifestAssets(assets: AssetStore, assetId: string): string[] {
  if (!isSiteAsset(assetId)) return [];
  return [...listManifestIds(assets, assetId)].flatMap((id) => {
    const { files, parts = [] } = readManifestFile(assets, id);
    return [...parts, ...files.map(({ asset }) => asset)];
  });
}

function sortByPath(files: SiteFile[]): SiteFile[] {
  return files.map(({ path, asset, bytes }) => ({ path, asset, bytes })).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Distributes `files` over about √n parts by the hash of their paths, so that a change moves no other file. */
function splitIntoParts(files: SiteFile[]): SiteFile[][] {
  const partCount = 2 ** Math.floor(Math.log2(files.length) / 2);
  const parts = Array.from({ length: partCount }, (): SiteFile[] => []);
  for (const file of files) parts[hash("sha256", file.path, "buffer").readUInt16BE() % partCount]?.push(file);
  return parts.filter((part) => part.length > 0);
}

/** Stores a manifest, and returns its asset id. It inherits the files of `baseAsset` that are not in `files`. */
export async function writeManifest(
  assets: AssetStore,
  { entry, isStandalone, files }: Manifest,
  baseAsset?: string,
): Promise<string> {
  const putFile = (content: Omit<ManifestFile, "version">): Promise<string> =>
    assets.put(Buffer.from(JSON.stringify({ version: 1, ...content })), MANIFEST_EXTENSION);
  const sortedFiles = sortByPath(files);
  const header = { entry, standalone: isStandalone || undefined };
  if (baseAsset) return putFile({ ...header, files: sortedFiles, parts: [baseAsset] });
  if (files.length <= MAX_UNSPLIT_FILE_COUNT) return putFile({ ...header, files: sortedFiles });
  // The entry page changes most often, so it is in no part.
  const otherFiles = sortedFiles.filter(({ path }) => path !== entry);
  const parts = await Promise.all(splitIntoParts(otherFiles).map((part) => putFile({ files: part })));
  return putFile({ ...header, files: sortedFiles.filter(({ path }) => path === entry), parts });
}
