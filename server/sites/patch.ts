import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { structuredPatch } from "diff";
import { isTextPath } from "../../src/core/site-paths";
import { yieldIfDue } from "./css/yielder";

/** A file's content before and after. Undefined means that the file does not exist. */
export interface FileChange {
  path: string;
  before?: Buffer;
  after?: Buffer;
}

const CONTEXT_LINE_COUNT = 3;
/** The diff takes time quadratic in the number of changed lines. Above this, one hunk replaces the whole file. */
const MAX_CHANGED_LINES = 4_000;
const BASE85_ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/** The character at index n - 1 starts a line of n bytes. */
const LINE_LENGTH_ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const LINE_FEED = 0x0a;
const LINES_PER_YIELD = 1_000;
const EMPTY_CONTENT = Buffer.alloc(0);

/** Quotes `path` as git does, with an octal escape for each byte that is not printable ASCII. */
function quotePath(path: string): string {
  const escapedPath = Buffer.from(path)
    .toString("latin1")
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escapedPath === path ? path : `"${escapedPath}"`;
}

function getBlobId(content: Buffer | undefined): string {
  return content ? createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex") : "0".repeat(40);
}

async function formatBinaryHunk(content: Buffer): Promise<string> {
  const data = await promisify(deflate)(content);
  const maxChunkLength = LINE_LENGTH_ALPHABET.length;
  const paddedData = Buffer.concat([data], Math.ceil(data.length / 4) * 4);
  const lines = Buffer.alloc((paddedData.length / 4) * 5 + Math.ceil(data.length / maxChunkLength) * 2);
  let lineOffset = 0;
  for (let offset = 0; offset < data.length; offset += maxChunkLength) {
    const chunkLength = Math.min(maxChunkLength, data.length - offset);
    lines[lineOffset++] = LINE_LENGTH_ALPHABET.charCodeAt(chunkLength - 1);
    for (let index = 0; index < chunkLength; index += 4, lineOffset += 5) {
      let word = paddedData.readUInt32BE(offset + index);
      for (let digit = 4; digit >= 0; digit--, word = Math.floor(word / 85))
        lines[lineOffset + digit] = BASE85_ALPHABET.charCodeAt(word % 85);
    }
    lines[lineOffset++] = LINE_FEED;
    if (offset % (maxChunkLength * LINES_PER_YIELD) === 0) await yieldIfDue();
  }
  return `literal ${content.length}\n${lines.toString("latin1")}\n`;
}

/** In a hunk header, an empty range starts at the line before it. */
function formatRange(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

function formatReplacementHunk(before: string, after: string): string {
  const [removedLines = [], addedLines = []] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const formatLines = (sign: string, lines: string[]): string =>
    lines.map((line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
  const header = `@@ -${formatRange(1, removedLines.length)} +${formatRange(1, addedLines.length)} @@\n`;
  return header + formatLines("-", removedLines) + formatLines("+", addedLines);
}

function formatTextHunks(before: string, after: string): string {
  const options = { context: CONTEXT_LINE_COUNT, maxEditLength: MAX_CHANGED_LINES };
  const hunks = before && after ? structuredPatch("", "", before, after, "", "", options)?.hunks : undefined;
  if (!hunks) return formatReplacementHunk(before, after);
  return hunks
    .map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${formatRange(oldStart, oldLines)} +${formatRange(newStart, newLines)} @@\n${lines.join("\n")}\n`,
    )
    .join("");
}

/**
 * Returns the part of a git patch for one file. Text is compared as Latin-1, which maps each byte to one character, so
 * the patch has the file's own encoding and line endings.
 */
export async function formatFilePatch({ path, before, after }: FileChange): Promise<Buffer> {
  await yieldIfDue();
  const [oldName, newName] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  const [oldContent, newContent] = [before ?? EMPTY_CONTENT, after ?? EMPTY_CONTENT];
  let patch = `diff --git ${oldName} ${newName}\n`;
  if (!before || !after) patch += `${after ? "new" : "deleted"} file mode 100644\n`;
  patch += `index ${getBlobId(before)}..${getBlobId(after)}\n`;
  if ([oldContent, newContent].some((content) => content.includes(0) || !(isTextPath(path) || isUtf8(content)))) {
    // The second hunk is for `git apply --reverse`.
    patch += `GIT binary patch\n${await formatBinaryHunk(newContent)}${await formatBinaryHunk(oldContent)}`;
  } else if (oldContent.length + newContent.length > 0) {
    // A tab marks the end of a name that contains a space.
    const terminator = path.includes(" ") ? "\t" : "";
    patch += `--- ${before ? oldName + terminator : "/dev/null"}\n+++ ${after ? newName + terminator : "/dev/null"}\n`;
    patch += formatTextHunks(oldContent.toString("latin1"), newContent.toString("latin1"));
  }
  return Buffer.from(patch, "latin1");
}
