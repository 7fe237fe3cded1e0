import { diffWordsWithSpace } from "diff";

export interface Span {
  start: number;
  end: number;
}

const SINGLE_QUOTE = "(?:['‘’]|&(?:[lr]squo|apos|#39|#821[67]);)";
const DOUBLE_QUOTE = '(?:["“”„]|&(?:[lr]dquo|quot|#34|#822[01]);)';
const QUOTE = new RegExp(`(${SINGLE_QUOTE})|${DOUBLE_QUOTE}`, "g");
/** Whitespace next to these characters is optional. Between words it is significant: `.a .b` and `.a.b` differ. */
const PUNCTUATION = "<>{};:,=";
const TOKEN = new RegExp(`(\\s*)(?:(${SINGLE_QUOTE})|(${DOUBLE_QUOTE})|([${PUNCTUATION}])|(\\w{1,200}|\\S))`, "g");
/** One regular expression for a long SEARCH would exceed the engine's size limit. */
const TOKENS_PER_PATTERN = 100;
const MAX_DIFF_LENGTH = 1_000;

/** Returns the first two matches of `search` in `page`, ignoring differences in whitespace and quote style. */
export function findLooseMatches(page: string, search: string): Span[] {
  const [firstPattern, ...stickyPatterns] = buildPatterns(search.trim());
  const matches: Span[] = [];
  for (
    let match = firstPattern?.exec(page);
    firstPattern && match && matches.length < 2;
    match = firstPattern.exec(page)
  ) {
    let end = firstPattern.lastIndex;
    const isComplete = stickyPatterns.every((pattern) => {
      pattern.lastIndex = end;
      const isMatch = pattern.test(page);
      end = pattern.lastIndex;
      return isMatch;
    });
    if (isComplete) matches.push({ start: match.index, end });
    firstPattern.lastIndex = match.index + 1;
  }
  return matches;
}

/**
 * Compiles `search` to one global pattern followed by sticky patterns, each of which continues from the previous match.
 */
function buildPatterns(search: string): RegExp[] {
  let followsPunctuation = false;
  const sources = Array.from(
    search.matchAll(TOKEN),
    ([, space, singleQuote, doubleQuote, punctuation, text = ""], index) => {
      const whitespacePattern = index === 0 ? "" : punctuation || followsPunctuation ? "\\s*" : space && "\\s+";
      followsPunctuation = punctuation !== undefined;
      return (
        whitespacePattern +
        (singleQuote ? SINGLE_QUOTE : doubleQuote ? DOUBLE_QUOTE : (punctuation ?? text).replace(/\W/, "\\$&"))
      );
    },
  );
  return Array.from({ length: Math.ceil(sources.length / TOKENS_PER_PATTERN) }, (_, index) => {
    const source = sources.slice(index * TOKENS_PER_PATTERN, (index + 1) * TOKENS_PER_PATTERN).join("");
    return new RegExp(source, index === 0 ? "g" : "y");
  });
}

/** For each quote that `replacement` copies from `search`, restores the quote style used in `matchedText`. */
export function restoreQuotes(matchedText: string, search: string, replacement: string): string {
  const pageQuotes = matchedText.match(QUOTE) ?? [];
  if (pageQuotes.join() === (search.match(QUOTE) ?? []).join()) return replacement;
  const normalizeQuotes = (text: string): string => text.replace(QUOTE, (_, singleQuote) => (singleQuote ? "'" : '"'));
  const [source, target] = [normalizeQuotes(search), normalizeQuotes(replacement)];
  const parts = diffWordsWithSpace(source, target, { maxEditLength: MAX_DIFF_LENGTH }) ?? [];
  const restoredQuotes: (string | undefined)[] = [];
  let [sourceOffset, targetOffset, quoteIndex] = [0, 0, 0];
  for (const { value, added, removed } of parts) {
    for (const { index } of value.matchAll(/['"]/g)) {
      const pageQuote = added ? undefined : pageQuotes[quoteIndex++];
      // A quote that moves into or out of a tag is not restored, because a curly quote cannot delimit an attribute.
      if (!removed)
        restoredQuotes.push(
          isInTag(source, sourceOffset + index) === isInTag(target, targetOffset + index) ? pageQuote : undefined,
        );
    }
    if (!added) sourceOffset += value.length;
    if (!removed) targetOffset += value.length;
  }
  let replacementIndex = 0;
  return replacement.replace(QUOTE, (quote) => restoredQuotes[replacementIndex++] ?? quote);
}

function isInTag(text: string, offset: number): boolean {
  return text.lastIndexOf("<", offset) > text.lastIndexOf(">", offset);
}
