import { LRUCache } from "lru-cache";
import { isPagePath, isPrivatePath } from "../../../../src/core/site-paths";
import type { Site } from "../../../sites/site";
import { parseCss } from "./parse-css";
import { parseHtml } from "./parse-html";
import { NestingError, type SourceNode } from "./source-node";

export interface SourceFile {
  text: string;
  root: SourceNode;
}

/** A tree needs about 40 times the memory of its source, so a file with more code is compared as a whole. */
const MAX_CODE_LENGTH = 2_000_000;
/** In bytes of source. */
const CACHE_SIZE = 1_500_000;

const cache = new LRUCache<string, Promise<SourceFile | undefined>>({ maxSize: CACHE_SIZE });

async function parseFile(site: Site, path: string): Promise<SourceFile | undefined> {
  const text = await site.readText(path);
  if (text.length > MAX_CODE_LENGTH && text.replace(/;base64,[\w+/=]+/g, "").length > MAX_CODE_LENGTH) return undefined;
  try {
    return { text, root: await (isPagePath(path) ? parseHtml(text) : parseCss(text)) };
  } catch (error) {
    if (error instanceof NestingError) return undefined;
    throw error;
  }
}

/** Returns undefined unless `site` has a page or a stylesheet at `path` that is within the limits. */
export async function loadSourceFile(site: Site, path: string): Promise<SourceFile | undefined> {
  const file = site.files.get(path);
  if (!file || isPrivatePath(path) || !(isPagePath(path) || /\.css$/i.test(path))) return undefined;
  const key = `${file.asset} ${path}`;
  const sourceFile = cache.get(key) ?? parseFile(site, path);
  cache.set(key, sourceFile, { size: Math.min(file.bytes + 1, CACHE_SIZE) });
  sourceFile.catch(() => cache.delete(key));
  return sourceFile;
}
