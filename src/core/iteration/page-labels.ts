import { joinLabels } from "../format";
import type { PageSummary } from "./pages";

const TITLE_SEPARATOR_PATTERN = /\s+[-–—|·•:]\s+/;
const HOME_PATH_PATTERN = /^index\.\w+$/i;

type TitledPage = Pick<PageSummary, "path" | "title">;

/** Converts `blog/first-post.html` to "First post". An index page is named after its directory. */
function formatPath(path: string): string {
  const name =
    path
      .replace(/\.\w+$/, "")
      .replace(/(^|\/)index$/i, "")
      .split("/")
      .at(-1) || "home";
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]+/g, " ");
}

/**
 * Returns a short label for each page, by path. It is the first part of the title that no other page has, which omits
 * the site's name. Templates often repeat one title, and such a page is named after its file. So is the
 * home page, whose title is usually the site's name.
 */
export function getPageLabels(pages: TitledPage[]): Map<string, string> {
  const partsByPath = new Map(pages.map(({ path, title }) => [path, title.split(TITLE_SEPARATOR_PATTERN)]));
  const pageCountsByPart = new Map<string, number>();
  for (const parts of partsByPath.values())
    for (const part of new Set(parts)) pageCountsByPart.set(part, (pageCountsByPart.get(part) ?? 0) + 1);
  const labels = new Map<string, string>();
  for (const [path, parts] of partsByPath) {
    const ownPart = !HOME_PATH_PATTERN.test(path) && parts.find((part) => pageCountsByPart.get(part) === 1);
    labels.set(path, ownPart || formatPath(path));
  }
  return labels;
}

/** Returns the options of a `Select` whose value is a page's path. */
export function getPageOptions(pages: PageSummary[]): Record<string, string> {
  const labels = getPageLabels(pages);
  return Object.fromEntries(
    pages.map(({ path, changed }) => [path, joinLabels(labels.get(path), path, changed && "changed")]),
  );
}
