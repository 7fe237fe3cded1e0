import { posix } from "node:path";
import { formatSuggestion } from "../../../src/core/name-matching";
import { isTextPath } from "../../../src/core/site-paths";
import type { SitePage } from "../../sites/site";
import { type Edit, isFileCreation } from "./edits";
import type { PageReply } from "./parse-reply";
import { ReplyRejectedError } from "./rejection";

/** A model may create only files that a browser loads, under names that every file system accepts. */
const CREATABLE_PATH = /^[\p{L}\p{N}_@][\p{L}\p{N}_@ ./-]*\.(html|css|m?js|svg|json|webmanifest|xml|txt)$/iu;

/** Returns the public file that a model means by `name`: its path, its URL in `page`, or the end of only its path. */
export function findSiteFile({ site, path }: SitePage, name: string): string | undefined {
  const paths = site.publicPaths;
  const exactPath = posix.normalize(name).replace(/^\//, "");
  const candidates = [exactPath, posix.join(posix.dirname(path), name)];
  const suffixMatches = paths.filter((other) => other.endsWith(`/${exactPath}`));
  return (
    candidates.find((other) => paths.includes(other)) ?? (suffixMatches.length === 1 ? suffixMatches[0] : undefined)
  );
}

function resolveEditPath(page: SitePage, edit: Edit, index: number): string | undefined {
  const { path: name } = edit;
  if (name === undefined) return undefined;
  const createError = (reason: string): Error => new ReplyRejectedError(`Edit ${index + 1} names “${name}”, ${reason}`);
  if (isFileCreation(edit)) {
    const path = name.replace(/^\.\//, "");
    if (page.site.files.has(path))
      throw createError(
        "which exists, and has an empty SEARCH. To add to a file, search for what the addition follows.",
      );
    if (!CREATABLE_PATH.test(path) || path.includes("/."))
      throw createError("which cannot be created. Give a path inside the site for an HTML, CSS, JS, SVG or JSON file.");
    return path;
  }
  const path = findSiteFile(page, name);
  if (path !== undefined && !isTextPath(path)) throw createError("which is not a text file.");
  if (path !== undefined || isIncidentalName(page, name)) return path;
  throw createError(`which is not a file that you can edit.${formatSuggestion(name, page.site.publicPaths)}`);
}

/** The prompt for a page of one file may not give its path, and a sentence may end in a file name. */
function isIncidentalName({ site }: SitePage, name: string): boolean {
  return name.includes(" ") || (site.files.size === 1 && !/[/\\]/.test(name));
}

/** Replaces the file names in `reply` with paths of the site. Throws `ReplyRejectedError` for a name that is not valid. */
export function resolveReplyPaths(reply: PageReply, page: SitePage): PageReply {
  if ("document" in reply) {
    const { path } = reply;
    if (path === undefined || isIncidentalName(page, path) || findSiteFile(page, path) === page.path) return reply;
    throw new ReplyRejectedError(`A whole document replaces only ${page.path}. Use edit blocks for “${path}”.`);
  }
  const edits = reply.edits.map((edit, index) => ({ ...edit, path: resolveEditPath(page, edit, index) }));
  const newPaths = edits.filter(isFileCreation).map(({ path }) => path);
  const repeatedPath = newPaths.find((path, index) => newPaths.indexOf(path) !== index);
  if (repeatedPath) throw new ReplyRejectedError(`Two blocks create “${repeatedPath}”. Make them one.`);
  return { ...reply, edits };
}
