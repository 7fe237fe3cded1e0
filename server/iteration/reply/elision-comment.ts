import { countMissingWords, splitWords } from "./words";

/** Matches HTML, CSS and script comments, and a line or text node that is only an ellipsis or a bracketed note. */
const COMMENT_PATTERN = new RegExp(
  [
    // An HTML comment that contains a closing tag is commented-out markup, so it is excluded.
    /<!--(?:(?!-->|<\/)[\s\S]){0,300}-->/,
    /\/\*[^*]{0,300}\*\/|(?<![:\w"'])\/\/.{0,300}$/,
    /^[ \t]*(?:\.{3}|…|[[(].{0,200}[\])])[ \t]*$/,
    /(?<=>)(?:[[(][^<>]{0,200}[\])]|(?:\.{3}|…)[^<>]{1,200}(?:\.{3}|…))(?=<)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

const ELISION_PATTERN = new RegExp(
  [
    /^\W*(?:\.{3}|…)|(?:\.{3}|…)\W*$/,
    /\b(?:unchanged|unmodified|omitted|truncated|snipped|brevity|no changes?)\b/,
    /\b(?:same as|as) (?:before|above|previous\w*|(?:in )?the original|original|is)\b/,
    /\b(?:remains?|stays?|kept) (?:the same|intact|here)\b/,
    /\b(?:rest of|remainder of|remaining|existing|previous|original|other)\b.{0,30}\b(?:page|code|content|html|css|styles?|scripts?|markup|sections?|document|file|body|rules|items|rows|cards)\b/,
    /\b(?:go(?:es)?|continues?) here\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

const STYLE_ELEMENT = /<style\b[^<>]*>([\s\S]*?)(?:<\/style|$)/gi;
const DELETION_PATTERN = /\b(?:removed|deleted)\b(?! (?:for|to)\b)/i;
/** An edit that removes fewer tokens than this only changes values. */
const MIN_REMOVED_TOKENS = 4;
const MIN_REMOVED_RULES = 3;

/**
 * Returns a comment added in `after` that replaces removed code, such as "rest unchanged". The inventory detects
 * removed content regardless of comments, but it excludes styles, so a CSS comment is also detected by its position.
 */
export function findElisionComment(before: string, after: string): string | undefined {
  const newComments = new Set(after.match(COMMENT_PATTERN));
  if (newComments.size === 0) return undefined;
  for (const comment of before.match(COMMENT_PATTERN) ?? []) newComments.delete(comment);
  if (newComments.size === 0) return undefined;
  const explicitElision = [...newComments].find((comment) => ELISION_PATTERN.test(comment));
  return explicitElision && hasRemovedCode(before, after)
    ? explicitElision
    : findCssElisionComment(before, after, newComments);
}

function hasRemovedCode(before: string, after: string): boolean {
  // Only the part between the common prefix and the common suffix can differ.
  const maxLength = Math.min(before.length, after.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && before[prefixLength] === after[prefixLength]) prefixLength++;
  while (
    prefixLength + suffixLength < maxLength &&
    before[before.length - 1 - suffixLength] === after[after.length - 1 - suffixLength]
  )
    suffixLength++;
  const start = before.lastIndexOf("<", prefixLength - 1);
  const listTokens = (page: string): string[] => {
    const end = page.indexOf(">", page.length - suffixLength) + 1 || page.length;
    return splitWords(page.slice(Math.max(0, start), end).replace(COMMENT_PATTERN, " "));
  };
  return countMissingWords(listTokens(before), listTokens(after)) >= MIN_REMOVED_TOKENS;
}

/** Returns the selectors and comments in the style elements of `page`, in document order. */
function listCssParts(page: string): string[] {
  const css = Array.from(page.matchAll(STYLE_ELEMENT), ([, code]) => code).join("\n");
  return Array.from(css.matchAll(/\/\*[\s\S]*?(?:\*\/|$)|(?:[^{};/]|\/(?!\*)){1,500}\{?/g), ([part]) => part).flatMap(
    (part) => (part.startsWith("/*") ? part : part.endsWith("{") ? part.replace(/\s+/g, "") : []),
  );
}

function findCssElisionComment(before: string, after: string, newComments: ReadonlySet<string>): string | undefined {
  const newParts = listCssParts(after);
  const isSelector = (part: string): boolean => part.endsWith("{");
  const oldSelectors = listCssParts(before).filter(isSelector);
  const oldIndexes = new Map(oldSelectors.map((selector, index) => [selector, index]));
  const newPartSet = new Set(newParts);
  let previousIndex: number | undefined = -1;
  let comment: string | undefined;
  for (const part of [...newParts, undefined]) {
    if (part !== undefined && !isSelector(part)) {
      if (newComments.has(part) && !DELETION_PATTERN.test(part)) comment = part;
      continue;
    }
    // A comment next to a new rule labels that rule. A comment between two old rules may replace the rules between
    // them.
    const index = part === undefined ? oldSelectors.length : oldIndexes.get(part);
    const skippedSelectors =
      comment && previousIndex !== undefined && index !== undefined ? oldSelectors.slice(previousIndex + 1, index) : [];
    if (skippedSelectors.length >= MIN_REMOVED_RULES && !skippedSelectors.some((selector) => newPartSet.has(selector)))
      return comment;
    [previousIndex, comment] = [index, undefined];
  }
  return undefined;
}
