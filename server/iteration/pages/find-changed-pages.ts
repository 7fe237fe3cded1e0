import { posix } from "node:path";
import { findAffectedPages } from "../../sites/css/affected-pages";
import type { Site } from "../../sites/site";

const STYLESHEET_PATTERN = /\.css$/i;
const REFERRER_PATTERN = /\.(css|[cm]?js|json|svg)$/i;
/** Matches a link's address, which does not load its target. */
const LINK_PATTERN = /<a\s[^<>]*>/gi;
const LOADABLE_PATTERN = /\.(json|csv|xml|svg|png|jpe?g|webp|avif|gif)$/i;
const FRAME_PATTERN = /<(i?frame|object|embed)\s[^<>]*>/gi;
const DOCUMENT_PATTERN = /<(!doctype|html|body)\b/i;

/** Returns the pages of `after` that can render differently than in `before`, in the order of `pagePaths`. */
export async function findChangedPages(before: Site, after: Site): Promise<string[]> {
  const changedPaths = after.listChangedPaths(before);
  const otherPaths = changedPaths.filter((path) => !STYLESHEET_PATTERN.test(path));
  const restyledPaths = otherPaths.length < changedPaths.length ? await findAffectedPages(before, after) : [];
  const directPaths = [...new Set([...otherPaths, ...restyledPaths])];
  const paths = new Set([...directPaths, ...(await findReferrers(before, after, directPaths))]);
  return after.pagePaths.filter((path) => paths.has(path));
}

/**
 * Returns the files that name one of `targetPaths`, directly or through other files. It searches for file names, which
 * also finds the addresses in scripts. A false match costs no render, because captures are stored by loaded files.
 */
async function findReferrers(before: Site, after: Site, targetPaths: readonly string[]): Promise<Set<string>> {
  const referrers = new Set<string>();
  if (targetPaths.length === 0) return referrers;
  const pagePaths = new Set(after.pagePaths);
  const texts = new Map<string, string>();
  const frameTags = new Map<string, string>();
  for (const path of after.publicPaths) {
    if (!pagePaths.has(path) && !REFERRER_PATTERN.test(path)) continue;
    const text = String(await after.readFile(path));
    texts.set(path, pagePaths.has(path) ? text.replace(LINK_PATTERN, "") : text);
    if (pagePaths.has(path)) frameTags.set(path, text.match(FRAME_PATTERN)?.join() ?? "");
  }

  const pendingPaths = [...targetPaths];
  for (const targetPath of pendingPaths) {
    const name = posix.basename(targetPath);
    const spellings = [...new Set([name, encodeURI(name)])];
    const isNew = !before.files.has(targetPath);
    // Only a frame loads a whole document, but a script can load a fragment, such as a shared header.
    const isDocument = pagePaths.has(targetPath) && DOCUMENT_PATTERN.test(texts.get(targetPath) ?? "");
    const paths = [...(isDocument ? frameTags : texts)].flatMap(([path, text]) =>
      spellings.some((spelling) => text.includes(spelling)) ? path : [],
    );
    // A script can compute an address, so an existing file that nothing names may be loaded by any page with a script.
    if (paths.length === 0 && !isNew && LOADABLE_PATTERN.test(targetPath))
      paths.push(...[...pagePaths].filter((path) => /<script/i.test(texts.get(path) ?? "")));
    for (const path of paths) {
      // A changed file that names a new one is analyzed as a change of its own.
      const isChanged = before.files.get(path)?.asset !== after.files.get(path)?.asset;
      if (referrers.has(path) || (isNew && isChanged)) continue;
      referrers.add(path);
      pendingPaths.push(path);
    }
  }
  return referrers;
}
