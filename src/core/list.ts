import Papa from "papaparse";
import { AppError } from "./errors";
import { decodePlainText, detectFileFormat, FORMAT_LABELS } from "./file-format";
import { formatCount } from "./format";
import type { Json } from "./values";

export type ListItems = string[] | Record<string, string>[];

export interface ParsedList {
  items: ListItems;
  /** Describes the content of the file that is not in `items`, and any assumption that was made while parsing. */
  warnings: string[];
}

interface Row {
  /** 1-based, as in a spreadsheet. */
  number: number;
  cells: string[];
  hasUnclosedQuote: boolean;
}

const DELIMITERS = [",", ";", "\t", "|"];
/** The ASCII unit separator. It does not occur in text, so that each line is one cell. */
const NO_DELIMITER = "\x1f";

/** Parses pasted lines, or cells copied from a spreadsheet with their header. Only tabs separate cells. */
export function parseListText(pastedText: string): ListItems {
  const text = normalizeText(pastedText);
  const rows = readRows(text, "\t");
  return isTable(rows) ? toRecords(rows) : readLines(text, rows);
}

function isTable(rows: Row[]): boolean {
  const isOneColumn = rows.length > 1 && rows.every(({ cells }) => cells[0] && cells.length > 1);
  return isOneColumn || rows.some((row) => countFilledCells(row) > 1);
}

