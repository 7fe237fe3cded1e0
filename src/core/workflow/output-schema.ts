import { z } from "zod";
import { findField } from "../name-matching";

export type FieldType = "string" | "number" | "boolean" | [FieldType] | OutputSchema;
export interface OutputSchema {
  [field: string]: FieldType;
}

const fieldTypeSchema: z.ZodType<FieldType> = z.lazy(() =>
  z.union([z.enum(["string", "number", "boolean"]), z.tuple([fieldTypeSchema]), outputSchemaSchema], {
    error: 'must be "string", "number", "boolean", an object, or an array holding one of these',
  }),
);

export const outputSchemaSchema: z.ZodType<OutputSchema> = z.record(z.string().min(1), fieldTypeSchema);

export function getFieldType(type: FieldType, path: readonly string[]): FieldType | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return type;
  if (typeof type === "string") return undefined;
  if (Array.isArray(type)) return /^\d+$/.test(key) ? getFieldType(type[0], rest) : undefined;
  const fieldType = findField(type, key);
  return fieldType && getFieldType(fieldType, rest);
}

export function getFieldNames(type: FieldType | undefined): string[] {
  return typeof type === "object" && !Array.isArray(type) ? Object.keys(type) : [];
}

/** Returns the schema that validates a model's reply. The request's JSON Schema is derived from it. */
export function toZodSchema(type: FieldType): z.ZodType {
  if (typeof type === "string") return { string: z.string(), number: z.number(), boolean: z.boolean() }[type];
  if (Array.isArray(type)) return z.array(toZodSchema(type[0]));
  return z.object(Object.fromEntries(Object.entries(type).map(([key, fieldType]) => [key, toZodSchema(fieldType)])));
}
