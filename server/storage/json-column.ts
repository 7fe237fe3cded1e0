import { z } from "zod";
import { AppError } from "../../src/core/errors";

/** zod's compiled validators build no output object, which makes them several times faster than `parse`. */
const compiledSchemas = new WeakMap<z.ZodType, z.ZodType>();

function getCompiledSchema(schema: z.ZodType): z.ZodType {
  const compiledSchema = compiledSchemas.get(schema) ?? z.compile(schema);
  compiledSchemas.set(schema, compiledSchema);
  return compiledSchema;
}

function createDamagedRowError(column: string, rowId: string | number, reason: string): AppError {
  const message = `The database has an invalid value in ${column} for “${rowId}” (${reason}).`;
  return new AppError("storage", `${message} Restore artifacts/burnish.db from a backup.`);
}

/**
 * Parses `json` and validates it against `schema`, which should be a module constant. `column` ("table.column") and
 * `rowId` identify the cell in the error message.
 *
 * Returns the object from `JSON.parse`, so the defaults and transforms of `schema` are not applied. zod's output would
 * reorder keys and drop undeclared ones, which would change the cache keys that hash the value.
 */
export function parseJsonColumn<Schema extends z.ZodType>(
  schema: Schema,
  json: string,
  column: string,
  rowId: string | number,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw createDamagedRowError(column, rowId, "not valid JSON");
  }
  if (z.validate(getCompiledSchema(schema), value)) return value as z.output<Schema>;
  const { path = [], message } = schema.safeParse(value).error?.issues[0] ?? {};
  throw createDamagedRowError(column, rowId, `${z.core.toDotPath(path) || "value"}: ${message}`);
}
