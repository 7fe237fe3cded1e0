import { LRUCache } from "lru-cache";
import type { Site } from "../../sites/site";

const TITLE_PATTERN = /<title\b[^<>]*>(.{0,2000}?)<\/title/is;

/** By asset id, because the studio lists the pages again after each check. */
const titlesByAsset = new LRUCache<string, string>({ max: 10_000 });

/** Returns the text of the page's `<title>`. It is empty if there is none, or if the file cannot be read. */
export async function readPageTitle(site: Site, path: string): Promise<string> {
  const asset = site.files.get(path)?.asset ?? "";
  const cachedTitle = titlesByAsset.get(asset);
  if (cachedTitle !== undefined) return cachedTitle;
  const html = await site.readText(path).catch(() => undefined);
  if (html === undefined) return "";
  // An inline SVG can have a `<title>` of its own.
  const match = TITLE_PATTERN.exec(html);
  const source = match && !/<svg\b/i.test(html.slice(0, match.index)) ? (match[1] ?? "") : "";
  const [textNode] = (await import("parse5")).parseFragment(source.replaceAll("<", "&lt;")).childNodes;
  const title = textNode && "value" in textNode ? textNode.value.replace(/\s+/g, " ").trim() : "";
  titlesByAsset.set(asset, title);
  return title;
}
