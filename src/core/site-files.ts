import { zipSync } from "fflate";
import { AppError } from "./errors";
import { formatBytes, formatCount, formatNames } from "./format";
import { LIMITS } from "./limits";
import { findExcludedPrefix, isOsMetadataPath, isPagePath } from "./site-paths";

/** A file of a directory or a zip that has not been read yet. */
export interface SourceFile {
  path: string;
  bytes: number;
  read(): Promise<Uint8Array>;
}

/** Lists the files for which `isSkipped` is false. The path of a directory ends in a slash. */
export type SourceFileLister<File> = (isSkipped: (path: string) => boolean) => Promise<File[]> | File[];

const MAX_LISTED_PATHS = 6;
const PACKAGES_DIRECTORY = "node_modules/";
const PACKAGES_DIRECTORY_PATTERN = /^(?:.*?\/)??node_modules\//;
const PACKAGE_URL_PATTERN = /node_modules\/((?:@[\w.-]+\/)?[\w.-]+\/)/g;

function createLimitError(actual: string, maximum: string): AppError {
  return new AppError(
    "limit",
    `This site has ${actual}, and the maximum is ${maximum}. Leave out what its pages do not use.`,
  );
}

/** Throws a `limit` error if a site with `files` would exceed a limit. */
export function assertWithinSiteLimits(files: readonly { path: string; bytes: number }[]): void {
  if (files.length > LIMITS.siteFiles)
    throw createLimitError(formatCount(files.length, "file"), formatCount(LIMITS.siteFiles, "file"));
  const pages = files.filter(({ path }) => isPagePath(path));
  if (pages.length > LIMITS.sitePages)
    throw createLimitError(formatCount(pages.length, "page"), formatCount(LIMITS.sitePages, "page"));
  const totalBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  if (totalBytes > LIMITS.siteBytes) throw createLimitError(formatBytes(totalBytes), formatBytes(LIMITS.siteBytes));
  const oversizedPage = pages.find(({ bytes }) => bytes > LIMITS.pageBytes);
  if (!oversizedPage) return;
  throw new AppError(
    "limit",
    `A page may be at most 25 MB; ${oversizedPage.path} is ${formatBytes(oversizedPage.bytes)}. Make its embedded images or fonts smaller.`,
  );
}

/** Returns the npm packages that the pages and stylesheets among `files` refer to, each with a trailing slash. */
async function findUsedPackages(files: SourceFile[]): Promise<string[]> {
  const packageNames = new Set<string>();
  for (const file of files.filter(({ path }) => isPagePath(path) || /\.css$/i.test(path))) {
    const text = new TextDecoder().decode(await file.read());
    for (const [, packageName = ""] of text.matchAll(PACKAGE_URL_PATTERN)) packageNames.add(packageName);
  }
  return [...packageNames];
}

/**
 * Selects the files of a site from a directory or a zip. `skipped` lists version control data, caches, credentials, and
 * `node_modules/`, of which only the packages that a page or a stylesheet refers to are selected.
 */
export async function selectSiteFiles<File extends SourceFile>(
  listFiles: SourceFileLister<File>,
): Promise<{ files: File[]; skipped: string[] }> {
  const skipped = new Set<string>();
  let usedPackages: string[] = [];

  function findUnusedPackagesPrefix(path: string): string | undefined {
    const prefix = PACKAGES_DIRECTORY_PATTERN.exec(path)?.[0];
    const subpath = path.slice(prefix?.length);
    return usedPackages.some((name) => subpath.startsWith(name) || name.startsWith(subpath)) ? undefined : prefix;
  }

  function isSkipped(path: string): boolean {
    if (isOsMetadataPath(path)) return true;
    const prefix = findUnusedPackagesPrefix(path) ?? findExcludedPrefix(path);
    if (prefix) skipped.add(prefix);
    return prefix !== undefined;
  }

  let files = await listFiles(isSkipped);
  if ([...skipped].some((prefix) => prefix.endsWith(PACKAGES_DIRECTORY))) {
    assertWithinSiteLimits(files);
    usedPackages = await findUsedPackages(files);
    skipped.clear();
    files = await listFiles(isSkipped);
  }
  return { files, skipped: [...skipped].sort() };
}

/**
 * Returns an uncompressed zip of `files`, to be uploaded. The server removes one common root directory, so the zip has
 * its own, and a directory that happens to contain all of `files` keeps its name.
 */
export async function zipSiteFiles(files: SourceFile[]): Promise<Uint8Array<ArrayBuffer>> {
  assertWithinSiteLimits(files);
  const entries: [string, Uint8Array][] = [];
  for (const { path, read } of files) entries.push([`site/${path}`, await read()]);
  return zipSync(Object.fromEntries(entries), { level: 0 }) as Uint8Array<ArrayBuffer>;
}

export function describeSkippedPaths(skipped: readonly string[]): string {
  return `Left out ${formatNames(skipped, MAX_LISTED_PATHS)}. Version control data, caches, credentials and unused packages are never imported.`;
}
