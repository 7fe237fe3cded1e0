import { Readable } from "node:stream";
import { AppError } from "../../src/core/errors";
import { readStoredFile } from "../storage/assets/asset-store";
import { declareUtf8, detectEncoding } from "./encoding";
import { extractEmbeddedFiles } from "./extract-files";
import { inlineFiles } from "./inline";
import { formatFilePatch } from "./patch";
import { assertSafePath } from "./paths";
import { DEFAULT_PAGE_PATH, type Site, type SitePage } from "./site";
import { SiteFileResolver } from "./site-file-resolver";
import { type OutputFile, streamZip } from "./zip-stream";

interface TreeOptions {
  /** If set, only the differences from this site are exported. */
  base?: Site;
  /** The name of a standalone page, which is stored at `DEFAULT_PAGE_PATH` whatever its file was called. */
  pageName?: string;
}

/** Returns `page` as one self-contained file. A page that uses no other file keeps its encoding. */
export async function exportHtml({ site, path, html }: SitePage): Promise<Buffer> {
  const bytes = await readStoredFile(site.getStoredPath(path));
  const resolver = new SiteFileResolver(site, detectEncoding(bytes));
  const inlinedHtml = site.files.size > 1 ? await inlineFiles(html, path, resolver) : html;
  const isPlainUtf8 = bytes.equals(Buffer.from(html));
  return inlinedHtml === html && !isPlainUtf8 ? bytes : Buffer.from(declareUtf8(inlinedHtml));
}

function createPathMapper(site: Site, pageName: string | undefined): (path: string) => string {
  if (!pageName || !site.isStandalone) return (path) => path;
  assertSafePath(pageName);
  if (pageName.includes("/") || (pageName !== DEFAULT_PAGE_PATH && site.files.has(pageName)))
    throw new AppError("invalid", `pageName is “${pageName}”; expected an unused file name, such as “about.html”.`);
  return (path) => (path === DEFAULT_PAGE_PATH ? pageName : path);
}

/** Reads the files at `paths` one at a time. Throws at once if one is damaged, because a stream cannot report it. */
export function readSiteFiles(
  site: Site,
  paths: string[],
  mapPath: (path: string) => string,
): AsyncGenerator<OutputFile> {
  const files = paths.map((path) => ({ path: mapPath(path), storedPath: site.getStoredPath(path) }));
  return (async function* readEachFile(): AsyncGenerator<OutputFile> {
    for (const { path, storedPath } of files) yield { path, bytes: await readStoredFile(storedPath) };
  })();
}

/** Streams the files of `site`. A page that is one HTML file gets its embedded images and fonts as files beside it. */
export async function exportZip(site: Site, { base, pageName }: TreeOptions = {}): Promise<ReadableStream<Uint8Array>> {
  const mapPath = createPathMapper(site, pageName);
  if (site.isStandalone && site.files.size === 1 && !base) {
    const files = await extractEmbeddedFiles((await site.getPage()).html, mapPath(site.entryPath));
    if (files) return streamZip(files.values());
  }
  const paths = base ? site.listChangedPaths(base).filter((path) => site.files.has(path)) : [...site.files.keys()];
  return streamZip(readSiteFiles(site, paths, mapPath));
}

/** Returns the git patch that turns `base` into `site`. It is empty if they have the same files. */
export async function exportPatch(site: Site, { base, pageName }: TreeOptions): Promise<ReadableStream<Uint8Array>> {
  if (!base) throw new AppError("invalid", "format=patch needs “base”: the asset of the site that it applies to.");
  const mapPath = createPathMapper(base, pageName);
  const filePatches: Buffer[] = [];
  for (const path of site.listChangedPaths(base)) {
    const [before, after] = await Promise.all(
      [base, site].map((version) =>
        version.files.has(path) ? readStoredFile(version.getStoredPath(path)) : undefined,
      ),
    );
    filePatches.push(await formatFilePatch({ path: mapPath(path), before, after }));
  }
  // Concatenating the patches of many images would block other requests.
  return Readable.toWeb(Readable.from(filePatches)) as ReadableStream<Uint8Array>;
}
