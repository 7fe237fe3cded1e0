import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { z } from "zod";
import { type Endpoint, emptyObjectSchema, isJsonSchema, type ParameterSchemas } from "../../src/core/api/endpoint";
import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import { parseInput, parseJson, suggestKey } from "../../src/core/parse";

/** Every endpoint accepts `wait`, so that a script can add it to all of its requests. */
const waitSchema = z.enum(["true", "false"]).optional();

function parseValues(
  location: "Path" | "Query",
  schemas: ParameterSchemas,
  values: Record<string, string>,
): Record<string, unknown> {
  const entries = Object.entries(schemas).map(([key, schema]) => {
    const { data, error } = schema.safeParse(values[key]);
    const issue = error?.issues[0];
    if (!issue) return [key, data];
    const reason = issue.code === "invalid_value" ? `; expected ${issue.values.join(" or ")}` : `. ${issue.message}`;
    throw new AppError("invalid", `${location} parameter “${key}” is “${values[key]}”${reason}.`);
  });
  return Object.fromEntries(entries);
}

/** Validates the path and query parameters, and returns them in one object. Rejects an unknown or repeated key. */
export function parseParameters(endpoint: Endpoint, { req: request }: Context): Record<string, unknown> {
  const querySchemas = { ...endpoint.query, wait: waitSchema };
  const validKeys = Object.keys(querySchemas);
  for (const [key, values] of Object.entries(request.queries())) {
    // The access middleware has already checked `token`.
    if (key === "token") continue;
    if (!validKeys.includes(key))
      throw new AppError("invalid", `Unknown query parameter “${key}”. ${suggestKey(key, validKeys)}`);
    if (values.length > 1) throw new AppError("invalid", `Query parameter “${key}” is given more than once.`);
  }
  return {
    ...parseValues("Query", querySchemas, request.query()),
    ...parseValues("Path", endpoint.params ?? {}, request.param()),
  };
}

/** Reads and validates the request body. An endpoint without a `body` schema rejects every key. */
export async function readBody(endpoint: Endpoint, context: Context): Promise<unknown> {
  const { method, body = emptyObjectSchema, isBodyValidatedByHandler } = endpoint;
  if (method === "GET") return undefined;
  if (!isJsonSchema(body)) {
    const isZip = /\.zip$/i.test(context.req.query("name") ?? "");
    return readBytes(context, (isZip && body.maxZipBytes) || body.maxBytes);
  }
  const text = legacyHookDecode(await readBytes(context, LIMITS.imageBytes));
  // An empty body counts as `{}`, so that a request whose fields all have defaults needs no body.
  const json = text.trim() === "" ? {} : parseJson(text);
  return isBodyValidatedByHandler ? json : parseInput(body, json);
}

async function readBytes(context: Context, maxBytes: number): Promise<Buffer> {
  function assertWithinLimit(byteCount: number): void {
    if (byteCount > maxBytes) throw new AppError("limit", `This upload may be at most ${maxBytes / 1024 ** 2} MB.`);
  }
  const declaredLength = Number(context.req.header("Content-Length") ?? 0);
  assertWithinLimit(declaredLength);
  // Each chunk is copied as it arrives, because one copy of a large upload would block the event loop.
  let bytes = Buffer.allocUnsafe(declaredLength);
  let byteCount = 0;
  for await (const chunk of (context.env as HttpBindings).incoming.iterator({ destroyOnReturn: false })) {
    const endOffset = byteCount + chunk.length;
    assertWithinLimit(endOffset);
    if (endOffset > bytes.length) bytes = Buffer.concat([bytes], endOffset * 2);
    byteCount += chunk.copy(bytes, byteCount);
  }
  return bytes.subarray(0, byteCount);
}
