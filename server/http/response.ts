import { channel } from "node:diagnostics_channel";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { getMimeType } from "hono/utils/mime";
import type { z } from "zod";
import { errorResponseSchema, HTTP_STATUS_BY_ERROR_CODE } from "../../src/core/api/errors";
import { AppError } from "../../src/core/errors";
import { normalizeError } from "../storage/normalize-error";

/** The integration tests subscribe to this channel to validate every JSON response. Production has no subscriber. */
const jsonResponseChannel = channel("burnish:json-response");

/** `Response` copies its body unless that is a stream, and copying more than this delays other requests. */
const MAX_COPIED_BYTES = 8 * 1024 * 1024;

function toResponse(
  context: Context,
  content: Uint8Array | ReadableStream | string,
  status: ContentfulStatusCode,
  headers: Record<string, string>,
): Response {
  if (content instanceof ReadableStream || content.length <= MAX_COPIED_BYTES)
    return context.body(content as Uint8Array<ArrayBuffer>, status, headers);
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  const stream = new ReadableStream({
    start(controller): void {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return context.body(stream, status, { ...headers, "Content-Length": String(bytes.length) });
}

function hasLongString(body: unknown): body is object {
  const values = typeof body === "object" && body !== null && !Array.isArray(body) ? Object.values(body) : [];
  return values.some((value) => typeof value === "string" && value.length > MAX_COPIED_BYTES);
}

/** Serializes each field in a turn of its own, because a card holds the whole source of two pages. */
async function* serializeFields(body: object): AsyncGenerator<Buffer> {
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    await setImmediate();
    yield Buffer.from(`${index === 0 ? "{" : ","}${JSON.stringify(key)}:`);
    yield Buffer.from(JSON.stringify(value));
  }
  yield Buffer.from("}");
}

export function toJsonResponse(
  context: Context,
  body: unknown,
  schema: z.ZodType,
  status: ContentfulStatusCode = 200,
): Response {
  if (jsonResponseChannel.hasSubscribers)
    jsonResponseChannel.publish({ request: `${context.req.method} ${context.req.path}`, body, schema });
  const content = hasLongString(body) ? Readable.toWeb(Readable.from(serializeFields(body))) : JSON.stringify(body);
  return toResponse(context, content as ReadableStream | string, status, { "Content-Type": "application/json" });
}

export function toErrorResponse(error: Error, context: Context): Response {
  const errorInfo = normalizeError(error);
  const body = { ...(error instanceof AppError ? error.details : {}), error: errorInfo };
  return toJsonResponse(context, body, errorResponseSchema, HTTP_STATUS_BY_ERROR_CODE[errorInfo.code]);
}

/** Responds with a file whose content type follows from `extension`. */
export function toFileResponse(
  context: Context,
  content: Uint8Array | ReadableStream | string,
  extension: string,
  headers: Record<string, string>,
): Response {
  const contentType = getMimeType(`.${extension}`) ?? "application/octet-stream";
  return toResponse(context, content, 200, { "Content-Type": contentType, ...headers });
}

/** Returns the header that makes a response a download. `fileName` is percent-encoded to prevent header injection. */
export function createAttachmentHeaders(fileName: string): Record<string, string> {
  const encodedName = encodeURIComponent(fileName).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return { "Content-Disposition": `attachment; filename*=UTF-8''${encodedName}` };
}
