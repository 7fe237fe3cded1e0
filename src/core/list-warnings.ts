import { isRecord } from "./parse";
import type { Json } from "./values";

const NUMERIC_PATTERN = /^[-+(]?(\p{Sc}|[A-Z]{3})?\s?-?\d[\d\s.,'’]*[\p{Sc}\p{L}%)]{0,3}$/u;
const UNIT_PATTERN =
  /^(in )?(\p{Sc}|%|usd|eur|gbp|chf|jpy|cad|aud|[mck]?m[²³]?|inch(es)?|px|pt|[mk]?g|lbs?|oz|m?l|min|h|pcs|units|qty|number|integer)$|^[([]\D+[)\]]$/iu;
const TOTAL_PATTERN = /^((grand|sub)[ -]?)?(totals?|sum|summe|gesamt(summe)?|totale|totaal|summa)\s*(:.*|\(.*\))?$/i;
const MAX_WARNINGS = 5;

type Cells = string[];

/** Whether `row` is empty in the first column, which all of `otherRows` fill. */
function lacksLabel(row: Cells, otherRows: Cells[]): boolean {
  return !row[0] && otherRows.length > 0 && otherRows.every(([label]) => label);
}

function isLikelyUnitRow(row: Cells, rowsBelow: Cells[]): boolean {
  if (rowsBelow.length === 0 || row.some((cell) => NUMERIC_PATTERN.test(cell))) return false;
  const cellsAboveNumbers = row.filter(
    (cell, column) => cell && rowsBelow.every((otherRow) => NUMERIC_PATTERN.test(otherRow[column] ?? "")),
  );
  return cellsAboveNumbers.some((cell) => UNIT_PATTERN.test(cell) || lacksLabel(row, rowsBelow));
}

function isLikelyTotalRow(row: Cells, rows: Cells[]): boolean {
  const [label, ...otherWords] = row.filter((cell) => cell && !NUMERIC_PATTERN.test(cell));
  if (label) return otherWords.length === 0 && TOTAL_PATTERN.test(label);
  return row === rows.at(-1) && lacksLabel(row, rows.slice(0, -1));
}

/**
 * Returns a warning for each row that looks like units or a total. The rows are retained, since a company may be called
 * Total.
 */
export function getRowWarnings(items: readonly Json[]): string[] {
  const rows = items.filter(isRecord).map((item) => Object.values(item as object).map(String));
  return rows
    .flatMap((row, index) => {
      const isUnits = index === 0 && isLikelyUnitRow(row, rows.slice(1));
      if (!isUnits && !isLikelyTotalRow(row, rows)) return [];
      const text = row.filter(Boolean).join(", ").slice(0, 60);
      return `“${text}” looks like ${isUnits ? "a row of units" : "a total"}. Delete the row if it is not an item.`;
    })
    .slice(0, MAX_WARNINGS);
}
