import { isPagePath } from "../../../src/core/site-paths";
import { loadPageResources, loadStylesheet } from "../../sites/css/page-resources";
import type { Site } from "../../sites/site";
import { toRelativeUrl, toRequestPath } from "../../sites/urls";
import { type ContentChange, findContentChanges } from "./changes";
import { buildInventory, type Inventory, listCssUrls } from "./inventory";

/** Builds the inventory of the page at `pagePath`, its stylesheets, and the scripts, data and CSS in `otherPaths`. */
async function buildPageInventory(site: Site, pagePath: string, otherPaths: readonly string[]): Promise<Inventory> {
  const html = await site.readText(pagePath);
  if (site.files.size === 1) return buildInventory(html);
  const filterPaths = (pattern: RegExp): string[] =>
    otherPaths.filter((path) => pattern.test(path) && site.files.has(path));
  const readTexts = (pattern: RegExp): Promise<string[]> =>
    Promise.all(filterPaths(pattern).map((path) => site.readText(path)));
  const { stylesheets } = await loadPageResources(site, pagePath);
  const linkedPaths = stylesheets.map(({ path }) => path).filter((path) => path !== pagePath);
  const styleUrls: string[] = [];
  for (const path of new Set([...linkedPaths, ...filterPaths(/\.css$/i)]))
    for (const url of listCssUrls((await loadStylesheet(site, path)).text)) {
      const requestPath = url.startsWith("/") ? undefined : toRequestPath(url, path);
      styleUrls.push(requestPath ? toRelativeUrl(pagePath, requestPath.slice(1)) : url);
    }
  return buildInventory(html, {
    styleUrls,
    scripts: await readTexts(/\.[cm]?js$/i),
    jsonTexts: await readTexts(/\.json$/i),
  });
}

/** Returns the content changes in the page at `pagePath` and in every other file that differs between the two sites. */
export async function findSiteChanges(before: Site, after: Site, pagePath: string): Promise<ContentChange[]> {
  const changedPaths = after.listChangedPaths(before);
  const pagePaths = [...new Set([pagePath, ...changedPaths.filter(isPagePath)])].filter(
    (path) => before.files.has(path) && after.files.has(path),
  );
  const changes: ContentChange[] = [];
  const reportedDescriptions = new Set<string>();
  for (const path of pagePaths) {
    const otherPaths = path === pagePaths[0] ? changedPaths : [];
    const [oldInventory, newInventory] = await Promise.all([
      buildPageInventory(before, path, otherPaths),
      buildPageInventory(after, path, otherPaths),
    ]);
    for (const change of await findContentChanges(oldInventory, newInventory)) {
      // A change to a shared stylesheet is found once for each page.
      if (change.name.startsWith("background image") && reportedDescriptions.has(change.description)) continue;
      reportedDescriptions.add(change.description);
      changes.push(path === pagePath ? change : { ...change, description: `In ${path}: ${change.description}` });
    }
  }
  return changes;
}
