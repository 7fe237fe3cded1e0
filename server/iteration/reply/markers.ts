/** The marker patterns allow a variable bracket count, a closing bracket, and a code fence on the same line. */
export const EDIT_START = /^[ \t]*(?:```\w*[ \t]*)?<{4,12} ?SEARCH(?: ALL)? ?>{0,12}[ \t]*(?:```\w*[ \t]*)?$/m;
export const EDIT_END = /^[ \t]*(?:```[ \t]*)?>{4,12} ?REPLACE ?[<>]{0,12}[ \t]*(?:```[ \t]*)?$/m;
/** Matches the `:start_line:` hint that another edit format puts at the start of the search or replacement text. */
export const LINE_HINT = /^(?:[ \t]*:(?:start|end)_line: ?\d+[ \t]*\n)+(?:[ \t]*-{3,12}[ \t]*\n)?/;

const EDIT_MARKER =
  /^[ \t]*(?:={3,}|-{7}|```\w*|:(?:start|end)_line:.*|(?:<{3,}|>{3,}|[+-]{7})(?: ?(?:SEARCH|REPLACE).*)?)[ \t]*$|(?<=>)={6,12}$|>{5,12} ?REPLACE/gm;
/** Matches comments and preformatted elements, in which marker-like lines are valid page content. */
const VERBATIM_REGION =
  /<!--[\s\S]*?(?:-->|$)|(?<![\w"'])\/\*[\s\S]*?(?:\*\/|$)|<(pre|code|textarea)\b[\s\S]*?(?:<\/\1|$)/gi;

/** Returns an edit marker that is in `after` but not in `before`, and would therefore be written into the page. */
export function findStrayMarker(before: string, after: string): string | undefined {
  if (after.search(EDIT_MARKER) < 0) return undefined;
  const existingCounts = new Map<string, number>();
  for (const marker of before.match(EDIT_MARKER) ?? [])
    existingCounts.set(marker.trim(), (existingCounts.get(marker.trim()) ?? 0) + 1);
  for (const [match] of after.replace(VERBATIM_REGION, "").matchAll(EDIT_MARKER)) {
    const marker = match.trim();
    const existingCount = existingCounts.get(marker) ?? 0;
    if (existingCount === 0) return marker;
    existingCounts.set(marker, existingCount - 1);
  }
  return undefined;
}
