import { diffArrays } from "diff";

interface Hunk {
  /** The range of the base's tokens that `text` replaces. */
  start: number;
  end: number;
  text: string;
}

/** A larger change rewrites the file, which conflicts with any other change. */
const MAX_EDIT_LENGTH = 2_000;

/** Splits after each line and each CSS rule, so that a minified file has many tokens too. */
function splitTokens(text: string): string[] {
  return text.split(/(?<=\n|\}(?!\r?\n))/);
}

function findHunks(baseTokens: string[], text: string): Hunk[] | undefined {
  const changes = diffArrays(baseTokens, splitTokens(text), { maxEditLength: MAX_EDIT_LENGTH });
  if (!changes) return undefined;
  const hunks: Hunk[] = [];
  let index = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      if (hunks.at(-1)?.end !== index) hunks.push({ start: index, end: index, text: "" });
      const hunk = hunks.at(-1) as Hunk;
      if (added) hunk.text += value.join("");
      else hunk.end += value.length;
    }
    if (!added) index += value.length;
  }
  return hunks;
}

function listSelectors(css: string): string[] {
  return (css.replace(/\/\*.*?\*\//gs, "").match(/[^{};]+(?=\{)/g) ?? [])
    .map((selector) => selector.trim())
    .filter((selector) => !selector.startsWith("@media"));
}

/** Two insertions at one point are compatible if each adds CSS rules, for different selectors. */
function canConcatenate(first: Hunk, second: Hunk): boolean {
  const [firstSelectors, secondSelectors] = [listSelectors(first.text), listSelectors(second.text)];
  return (
    [first, second].every(({ start, end }) => start === end) &&
    Math.min(firstSelectors.length, secondSelectors.length) > 0 &&
    !firstSelectors.some((selector) => secondSelectors.includes(selector))
  );
}

/** Merges two edited versions of `base`. Returns undefined if they change the same part differently. */
export function mergeText(base: string, first: string, second: string): string | undefined {
  const tokens = splitTokens(base);
  const [firstHunks, secondHunks] = [findHunks(tokens, first), findHunks(tokens, second)];
  if (!firstHunks || !secondHunks) return undefined;
  let text = "";
  let previous: Hunk | undefined;
  for (const hunk of [...firstHunks, ...secondHunks].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (previous && hunk.start === previous.start && hunk.end === previous.end) {
      if (hunk.text === previous.text) continue;
      if (!canConcatenate(previous, hunk)) return undefined;
    } else if (previous && hunk.start < previous.end) return undefined;
    text += tokens.slice(previous?.end ?? 0, hunk.start).join("") + hunk.text;
    previous = hunk;
  }
  return text + tokens.slice(previous?.end ?? 0).join("");
}
