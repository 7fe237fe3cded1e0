/** Replaces the characters from `start` up to `end` with `text`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export interface FileEdit extends TextEdit {
  path: string;
  /** The selector of the CSS rule that is edited. */
  selector?: string;
  /** The CSS variable that is edited. */
  variable?: string;
}

export function createInsertion(offset: number, text: string): TextEdit {
  return { start: offset, end: offset, text };
}

/** Applies `edits`, whose offsets refer to `text`. Of two edits that overlap, only the first is applied. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let offset = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < offset) continue;
    result += text.slice(offset, edit.start) + edit.text;
    offset = edit.end;
  }
  return result + text.slice(offset);
}

/** Returns the offset that `offset` has after `edits` are applied. */
export function shiftOffset(offset: number, edits: readonly TextEdit[]): number {
  return edits.reduce(
    (sum, { start, end, text }) => (start < offset && end <= offset ? sum + text.length - (end - start) : sum),
    offset,
  );
}

/** Returns the one edit that turns `oldText` into `newText` and leaves their common prefix and suffix. */
export function findDifference(oldText: string, newText: string): TextEdit {
  const maxLength = Math.min(oldText.length, newText.length);
  let prefixLength = 0;
  while (prefixLength < maxLength && oldText[prefixLength] === newText[prefixLength]) prefixLength++;
  if (/[\ud800-\udbff]/.test(oldText[prefixLength - 1] ?? "")) prefixLength--;
  let suffixLength = 0;
  while (prefixLength + suffixLength < maxLength && oldText.at(-1 - suffixLength) === newText.at(-1 - suffixLength))
    suffixLength++;
  if (/[\udc00-\udfff]/.test(oldText[oldText.length - suffixLength] ?? "")) suffixLength--;
  const text = newText.slice(prefixLength, newText.length - suffixLength);
  return { start: prefixLength, end: oldText.length - suffixLength, text };
}

export function getLineNumber(text: string, offset: number): number {
  let lineNumber = 1;
  for (let index = text.indexOf("\n"); index >= 0 && index < offset; index = text.indexOf("\n", index + 1))
    lineNumber++;
  return lineNumber;
}

export function getLineEnding(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

/** Returns the whitespace that directly precedes `offset`. */
export function getPrecedingWhitespace(text: string, offset: number): string {
  let start = offset;
  while (/[ \t\r\n]/.test(text[start - 1] ?? "")) start--;
  return text.slice(start, offset);
}

/** Returns the indentation of the line that `offset` begins, or undefined if other text precedes it in that line. */
export function getIndentation(text: string, offset: number): string | undefined {
  return /\n([ \t]*)$/.exec(getPrecedingWhitespace(text, offset))?.[1];
}
