const MAX_LINE_LENGTH = 400;
const FENCE_OR_BLANK_LINE = /^\s*(?:(?:```|~~~)\w*\s*)?$/;
/** Markdown, a comment or a label around a path, as in `**File: css/site.css**`. */
const PREFIX = /^(?:```\w* |[\s#*`"'>-]|\/\*|\/\/ |<!--|(?:file|path)(?:name)?:|in )+/i;
const SUFFIX = /(?:\*\/|-->|\(new(?: file)?\)|[\s*`"':])+$/i;
/** A name with spaces must be short and have no punctuation, or a sentence that ends in a file name would be a path. */
const PATH = /^(?:[^\s<>{};]*\.[a-z]\w{0,11}|(?:[\p{L}\p{N}_/-]+ ){1,2}[\p{L}\p{N}_/ ()-]{1,40}\.(?:html?|css|js))$/iu;

/** Splits off the last line of `text`, the prose above a block, if that line is only a file's path. */
export function splitPathLine(text: string): { path?: string; prose: string } {
  const lines = text.split("\n");
  const index = lines.findLastIndex((line) => !FENCE_OR_BLANK_LINE.test(line));
  const line = lines[index] ?? "";
  const path = line.length > MAX_LINE_LENGTH ? "" : line.replace(PREFIX, "").replace(SUFFIX, "");
  return PATH.test(path) ? { path, prose: lines.toSpliced(index, 1).join("\n") } : { prose: text };
}
