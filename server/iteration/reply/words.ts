/** In writing systems without spaces between words, each character counts as one word. */
const UNSPACED_SCRIPTS = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}";
const WORD = new RegExp(`[${UNSPACED_SCRIPTS}]|(?:(?![${UNSPACED_SCRIPTS}])[\\p{L}\\p{M}\\p{N}])+`, "gu");

export function splitWords(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** Counts the entries of `oldWords` that are missing from `newWords`, ignoring order. */
export function countMissingWords(oldWords: readonly string[], newWords: readonly string[]): number {
  const remainingCounts = new Map<string, number>();
  for (const word of newWords) remainingCounts.set(word, (remainingCounts.get(word) ?? 0) + 1);
  let missingCount = 0;
  for (const word of oldWords) {
    const count = remainingCounts.get(word) ?? 0;
    if (count > 0) remainingCounts.set(word, count - 1);
    else missingCount += 1;
  }
  return missingCount;
}
