import { readFileSync } from "node:fs";
import { AppError } from "../../src/core/errors";
import { decodeText, detectEncoding } from "./encoding";
import type { Site } from "./site";

const MAX_INLINED_BYTES = 100 * 1024 * 1024;

export interface ResolvedFile {
  path: string;
  bytes: Buffer;
}

/** Reads the files that one page refers to, for inlining. Reads are synchronous, because they occur inside `replace`. */
export class SiteFileResolver {
  #resolvedBytes = 0;

  constructor(
    private readonly site: Site,
    private readonly pageEncoding: string,
  ) {}

  /** Resolves `url` relative to `referrerPath`. Returns undefined for a remote URL or a missing file. */
  resolveFile(url: string, referrerPath: string): ResolvedFile | undefined {
    const path = this.site.resolveUrl(url, referrerPath);
    if (path === undefined) return undefined;
    const bytes = readFileSync(this.site.getStoredPath(path));
    // Every reference counts toward the limit, so that a small site cannot expand to an oversized page.
    this.#resolvedBytes += Math.max(bytes.length, 1_000);
    if (this.#resolvedBytes <= MAX_INLINED_BYTES) return { path, bytes };
    throw new AppError("limit", "This page and its files exceed 100 MB, which is too much for one file. Export a zip.");
  }

  decodeFile({ bytes }: ResolvedFile): string {
    return decodeText(bytes, detectEncoding(bytes, this.pageEncoding));
  }
}
