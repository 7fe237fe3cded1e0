import { z } from "zod";
import { findField } from "./name-matching";

/** An asset id is the SHA-256 of the asset's bytes, followed by the file extension of its format. */
export const assetIdSchema = z
  .string()
  .regex(/^[0-9a-f]{64}\.[a-z0-9]+$/, "is not an asset id; upload the file and use the returned id");

/** An asset reference in a document: either an id, or an object with the id and the original file name. */
export const assetRefSchema = z
  .transform((ref) => (typeof ref === "string" ? { asset: ref } : ref))
  .pipe(z.object({ asset: assetIdSchema, name: z.string().optional() }));
export type AssetRef = z.output<typeof assetRefSchema>;

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

const jsonSchema: z.ZodType<Json> = z.json();

export const textValueSchema = z.object({ type: z.literal("text"), text: z.string() });
export type TextValue = z.output<typeof textValueSchema>;

export const dataValueSchema = z.object({ type: z.literal("data"), data: jsonSchema });
export type DataValue = z.output<typeof dataValueSchema>;

export const imageValueSchema = z.object({
  type: z.literal("image"),
  asset: z.string(),
  width: z.number(),
  height: z.number(),
  name: z.string().optional(),
});
export type ImageValue = z.output<typeof imageValueSchema>;

export const pageValueSchema = z.object({ type: z.literal("page"), asset: z.string(), name: z.string().optional() });
export type PageValue = z.output<typeof pageValueSchema>;

// TypeScript cannot infer a recursive type, so `ListValue` and `Value` are declared.
export type ListValue = {
  type: "list";
  /** A failed item is null, so that the indexes of the others are stable. */
  items: (Value | null)[];
  /** For each index, the text of the Fan-out item that produced it. */
  labels?: (string | null)[];
};
export type Value = TextValue | DataValue | ImageValue | PageValue | ListValue;

export const listValueSchema = z.object({
  type: z.literal("list"),
  items: z.array(z.lazy((): z.ZodType<Value> => valueSchema).nullable()),
  labels: z.array(z.string().nullable()).optional(),
});

export const valueSchema: z.ZodType<Value> = z.discriminatedUnion("type", [
  textValueSchema,
  dataValueSchema,
  imageValueSchema,
  pageValueSchema,
  listValueSchema,
]);

export const fontSchema = z.object({
  asset: assetIdSchema,
  family: z.string(),
  /** The family that the file states, such as "DM Sans 9pt", if it differs from `family`. */
  internalFamily: z.string().optional(),
  weight: z.string().default("400"),
  style: z.enum(["normal", "italic"]).default("normal"),
  name: z.string().optional(),
});
export type Font = z.output<typeof fontSchema>;

export const fontValueSchema = fontSchema.extend({ type: z.literal("font") });
export type FontValue = z.output<typeof fontValueSchema>;

export function fromJson(json: Json): Value {
  return typeof json === "string" ? { type: "text", text: json } : { type: "data", data: json };
}

/** Converts `value` to the JSON that a field path such as `input.title` is resolved against. */
export function toJson(value: Value | null): Json {
  if (value === null) return null;
  if (value.type === "text") return value.text;
  if (value.type === "data") return value.data;
  if (value.type === "list") return value.items.map(toJson);
  return value;
}

export function readField(json: Json, path: readonly string[]): Json | undefined {
  let field: Json | undefined = json;
  for (const key of path) {
    if (typeof field !== "object" || field === null) return undefined;
    field = findField(field as Record<string, Json>, key);
  }
  return field;
}

/** Formats `value` for a prompt. List items are labeled with their original index, and failed items are omitted. */
export function toText(value: Value): string {
  if (value.type === "list") {
    return value.items.flatMap((item, index) => (item ? [`[${index}] ${toText(item)}`] : [])).join("\n");
  }
  const json = toJson(value);
  return typeof json === "string" ? json : JSON.stringify(json, null, 2);
}

/** Returns the non-list values in `value`, depth first, without failed items. */
export function flattenValue(value: Value | null): Exclude<Value, ListValue>[] {
  if (value === null) return [];
  return value.type === "list" ? value.items.flatMap(flattenValue) : [value];
}
