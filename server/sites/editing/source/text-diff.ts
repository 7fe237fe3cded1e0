import { diffArrays } from "diff";
import { findDifference, type TextEdit } from "./text-edits";

/** A text node of an element, or a `<br>`. */
export interface TextSegment {
  text: string;
  isLineBreak: boolean;
}

/** The characters from `start` up to `end` of the segment at `segmentIndex`. */
export interface SegmentRange {
  segmentIndex: number;
  start: number;
  end: number;
}

export interface FlatText {
  /** As it is displayed, with a line feed for each `<br>`. */
  text: string;
  /** For each character of `text`, where it is in the segments. Collapsed whitespace can span several. */
  rangesByIndex: SegmentRange[][];
}

const TOKEN_PATTERN = /[\p{L}\p{N}\p{M}]+|./gsu;
/** Bounds the cost of the diff. A text with more changed words is treated as rewritten. */
const MAX_CHANGED_TOKENS = 1_000;

/** Collapses the whitespace of `text` as a browser does. Line feeds represent `<br>`, and are kept. */
export function collapseWhitespace(text: string): string {
  return text.replace(/[ \t\f\r]+/g, " ").replace(/^ | $| (?=\n)|(?<=\n) /g, "");
}

export function flattenSegments(segments: readonly TextSegment[], isPreformatted: boolean): FlatText {
  const characters: string[] = [];
  const rangesByIndex: SegmentRange[][] = [];
  let whitespace: SegmentRange[] = [];
  for (const [segmentIndex, { text, isLineBreak }] of segments.entries()) {
    for (const [start, character] of text.split("").entries()) {
      const range = { segmentIndex, start, end: start + 1 };
      if (!isPreformatted && !isLineBreak && /[ \t\n\f\r]/.test(character)) {
        whitespace.push(range);
        continue;
      }
      if (whitespace.length > 0 && !isLineBreak && (characters.at(-1) ?? "\n") !== "\n") {
        characters.push(" ");
        rangesByIndex.push(whitespace);
      }
      whitespace = [];
      characters.push(character);
      rangesByIndex.push([range]);
    }
  }
  return { text: characters.join(""), rangesByIndex };
}

/** Returns the edits that turn `oldText` into `newText`. They follow word boundaries, so a word keeps its markup. */
export function diffText(oldText: string, newText: string): TextEdit[] {
  const tokenizeText = (text: string): string[] => text.match(TOKEN_PATTERN) ?? [];
  const changes = diffArrays(tokenizeText(oldText), tokenizeText(newText), { maxEditLength: MAX_CHANGED_TOKENS });
  if (!changes) return [findDifference(oldText, newText)];
  const edits: TextEdit[] = [];
  let offset = 0;
  for (const { added, removed, value } of changes) {
    const text = value.join("");
    if (added || removed) {
      if (edits.at(-1)?.end !== offset) edits.push({ start: offset, end: offset, text: "" });
      const edit = edits.at(-1) as TextEdit;
      if (added) edit.text += text;
      else edit.end += text.length;
    }
    if (!added) offset += text.length;
  }
  return edits.map(({ start, end, text }) => {
    const difference = findDifference(oldText.slice(start, end), text);
    return { start: start + difference.start, end: start + difference.end, text: difference.text };
  });
}
