import { posix } from "node:path";
import { formatCount } from "../../../src/core/format";
import { isPagePath, isTextPath } from "../../../src/core/site-paths";
import { formatPieces } from "../reply/shown-text";
import type { ShownStylesheet, SiteView } from "./site-view";
import { joinParagraphs } from "./user-prompts";

const MAX_FILE_LIST_LENGTH = 2_400;
const MAX_FILES_PER_DIRECTORY = 24;

/** Lists `paths` by directory. Shallow directories and text files come first, so that they survive the limits. */
function formatFileList(paths: readonly string[]): string {
  const namesByDirectory = new Map<string, string[]>();
  const getRank = (path: string): number => path.split("/").length * 2 + (isTextPath(path) ? 0 : 1);
  for (const path of paths.toSorted((a, b) => getRank(a) - getRank(b))) {
    const { dir, base } = posix.parse(path);
    if (!namesByDirectory.get(dir)?.push(base)) namesByDirectory.set(dir, [base]);
  }
  let [list, omittedCount] = ["", 0];
  for (const [directory, names] of namesByDirectory) {
    const extraCount = names.length - MAX_FILES_PER_DIRECTORY;
    const suffix = extraCount > 0 ? ` and ${extraCount} more` : "";
    const line = `${directory || "."}/: ${names.slice(0, MAX_FILES_PER_DIRECTORY).join(", ")}${suffix}\n`;
    if (list.length + line.length > MAX_FILE_LIST_LENGTH) omittedCount += names.length;
    else list += line;
  }
  return omittedCount > 0 ? `${list}And ${formatCount(omittedCount, "more file")}.\n` : list;
}

function formatStylesheet({ path, token, pieces, isLibrary, isTruncated, isUnlinked }: ShownStylesheet): string {
  const notes = [
    token && `the content of ${token}`,
    isLibrary && "a library",
    isUnlinked && "not loaded by this page",
    isTruncated && "too long: some rules that apply are left out too",
  ].filter(Boolean);
  const noteAttribute = notes.length > 0 ? ` note="${notes.join("; ")}"` : "";
  return `<stylesheet path=${JSON.stringify(path)}${noteAttribute}>\n${formatPieces(pieces).replace(/^\n|\n$/g, "")}\n</stylesheet>`;
}

/** Formats what precedes the template. It changes least from card to card, so a provider can cache it as a prefix. */
export function describeSite({ page, stylesheets }: SiteView): string {
  if (!page) return "";
  const shownPaths = new Set([
    page.path,
    ...stylesheets.filter(({ isUnlinked }) => !isUnlinked).map(({ path }) => path),
  ]);
  const otherPaths = page.site.publicPaths.filter((path) => !shownPaths.has(path) && !path.includes("node_modules/"));
  const otherPageCount = otherPaths.filter(isPagePath).length;
  return joinParagraphs(
    otherPaths.length > 0 && `<other_files>\n${formatFileList(otherPaths)}</other_files>`,
    ...stylesheets.map(formatStylesheet),
    (otherPaths.length > 0 || stylesheets.length > 0) &&
      `The page that you work on is ${page.path}.${otherPageCount > 0 ? ` The site has ${formatCount(otherPageCount, "other page")}, which may load the same stylesheets.` : ""}`,
  );
}

/**
 * Returns the offsets in `description`, the result of `describeSite`, at which the leading libraries end and at which
 * all stylesheets end. Cards seldom change a library, and a repair repeats everything.
 */
export function listCacheOffsets(description: string, { stylesheets }: SiteView): number[] {
  const lastLibrary = stylesheets[stylesheets.findIndex(({ isLibrary }) => !isLibrary) - 1];
  return [lastLibrary, stylesheets.at(-1)].flatMap((stylesheet) => {
    const text = stylesheet && formatStylesheet(stylesheet);
    return text ? description.indexOf(text) + text.length : [];
  });
}

/** Formats the answer to the model's request for files. It is empty if the model has made none. */
export function describeRequestedFiles({ requestedFiles, requestOutcomes }: SiteView): string {
  if (!requestOutcomes) return "";
  return joinParagraphs(
    ...requestedFiles.map(
      ({ path, pieces }) => `<file path=${JSON.stringify(path)}>\n${formatPieces(pieces)}\n</file>`,
    ),
    `You asked to read more. ${requestOutcomes.join(" ")} You cannot ask again: give the summary and your changes now.`,
  );
}