function readLines(text: string, rows: Row[]): string[] {
  // A spreadsheet quotes only the cells that contain a line break. Any other quotes are part of the text.
  const hasQuotedCells =
    rows.some(({ cells }) => cells.join("").includes("\n")) && !rows.some(({ hasUnclosedQuote }) => hasUnclosedQuote);
  const lines = hasQuotedCells ? rows.map(({ cells }) => cells.join("")) : text.split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

/** Parses the rows of a CSV, TSV or .xlsx file under its header, or the lines of a .txt file. */
export async function parseListFile(bytes: Uint8Array, name: string): Promise<ParsedList> {
  const format = detectFileFormat(bytes);
  if (format === "xlsx") {
    const { table, warnings } = await (await import("./list-workbook")).readWorkbook(bytes);
    return parseTable(toRows(table.map((cells) => cells.map(normalizeText))), warnings);
  }
  if (format !== "text")
    throwInvalidList(`“${name}” is ${FORMAT_LABELS[format]}, not a list. Save it as CSV or .xlsx.`);
  const decodedFile = decodePlainText(bytes);
  const text = normalizeText(decodedFile.text);
  const warnings = decodedFile.isWindows1252
    ? ["The file was read as Windows-1252. If letters look wrong, save it as “CSV UTF-8”."]
    : [];
  if (!/\.txt$/i.test(name)) return parseTable(readDelimited(text), warnings);
  const rows = readRows(text, "\t");
  return isTable(rows) ? parseTable(rows, warnings) : { items: readLines(text, rows), warnings };
}

/** Splits `text` at the delimiter that it declares, or else at the one that gives the most consistent rows. */
function readDelimited(text: string): Row[] {
  const [declaration = "", declaredDelimiter] = /^"?sep=(.)"?\n/i.exec(text) ?? [];
  if (declaredDelimiter) return readRows(text.slice(declaration.length), declaredDelimiter);
  const { delimiter, rows } = [NO_DELIMITER, ...DELIMITERS]
    .map((delimiter) => ({ delimiter, rows: readRows(text, delimiter) }))
    .reduce((best, next) => (scoreDelimiter(next.rows) > scoreDelimiter(best.rows) ? next : best));

  // A spreadsheet pads a title row with delimiters, and a manually typed title is followed by an empty row.
  const [header] = removeTitleRows(rows);
  const rowsAboveHeader = rows.filter((row) => header && row.number < header.number && !isComment(row));
  const [firstRow] = rowsAboveHeader;
  const isDirectlyAbove = firstRow && firstRow.number + rowsAboveHeader.length === header?.number;
  if (!isDirectlyAbove || delimiter === "\t" || rowsAboveHeader.some(({ cells }) => cells.length > 1)) return rows;
  const lines = readRows(text, NO_DELIMITER);
  const isPunctuation = lines.every(({ cells }) => !new RegExp(`[${delimiter}]\\S`).test(cells.join("")));
  if (isPunctuation) return lines;
  throwInvalidList(
    `“${firstRow.cells[0]}” in row ${firstRow.number} may be a title, or the name of the only column. Put an empty row under a title, or quotes around each value that contains “${delimiter}”.`,
  );
}

function parseTable(rows: Row[], warnings: string[]): ParsedList {
  const table = rows.some(({ hasUnclosedQuote }) => hasUnclosedQuote) ? rows : removeTitleRows(rows);
  const titleWarnings = rows.slice(0, rows.length - table.length).map(({ number, cells }) => {
    const text = cells.filter(Boolean).join(", ").slice(0, 60);
    return `Row ${number} (“${text}”) is above the header in row ${table[0]?.number}, so it is not an item.`;
  });
  return { items: toRecords(table), warnings: [...warnings, ...titleWarnings] };
}

/** Formats `items` so that `parseListText` returns the same items. */
export function formatListText(items: readonly Json[]): string {
  const toCell = (json: Json = ""): string => (typeof json === "string" ? json : JSON.stringify(json));
  const records = items.flatMap((item) => (item && typeof item === "object" && !Array.isArray(item) ? [item] : []));
  const formatTsv = (rows: string[][]): string => Papa.unparse(rows, { delimiter: "\t", newline: "\n" });
  if (records.length === 0 || records.length < items.length) {
    const lines = items.map((item) => toCell(item));
    return lines.some((line) => line.includes("\n")) ? formatTsv(lines.map((line) => [line])) : lines.join("\n");
  }
  const columnNames = [...new Set(records.flatMap((record) => Object.keys(record)))];
  const table = [columnNames, ...records.map((record) => columnNames.map((name) => toCell(record[name])))];
  // Without a tab, a single column would be parsed as plain lines.
  return formatTsv(columnNames.length === 1 ? table.map((cells) => [...cells, ""]) : table);
}

function normalizeText(text: string): string {
  return text
    .replaceAll("\ufeff", "")
    .replace(/\r+\n?/g, "\n")
    .replace(/^\s*```\w*\n(.*)\n```\s*$/s, "$1")
    .normalize();
}

function readRows(text: string, delimiter: string): Row[] {
  // Removes spaces between a delimiter and an opening quote, which the parser would otherwise treat as text.
  const trimmedText =
    delimiter === "\t"
      ? text
      : text.replace(new RegExp(`"[^"]*"|(?<=[${delimiter}]) +(?=")`, "g"), (match) => match.trimStart());
  const { data, errors } = Papa.parse<string[]>(trimmedText, { delimiter, newline: "\n" });
  return toRows(data, new Set(errors.map(({ row }) => row)));
}

function toRows(table: string[][], unclosedQuoteIndexes?: Set<number | undefined>): Row[] {
  return table
    .map((cells, index) => ({
      number: index + 1,
      cells: cells.map((cell) => cell.trim()),
      hasUnclosedQuote: unclosedQuoteIndexes?.has(index) ?? false,
    }))
    .filter((row) => countFilledCells(row) > 0);
}

function countFilledCells({ cells }: Row): number {
  return cells.filter(Boolean).length;
}

/** Returns the rows from the header onward. A title or note fills at most half as many cells as a typical row. */
function removeTitleRows(rows: Row[]): Row[] {
  const typicalCellCount = rows.map(countFilledCells).sort((a, b) => a - b)[Math.floor((rows.length - 1) * 0.75)] ?? 0;
  const headerIndex = rows.findIndex((row) => countFilledCells(row) > typicalCellCount / 2 && !isComment(row));
  return rows.slice(Math.max(headerIndex, 0));
}

function isComment(row: Row): boolean {
  return countFilledCells(row) === 1 && /^# /.test(row.cells[0] ?? "");
}

/**
 * Scores the delimiter that produced `rows`: +2 for each row with the header's cell count, and -1 for each other row.
 */
function scoreDelimiter(rows: Row[]): number {
  const [header, ...bodyRows] = removeTitleRows(rows);
  if (!header || header.cells.length === 1) return 0;
  return bodyRows.reduce((score, { cells }) => score + (cells.length === header.cells.length ? 2 : -1), 1);
}

function toRecords(rows: Row[]): Record<string, string>[] {
  const unclosedQuoteRow = rows.find(({ hasUnclosedQuote }) => hasUnclosedQuote);
  if (unclosedQuoteRow)
    throwInvalidList(
      `Row ${unclosedQuoteRow.number} has a quotation mark that is not closed. Close it, or double it ("").`,
    );
  const [header, ...otherRows] = rows;
  // Concatenated exports repeat their header. With one column, a cell that equals the header could also be an item.
  const bodyRows = otherRows.filter((row) => countFilledCells(row) === 1 || row.cells.join() !== header?.cells.join());
  if (!header || bodyRows.length === 0)
    throwInvalidList("The table has no rows. It needs a row of column names, and rows below it.");

  const columnNames = header.cells.map((name) => name.replace(/\s+/g, " "));
  const duplicateName = columnNames.find((name, column) => name && columnNames.indexOf(name) < column);
  if (duplicateName)
    throwInvalidList(`Two columns are named “${duplicateName}” in row ${header.number}. Rename one of them.`);
  const columnCount = columnNames.findLastIndex(Boolean) + 1;
  if (
    columnCount === 1 &&
    bodyRows[0]?.number !== header.number + 1 &&
    bodyRows[1]?.number === (bodyRows[0]?.number ?? 0) + 1
  ) {
    throwInvalidList(
      `“${columnNames[0]}” may be a title or the column's name. Remove the title, or the empty row under the name.`,
    );
  }

  return bodyRows.map(({ number, cells }) => {
    const unnamedCell = cells.find((cell, column) => cell && !columnNames[column]);
    if (unnamedCell) {
      throwInvalidList(
        `“${unnamedCell}” in row ${number} is under no column name. Name its column in row ${header.number}, or put quotes around a value that contains the separator.`,
      );
    }
    if (cells.length < columnCount) {
      throwInvalidList(
        `Row ${number} has ${formatCount(cells.length, "cell")} where the header has ${columnCount}. Complete the row, or remove it.`,
      );
    }
    return Object.fromEntries(columnNames.flatMap((name, column) => (name ? [[name, cells[column] ?? ""]] : [])));
  });
}

function throwInvalidList(message: string): never {
  throw new AppError("invalid", message);
}
