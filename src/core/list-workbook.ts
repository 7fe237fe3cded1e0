import { dateToSerial, readXlsx, type Sheet } from "hucre";
import { format } from "numfmt";
import { AppError } from "./errors";
import { formatCount } from "./format";

/** Excel displays its default date format in the reader's locale, which the file does not record. */
const LOCALE_DATE_FORMAT = /^m\/d\/yy(yy)?\b/;
/** Excel's precision. Further digits are floating-point error. */
const SIGNIFICANT_DIGITS = 15;

/** Returns a cell's text as Excel displays it, so that 15% does not become 0.15. */
function formatCell(sheet: Sheet, rowIndex: number, columnIndex: number): string {
  const value = sheet.rows[rowIndex]?.[columnIndex] ?? null;
  const { formula, style } = sheet.cells?.get(`${rowIndex},${columnIndex}`) ?? {};
  if (value === null && formula) {
    throw new AppError(
      "invalid",
      `The formula in row ${rowIndex + 1}, column ${columnIndex + 1} has no stored result. Open the workbook in a spreadsheet and save it again.`,
    );
  }
  if (value === null || typeof value === "string") return value ?? "";
  const numberFormat = style?.numFmt?.replace(LOCALE_DATE_FORMAT, "yyyy-mm-dd") ?? "General";
  const isGeneral = /^(General|@)$/i.test(numberFormat);
  if (value instanceof Date) return format(isGeneral ? "yyyy-mm-dd" : numberFormat, dateToSerial(value));
  if (typeof value === "number" && isGeneral) return String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  return format(numberFormat, value);
}

/** Reads the active sheet of an .xlsx file, which is also the one that Excel exports as CSV. */
export async function readWorkbook(bytes: Uint8Array): Promise<{ table: string[][]; warnings: string[] }> {
  const { sheets, activeSheet = 0 } = await readXlsx(bytes, { readStyles: true }).catch((error: Error) => {
    throw new AppError("invalid", `The workbook cannot be read (${error.message}). Save it again as .xlsx or CSV.`);
  });
  const candidates = sheets.filter(
    ({ hidden, veryHidden, rows }) => !hidden && !veryHidden && rows.some((row) => row.some((cell) => cell !== null)),
  );
  const sheet = candidates.find((candidate) => candidate === sheets[activeSheet]) ?? candidates[0];
  if (!sheet) return { table: [], warnings: [] };

  const warnings: string[] = [];
  const otherNames = candidates.filter((other) => other !== sheet).map(({ name }) => `“${name}”`);
  if (otherNames.length > 0) warnings.push(`Only the sheet “${sheet.name}” was read, not ${otherNames.join(", ")}.`);
  const hiddenRowCount = [...(sheet.rowDefs?.values() ?? [])].filter(({ hidden }) => hidden).length;
  if (hiddenRowCount > 0) warnings.push(`The list includes ${formatCount(hiddenRowCount, "hidden row")}.`);
  const table = sheet.rows.map((row, rowIndex) =>
    row.map((_, columnIndex) => formatCell(sheet, rowIndex, columnIndex)),
  );
  return { table, warnings };
}
