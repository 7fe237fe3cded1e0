import { posix } from "node:path";
import { getExtension, getMimeType } from "hono/utils/mime";
import { findExcludedPrefix, isPagePath, isPrivatePath } from "../../../src/core/site-paths";
import { assertSafePath, PathIndex } from "../paths";
import { decodeUrlPath } from "../urls";
import { type Download, isHtml } from "./downloader";

const MAX_SEGMENT_LENGTH = 60;
const SERVER_EXTENSION_PATTERN = /\.(php\d?|aspx?|jsp|cfm|cgi)$/i;

/** Returns a name that is valid on every platform, and is not hidden. */
function sanitizeSegment(segment: string): string {
  const characters = [...segment.normalize("NFC").replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}<>:"/\\|?*]+/gu, "-")];
  // The end is kept, because it has the extension.
  const name = characters.slice(Buffer.byteLength(segment) > 200 ? -MAX_SEGMENT_LENGTH : 0).join("");
  return name.replace(/^\.|[. ]$|^$|^(?=(con|prn|aux|nul|com\d|lpt\d|git~1)(\.|$))/gi, "_");
}

/** A static server derives the MIME type from the extension, which an address need not have. */
function addExtension(name: string, download: Download): string {
  const { mimeType } = download;
  const stem = name.replace(SERVER_EXTENSION_PATTERN, "");
  if (isHtml(download)) return isPagePath(name) ? name : `${stem}.html`;
  const extension = /(java|ecma)script$/.test(mimeType) ? "js" : (getExtension(mimeType) ?? "bin");
  // Browsers detect the format of a raster image or a font by its content.
  const isTypeStrict = ["css", "js", "svg"].includes(extension);
  const nameType = getMimeType(name);
  const isSuitable = isTypeStrict
    ? nameType === getMimeType(`.${extension}`)
    : /\.\w{2,12}$/.test(name) && !isPagePath(name);
  return isSuitable && !isPrivatePath(name) && !findExcludedPrefix(name) ? name : `${stem}.${extension}`;
}

/** Gives each downloaded file a path in the copy: its URL's path, under `external/<host>/` for another origin. */
export class PathAllocator {
  readonly #index = new PathIndex([]);
  readonly #bodiesByPath = new Map<string, Buffer>();

  constructor(private readonly origin: string) {}

  /** URLs that differ only in their query share a path if their content is equal. */
  allocatePath(url: URL, download: Download): string {
    const { directory, name } = this.#splitUrl(url);
    const { name: stem, ext: extension } = posix.parse(addExtension(name, download));
    for (let count = 1; ; count++) {
      const fileName = `${stem}${count > 1 ? `-${count}` : ""}${extension}`;
      if (this.#claimPath(directory + fileName, download.body)) return directory + fileName;
      // If the path is free, its directory is unusable, for example because it differs from another only in case.
      const topLevelPath = `file-${count}${extension}`;
      if (!this.#index.find(directory + fileName) && this.#claimPath(topLevelPath, download.body)) return topLevelPath;
    }
  }

  /** A script's URL cannot be rewritten, so its data is usable only at that exact path. Returns undefined if it is taken. */
  allocateDataPath(url: URL, download: Download): string | undefined {
    const path = decodeUrlPath(url.pathname.slice(1));
    const { directory, name } = this.#splitUrl(url);
    // Routers prefetch pages, and such a file would shadow the copy of the page.
    const isPrefetchedPage = (isHtml(download) || download.mimeType === "text/x-component") && !isPagePath(path);
    return !isPrefetchedPage && path === directory + name && this.#claimPath(path, download.body) ? path : undefined;
  }

  #splitUrl(url: URL): { directory: string; name: string } {
    const segments = url.pathname.slice(1).split("/").map(decodeUrlPath);
    const name = sanitizeSegment(segments.pop() || "index");
    const directories = [...(url.origin === this.origin ? [] : ["external", url.host]), ...segments];
    return { directory: directories.map((segment) => `${sanitizeSegment(segment)}/`).join(""), name };
  }

  #claimPath(path: string, body: Buffer): boolean {
    if (this.#bodiesByPath.get(path)?.equals(body)) return true;
    if (this.#index.find(path) || !this.#isAvailable(path)) return false;
    this.#index.add(path);
    this.#bodiesByPath.set(path, body);
    return true;
  }

  #isAvailable(path: string): boolean {
    try {
      assertSafePath(path);
      this.#index.assertAvailable(path);
      return true;
    } catch {
      return false;
    }
  }
}
