import type { FieldType, OutputSchema } from "../../../core/workflow/output-schema";

/** The editor state of an output field. Unlike a schema key, `name` can be empty or a duplicate. */
export interface FieldRow {
  name: string;
  baseType: "string" | "number" | "boolean" | "group";
  /** The list nesting depth: 0 for a single value, 1 for a list. */
  depth: number;
  fields: FieldRow[];
}

function toRow(name: string, type: FieldType, depth = 0): FieldRow {
  if (Array.isArray(type)) return toRow(name, type[0], depth + 1);
  return typeof type === "string"
    ? { name, baseType: type, depth, fields: [] }
    : { name, baseType: "group", depth, fields: toRows(type) };
}

export function toRows(schema: OutputSchema): FieldRow[] {
  return Object.entries(schema).map(([name, type]) => toRow(name, type));
}

export function hasDuplicateName(row: FieldRow, rows: readonly FieldRow[]): boolean {
  return row.name.trim() !== "" && rows.find(({ name }) => name.trim() === row.name.trim()) !== row;
}

function toType(row: FieldRow): FieldType {
  if (row.depth > 0) return [toType({ ...row, depth: row.depth - 1 })];
  return row.baseType === "group" ? toSchema(row.fields) : row.baseType;
}

/** Converts `rows` to a schema, and omits rows whose name is empty or a duplicate. */
export function toSchema(rows: readonly FieldRow[]): OutputSchema {
  const validRows = rows.filter((row) => row.name.trim() !== "" && !hasDuplicateName(row, rows));
  return Object.fromEntries(validRows.map((row) => [row.name.trim(), toType(row)]));
}
