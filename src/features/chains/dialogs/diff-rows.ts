import { diffWordsWithSpace, structuredPatch } from "diff";
import { AssetSubstitution } from "../../../core/iteration/asset-substitution";

export interface DiffRow {
  sign: "+" | "-" | " " | "gap";
  /** The line number in the old file if `sign` is "-", and otherwise in the new file. */
  lineNumber: number;
  parts: { text: string; isChanged?: boolean }[];
}

const CONTEXT_CHARACTER_COUNT = 120;

/** Omits the middle of long unchanged `text`, because a minified page has long lines with short changes. */
function truncateMiddle(text: string): string {
  return text.length > 3 * CONTEXT_CHARACTER_COUNT
    ? `${text.slice(0, CONTEXT_CHARACTER_COUNT)} … ${text.slice(-CONTEXT_CHARACTER_COUNT)}`
    : text;
}

/** Removes the indentation that all `lines` of a hunk share, which would fill a narrow panel. Each starts with a sign. */
function removeCommonIndent(lines: string[]): string[] {
  const indents = lines.flatMap((line) => /^[-+ ]([ \t]*)\S/.exec(line)?.[1] ?? []);
  const commonLength = indents.reduce((length, indent) => Math.min(length, indent.length), indents[0]?.length ?? 0);
  return lines.map((line) => line.slice(0, 1) + line.slice(1 + commonLength));
}

function highlightChangedWords(removedRow: DiffRow, addedRow: DiffRow): void {
  const [oldText, newText] = [removedRow, addedRow].map(({ parts }) => parts[0]?.text ?? "") as [string, string];
  const wordChanges = diffWordsWithSpace(oldText, newText, { maxEditLength: 60 });
  if (!wordChanges) return;
  const getPartsWithout = (excludedType: "added" | "removed"): DiffRow["parts"] =>
    wordChanges
      .filter((change) => !change[excludedType])
      .map(({ value, added, removed }) =>
        added || removed ? { text: value, isChanged: true } : { text: truncateMiddle(value) },
      );
  removedRow.parts = getPartsWithout("added");
  addedRow.parts = getPartsWithout("removed");
}

/**
 * Highlights word changes in each block that has equal numbers of removed and added rows, pairing the rows by index.
 */
function highlightEditedRows(rows: DiffRow[]): void {
  const signs = rows.map(({ sign }) => sign[0]).join("");
  for (const { index, 1: removedSigns = "", 2: addedSigns = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removedSigns.length !== addedSigns.length) continue;
    for (let rowIndex = index; rowIndex < index + removedSigns.length; rowIndex++)
      highlightChangedWords(rows[rowIndex] as DiffRow, rows[rowIndex + removedSigns.length] as DiffRow);
  }
}

/**
 * Returns the changed lines with two lines of context, and with embedded files replaced by asset tokens. Returns
 * undefined if the diff times out.
 */
export function computeDiffRows(beforeText: string, afterText: string): DiffRow[] | undefined {
  const substitution = new AssetSubstitution();
  const patch = structuredPatch(
    "",
    "",
    substitution.substituteAssets(beforeText),
    substitution.substituteAssets(afterText),
    "",
    "",
    {
      context: 2,
      timeout: 1500,
    },
  );
  const rows = patch?.hunks.flatMap(({ lines, oldStart, newStart }, hunkIndex) => {
    let [oldLineNumber, newLineNumber] = [oldStart, newStart];
    const hunkRows = removeCommonIndent(lines).flatMap((text): DiffRow[] => {
      const sign = text[0];
      if (sign !== "+" && sign !== "-" && sign !== " ") return [];
      const lineNumber = sign === "-" ? oldLineNumber : newLineNumber;
      if (sign !== "+") oldLineNumber++;
      if (sign !== "-") newLineNumber++;
      return [{ sign, lineNumber, parts: [{ text: sign === " " ? truncateMiddle(text.slice(1)) : text.slice(1) }] }];
    });
    return hunkIndex > 0 ? [{ sign: "gap", lineNumber: 0, parts: [] } satisfies DiffRow, ...hunkRows] : hunkRows;
  });
  if (rows) highlightEditedRows(rows);
  return rows;
}
