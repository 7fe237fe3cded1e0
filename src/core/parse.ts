import { z } from "zod";
import { AppError } from "./errors";
import { findClosestName, normalizeKey } from "./name-matching";
import { assetIdSchema } from "./values";

type Schema = z.core.$ZodType;

const MAX_REPORTED_ERRORS = 5;

/** Keyed by a field's schema, so that an object schema that spreads or extends a shape accepts the same keys. */
const readOnlyKeys = new WeakMap<Schema, readonly string[]>([
  // The response to an upload is valid as an asset reference.
  [assetIdSchema, ["type", "width", "height", "missing", "path", "pages", "skipped", "match", "copies", "warnings"]],
]);

/** Lets every object that declares `field` also carry `keys`, which are not input and are discarded. */
export function allowReadOnlyKeys<Field extends Schema>(field: Field, keys: readonly string[]): Field {
  readOnlyKeys.set(field, keys);
  return field;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const formatLineNumber = (_: string, position: string): string =>
      `on line ${text.slice(0, +position).split("\n").length}`;
    throw new AppError(
      "invalid",
      `This is not valid JSON. ${(error as Error).message.replace(/at position (\d+).*/, formatLineNumber)}.`,
    );
  }
}

function throwInvalid(messages: string[]): never {
  throw new AppError("invalid", messages.slice(0, MAX_REPORTED_ERRORS).join(" "));
}

/** Validates `input` and discards unknown keys, as suits a model's reply. Use `parseInput` for what a user sends. */
export function parseWith<Target extends Schema>(schema: Target, input: unknown): z.output<Target> {
  const result = z.safeParse(schema, input);
  if (result.success) return result.data;
  throwInvalid(
    result.error.issues.map(({ path, message }) =>
      path.length > 0 ? `${z.core.toDotPath(path)}: ${message}.` : `${message}.`,
    ),
  );
}

/** Validates a request body or a file. An unknown key is an error at any depth, whether or not `schema` is strict. */
export function parseInput<Target extends Schema>(schema: Target, input: unknown): z.output<Target> {
  const errors = findUnknownKeys(schema, input);
  return errors.length > 0 ? throwInvalid(errors) : parseWith(schema, input);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns one error message for each key in `input` that `schema` does not declare. */
export function findUnknownKeys(schema: Schema, input: unknown, path: PropertyKey[] = []): string[] {
  if (typeof input !== "object" || input === null) return [];
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return findUnknownKeys(def.innerType, input, path);
  switch (def.type) {
    case "pipe":
      return findUnknownKeys(def.in._zod.def.type === "transform" ? def.out : def.in, input, path);
    case "union": {
      const matches = def.options.filter((option) => z.safeParse(option, input).success);
      const results = matches.map((option) => findUnknownKeys(option, input, path));
      return results.sort((a, b) => a.length - b.length)[0] ?? [];
    }
    case "array":
      if (!Array.isArray(input)) return [];
      return input.flatMap((item, index) => findUnknownKeys(def.element, item, [...path, index]));
    case "record":
      return Object.entries(input).flatMap(([key, value]) => findUnknownKeys(def.valueType, value, [...path, key]));
    case "object":
      return isRecord(input) ? findUnknownObjectKeys(def, input, path) : [];
    default:
      return [];
  }
}

function findUnknownObjectKeys(
  { shape, catchall }: z.core.$ZodObjectDef,
  input: Record<string, unknown>,
  path: PropertyKey[],
): string[] {
  const acceptsAnyKey = catchall !== undefined && catchall._zod.def.type !== "never";
  return Object.entries(input).flatMap(([key, value]) => {
    const field = Object.hasOwn(shape, key) && shape[key];
    if (field) return findUnknownKeys(field, value, [...path, key]);
    if (acceptsAnyKey || Object.values(shape).some((sibling) => readOnlyKeys.get(sibling)?.includes(key))) return [];
    const location = path.length > 0 ? ` in ${z.core.toDotPath(path)}` : "";
    return `Unknown key “${key}”${location}. ${suggestKey(key, Object.keys(shape), suggestByValue(key, input, shape))}`;
  });
}

/** Suggests a key by the type of the value, for a synonym (`params` for `data`) or a key at the wrong depth. */
function suggestByValue(key: string, input: Record<string, unknown>, shape: z.core.$ZodShape): string | undefined {
  const value = input[key];
  const findAcceptingKeys = (candidate: unknown): string[] =>
    Object.entries(shape)
      .filter(([, field]) => z.safeParse(field, candidate).success && findUnknownKeys(field, candidate).length === 0)
      .map(([name]) => name);
  const synonyms = findAcceptingKeys(value).filter((name) => !(name in input));
  const [parent] = findAcceptingKeys({ [key]: value });
  if (synonyms.length === 1 && (isRecord(value) || (typeof value === "string" && !parent))) return synonyms[0];
  return parent && `${parent}.${key}`;
}

/**
 * Formats the remedy for an unknown `key`: the closest of `validKeys`, if one is similar, followed by the full list.
 */
export function suggestKey(key: string, validKeys: readonly string[], fallback?: string): string {
  const closestKey =
    findClosestName(key, validKeys) ??
    fallback ??
    validKeys.find((name) => key.length > 3 && normalizeKey(name).includes(normalizeKey(key)));
  return `${closestKey ? `Did you mean “${closestKey}”? ` : ""}Valid keys: ${validKeys.join(", ") || "none"}.`;
}
