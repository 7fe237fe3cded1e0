import { z } from "zod";
import { NAMED_SCHEMAS } from "./named-schemas";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A schema has two JSON forms, because a field with a default is optional in a request but present in a response. */
export type SchemaIoMode = "input" | "output";

function createNameRegistry(suffix: string): z.core.$ZodRegistry<{ id: string }> {
  const registry = z.registry<{ id: string }>();
  for (const [name, schema] of Object.entries(NAMED_SCHEMAS)) registry.add(schema, { id: name + suffix });
  return registry;
}

const NAME_REGISTRIES = { input: createNameRegistry("Input"), output: createNameRegistry("") };

/** Converts `schema`. The named schemas that it uses become `$ref`s, and are returned as `definitions`. */
export function toJsonSchema(
  schema: z.ZodType,
  direction: SchemaIoMode,
): { jsonSchema: JsonSchema; definitions: Record<string, JsonSchema> } {
  // The array wrapper makes zod emit a `$ref` for `schema` itself if it is named.
  const { items, $defs = {} } = z.toJSONSchema(z.array(schema), {
    io: direction,
    metadata: NAME_REGISTRIES[direction],
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // A later release may add fields to a response, so a client must not reject unknown ones.
      if (direction === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // zod gives every integer these bounds.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      // `metadata` replaces the global registry, which holds the text of `.describe()`.
      const description = z.globalRegistry.get(zodSchema)?.description;
      if (description) jsonSchema.description = description;
    },
  });
  return { jsonSchema: items as JsonSchema, definitions: $defs };
}
