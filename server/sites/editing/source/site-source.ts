import { isAscii, isUtf8 } from "node:buffer";
import type { SourceLocation } from "../../../../src/core/editing/patch";
import { detectEncoding } from "../../encoding";
import type { FileChanges, Site } from "../../site";
import { applyEdits, type FileEdit, getLineNumber, shiftOffset } from "./text-edits";

/** Limits the response for a theme value that is written thousands of times. */
const MAX_LOCATION_COUNT = 100;

/** Returns the lines of `edits` in `newText`, which is their file after `allEdits`. */
export function locateEdits(newText: string, edits: readonly FileEdit[], allEdits = edits): SourceLocation[] {
  const locations = edits.slice(0, MAX_LOCATION_COUNT).map(({ path, start, text, selector, variable }) => {
    const line = getLineNumber(newText, shiftOffset(start, allEdits) + text.search(/[^\s;]|$/));
    return { path, line, selector, variable };
  });
  return [...new Map(locations.map((location) => [`${location.line} ${location.selector}`, location])).values()];
}

/**
 * Returns the bytes of a file after `edits`, or undefined if its encoding needs `Site.withFiles`. That gives a changed
 * line the file's usual line ending, which would alter a byte of a file that mixes them.
 */
function spliceBytes(bytes: Buffer, oldText: string, edits: readonly FileEdit[]): Buffer | undefined {
  if (bytes.length === oldText.length && edits.every(({ text }) => isAscii(Buffer.from(text))))
    return Buffer.from(applyEdits(bytes.toString("latin1"), edits), "latin1");
  if (!isUtf8(bytes) || detectEncoding(bytes) !== "utf-8") return undefined;
  const byteOrderMark = bytes.subarray(0, bytes.length - Buffer.byteLength(oldText));
  return Buffer.concat([byteOrderMark, Buffer.from(applyEdits(oldText, edits))]);
}

/** Stores the files of `site` that `edits` change. `locations` are the edited lines in the new files. */
export async function writeEdits(
  site: Site,
  edits: readonly FileEdit[],
): Promise<{ site: Site; locations: SourceLocation[] }> {
  const changes: FileChanges = {};
  const locations: SourceLocation[] = [];
  for (const path of new Set(edits.map((edit) => edit.path))) {
    const fileEdits = edits.filter((edit) => edit.path === path);
    const oldText = await site.readText(path);
    const newText = applyEdits(oldText, fileEdits);
    if (newText === oldText) continue;
    changes[path] = spliceBytes((await site.readFile(path)) as Buffer, oldText, fileEdits) ?? newText;
    locations.push(...locateEdits(newText, fileEdits));
  }
  return { site: await site.withFiles(changes), locations: locations.slice(0, MAX_LOCATION_COUNT) };
}
