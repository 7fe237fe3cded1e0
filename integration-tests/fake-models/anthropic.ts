import {
  assertOnlyKeys,
  assertRequest,
  checkAnthropicSchema,
  checkImage,
  listContents,
  mergeCachedParts,
} from "./checks";
import { formatEvent } from "./respond";

const SERVED_MODELS = ["claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5", "claude-unlisted-9"];
const MAX_IMAGE_EDGE = 8000;
/** With more than this many images, each may be at most 2,000 px on a side. */
const MAX_LARGE_IMAGES = 20;

function checkHeaders({ headers, key }) {
  assertRequest(headers["x-api-key"] === key, "invalid x-api-key", 401, "authentication_error");
  assertRequest(headers["anthropic-version"], "anthropic-version: header is required");
}

function checkSchema({ type, schema }) {
  assertRequest(type === "json_schema", "output_config.format.type: must be 'json_schema'");
  return checkAnthropicSchema(schema);
}

function parsePart({ type, text, source }) {
  if (type === "image") return checkImage(Buffer.from(source.data, "base64"), source.media_type);
  assertRequest(type === "text" && text.trim(), "text content blocks must contain non-whitespace text");
  return { text };
}

async function parseMessagesRequest(body) {
  assertOnlyKeys(body, ["model", "stream", "max_tokens", "system", "messages", "output_config"]);
  assertRequest(SERVED_MODELS.includes(body.model), `model: ${body.model}`, 404, "not_found_error");
  assertRequest(body.stream, "The fake only streams.");
  assertRequest(body.max_tokens > 0 && body.max_tokens <= 128_000, "max_tokens: must be from 1 to 128000");
  const contents = listContents([{ role: "system", content: body.system ?? [] }, ...body.messages]);
  const { system, userContents, cachedPrefixes } = mergeCachedParts(contents, (part) => part.cache_control);
  const parts = await Promise.all(userContents.map(parsePart));
  const images = parts.filter((part) => part.image);
  const maxEdge = images.length > MAX_LARGE_IMAGES ? 2000 : MAX_IMAGE_EDGE;
  assertRequest(
    images.every(({ width, height }) => Math.max(width, height) <= maxEdge),
    "The image is too large.",
  );
  const schema = body.output_config?.format && checkSchema(body.output_config.format);
  return { body, model: body.model, system, cachedPrefixes, schema, parts };
}

const formatTypedEvent = (type, data) => formatEvent({ type, ...data }, type);
const formatBlockDelta = (delta) => formatTypedEvent("content_block_delta", { index: 0, delta });
const buildErrorBody = ({ code, message }) => ({ type: "error", error: { type: code, message } });
const STOP_REASONS = { length: "max_tokens", refusal: "refusal", blocked: "refusal", "odd-finish": "eclipse" };

export const anthropicProtocol = {
  getMetadata(request) {
    checkHeaders(request);
    assertRequest(request.path === "/v1/models", "Not found", 404, "not_found_error");
    // Two pages, to check that the client reads them all.
    const isFirstPage = !request.query.has("after_id");
    const ids = isFirstPage ? SERVED_MODELS.slice(0, 1) : SERVED_MODELS.slice(1);
    const data = ids.map((id) => ({ id, lifecycle: "active", capabilities: { image_input: { supported: true } } }));
    return { data, has_more: isFirstPage, first_id: ids[0], last_id: ids.at(-1) };
  },
  parseCall(request) {
    checkHeaders(request);
    assertRequest(request.path === "/v1/messages", "Not found", 404, "not_found_error");
    return parseMessagesRequest(JSON.parse(request.bytes));
  },
  buildErrorBody,
  emptyBody: { content: [] },
  formatStreamStart: (thinking) =>
    formatTypedEvent("message_start", { message: { usage: { input_tokens: 0, output_tokens: 1 } } }) +
    (thinking ? formatBlockDelta({ type: "thinking_delta", thinking }) : ""),
  formatDelta: (text) => formatBlockDelta({ type: "text_delta", text }),
  keepAlive: formatTypedEvent("ping", {}),
  reasoningDelta: formatBlockDelta({ type: "thinking_delta", thinking: "Hm. " }),
  formatStreamError: (error) => formatEvent(buildErrorBody(error), "error"),
  formatStreamEnd(finishMode, { input, output, cacheRead = 0, cacheWrite = 0 }) {
    const usage = {
      input_tokens: input - cacheRead - cacheWrite,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
      output_tokens: output,
    };
    const delta = { stop_reason: STOP_REASONS[finishMode] ?? "end_turn" };
    return formatTypedEvent("message_delta", { delta, usage }) + formatTypedEvent("message_stop", {});
  },
};
