import type { z } from "zod";
import { version } from "../../package.json";
import { type Endpoint, isJsonSchema, isWaitable } from "../../src/core/api/endpoint";
import { ENDPOINTS_BY_SECTION } from "../../src/core/api/endpoints";
import { errorResponseSchema } from "../../src/core/api/errors";
import { type JsonSchema, type SchemaIoMode, toJsonSchema } from "./json-schema";
import { NAMED_SCHEMAS } from "./named-schemas";

const WAIT_PARAMETER = {
  name: "wait",
  in: "query",
  description: "Delays the response until the work has finished.",
  schema: { type: "boolean", default: false },
};

function createParameters(location: "path" | "query", schemas: Endpoint["params"] = {}): object[] {
  return Object.entries(schemas).map(([name, schema]) => {
    // The output form describes the value after it has been converted from a string.
    const { description, ...jsonSchema } = toJsonSchema(schema, "output").jsonSchema;
    return { name, in: location, required: location === "path" || undefined, description, schema: jsonSchema };
  });
}

/** Returns the text of `docs/reference/openapi.json`, before formatting. */
export function generateOpenApiDocument(): string {
  const componentSchemas: Record<string, JsonSchema> = {};

  function createJsonContent(schema: z.ZodType, direction: SchemaIoMode): object {
    const { jsonSchema, definitions } = toJsonSchema(schema, direction);
    Object.assign(componentSchemas, definitions);
    return { "application/json": { schema: jsonSchema } };
  }

  function createRequestBody({ body }: Endpoint): object | undefined {
    if (!body) return undefined;
    return isJsonSchema(body)
      ? { required: !body.safeParse({}).success, content: createJsonContent(body, "input") }
      : { required: true, content: { "application/octet-stream": {} } };
  }

  function createResponses({ response, acceptedResponse }: Endpoint): object {
    const content = isJsonSchema(response)
      ? createJsonContent(response, "output")
      : Object.fromEntries(response.contentTypes.map((contentType) => [contentType, {}]));
    return {
      200: { description: acceptedResponse ? "The result, with `wait=true`." : "Success.", content },
      202: acceptedResponse && {
        description: "The work has started.",
        content: createJsonContent(acceptedResponse, "output"),
      },
      default: { $ref: "#/components/responses/Error" },
    };
  }

  // No endpoint refers to some named schemas, such as `StudioEvent`.
  for (const schema of Object.values(NAMED_SCHEMAS)) createJsonContent(schema, "output");

  const paths: Record<string, object> = {};
  for (const [section, endpoints] of Object.entries(ENDPOINTS_BY_SECTION)) {
    for (const [name, endpoint] of Object.entries(endpoints)) {
      const path = endpoint.path.replace(/:(\w+)/g, "{$1}");
      const operation = {
        operationId: name,
        tags: [section],
        summary: endpoint.summary,
        description: endpoint.description,
        parameters: [
          ...createParameters("path", endpoint.params),
          ...createParameters("query", endpoint.query),
          ...(isWaitable(endpoint) ? [WAIT_PARAMETER] : []),
        ],
        requestBody: createRequestBody(endpoint),
        responses: createResponses(endpoint),
      };
      paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: operation };
    }
  }

  const document = {
    openapi: "3.1.0",
    info: { title: "Burnish", version },
    servers: [{ url: "/api" }],
    // The empty requirement makes the token optional: a server on a loopback address has none.
    security: [{}, { token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Error: { description: "An error.", content: createJsonContent(errorResponseSchema, "output") } },
      schemas: componentSchemas,
    },
  };
  return JSON.stringify(document).replaceAll('"#/$defs/', '"#/components/schemas/');
}
