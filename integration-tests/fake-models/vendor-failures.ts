import { formatEvent } from "./respond";

// Provider-specific raw responses. Each row is [name, response, expected cause, expected attempt count].

const buildStream = (...events) => ({ stream: events.join("") });

const buildOpenAiError = (status, code, message = "No.") => ({
  status,
  body: { error: { message, type: code, code } },
});
const formatTypedEvent = (type, data) => formatEvent({ type, ...data }, type);
const buildPartialStream = (...events) =>
  buildStream(formatTypedEvent("response.output_text.delta", { delta: "Half" }), ...events);
const buildFailedStream = (code) =>
  buildPartialStream(formatTypedEvent("response.failed", { response: { error: { code, message: "No." } } }));

const buildGeminiError = (code, status, message = "No.") => ({
  status: code,
  body: { error: { code, status, message } },
});
const buildGeminiFinish = (finishReason, parts) => ({ candidates: [{ finishReason, content: parts && { parts } }] });

const buildOpenRouterError = (code, error_type, message = "No.") => ({
  error: { code, message, metadata: { error_type } },
});
const PARTIAL_CHUNK = formatEvent({ choices: [{ delta: { content: "Half" } }] });
const ERROR_TYPES = [
  [400, "context_length_exceeded", "too-long", 1],
  [429, "rate_limit_exceeded", "rate-limit", 7],
  [402, "payment_required", "quota", 1],
  [503, "provider_overloaded", "overloaded", 3],
  [403, "content_policy_violation", "refused", 1],
  [400, "refusal", "refused", 1],
  [400, "image_too_large", "too-large", 1],
];

const QUOTA_ERROR_CODES = [
  "organization_spend_limit_exceeded",
  "project_spend_limit_exceeded",
  "organization_usage_limit_exceeded",
];
const LM_STUDIO_OVERFLOW = "The model is loaded with a context length of only 4096 tokens, which is not enough.";

export const TEXT_FAILURES = {
  openai: [
    ...QUOTA_ERROR_CODES.map((code) => [`429 ${code}`, buildOpenAiError(429, code), "quota", 1]),
    ["402", buildOpenAiError(402, "unknown"), "quota", 1],
    ["429 slow_down", buildOpenAiError(429, "slow_down"), "rate-limit", 7],
    [
      "a long wait in retry-after-ms",
      { ...buildOpenAiError(429, "slow_down"), headers: { "retry-after-ms": "600000" } },
      "rate-limit",
      1,
    ],
    [
      "a long wait as a date",
      { ...buildOpenAiError(429, "slow_down"), headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } },
      "rate-limit",
      1,
    ],
    ["408", buildOpenAiError(408, "timeout"), "overloaded", 3],
    ["409", buildOpenAiError(409, "conflict"), "overloaded", 3],
    ["410", buildOpenAiError(410, "gone"), "no-model", 1],
    ["413", buildOpenAiError(413, "unknown"), "too-large", 1],
    [
      "a flat error event",
      buildPartialStream(formatTypedEvent("error", { code: "server_error", message: "No." })),
      "overloaded",
      3,
    ],
    [
      "a nested error event",
      buildPartialStream(formatTypedEvent("error", buildOpenAiError(429, "insufficient_quota").body)),
      "quota",
      1,
    ],
    ["a response that failed on the rate limit", buildFailedStream("rate_limit_exceeded"), "rate-limit", 7],
    ["a response that failed on its length", buildFailedStream("context_length_exceeded"), "too-long", 1],
    ["an empty stream", buildStream(), "empty", 1],
  ],
  gemini: [
    ["401", buildGeminiError(401, "UNAUTHENTICATED"), "bad-key", 1],
    ["402", buildGeminiError(402, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."), "quota", 1],
    [
      "a request that is too large",
      buildGeminiError(400, "INVALID_ARGUMENT", "Request payload size exceeds the limit."),
      "too-large",
      1,
    ],
    ["an error in an array", { status: 503, body: [buildGeminiError(503, "UNAVAILABLE").body] }, "overloaded", 3],
    [
      "an error as the whole stream",
      buildStream(JSON.stringify(buildGeminiError(429, "RESOURCE_EXHAUSTED").body)),
      "rate-limit",
      7,
    ],
    ...[
      "RECITATION",
      "PROHIBITED_CONTENT",
      "BLOCKLIST",
      "SPII",
      "LANGUAGE",
      "OTHER",
      "ESCALATION",
      "PUP_LIMITED_DISABLED",
    ].map((reason) => [reason, buildStream(formatEvent(buildGeminiFinish(reason))), "refused", 1]),
    ["an empty stream", buildStream(), "empty", 1],
  ],
  openrouter: [
    ...ERROR_TYPES.flatMap(([status, type, ...expected]) => [
      [`${status} ${type}`, { status, body: buildOpenRouterError(status, type) }, ...expected],
      [`${type} in a 200 body`, { body: buildOpenRouterError(status, type) }, ...expected],
      [
        `${type} midway`,
        buildStream(
          PARTIAL_CHUNK,
          formatEvent({ ...buildOpenRouterError(status, type), choices: [{ finish_reason: "error" }] }),
        ),
        ...expected,
      ],
    ]),
    [
      "403 by moderation",
      { status: 403, body: { error: { code: 403, metadata: { flagged_input: "A" } } } },
      "refused",
      1,
    ],
    ["408", { status: 408, body: buildOpenRouterError(408, "timeout") }, "overloaded", 3],
    [
      "no endpoint with image input",
      { status: 404, body: buildOpenRouterError(404, "not_found", "No endpoints found that support image input") },
      "no-vision",
      1,
    ],
    ["a stream of only keep-alives", buildStream(": OPENROUTER PROCESSING\n\n"), "empty", 1],
  ],
  local: [
    [
      "Ollama's overflow",
      buildOpenAiError(400, "api_error", "the input length exceeds the context length"),
      "small-context",
      1,
    ],
    ["LM Studio's overflow with status 200", { body: { error: LM_STUDIO_OVERFLOW } }, "small-context", 1],
    [
      "LM Studio's overflow as an event",
      buildStream(formatEvent({ error: { message: LM_STUDIO_OVERFLOW } }, "error")),
      "small-context",
      1,
    ],
    ["LM Studio's overflow as an empty stream", buildStream(), "maybe-small-context", 1],
    [
      "llama.cpp without a projector",
      buildOpenAiError(500, "server_error", "image input is not supported"),
      "no-vision",
      1,
    ],
    ["an unsupported image format", buildOpenAiError(400, "api_error", "Unsupported image format"), "other", 1],
  ],
};

export const IMAGE_FAILURES = {
  openai: [
    ["410", buildOpenAiError(410, "gone"), "no-model", 1],
    ["429 slow_down", buildOpenAiError(429, "slow_down"), "rate-limit", 7],
    ["408, which may have been billed", buildOpenAiError(408, "timeout"), "overloaded", 1],
    ["504, which may have been billed", buildOpenAiError(504, "timeout"), "overloaded", 1],
  ],
  gemini: [
    ["IMAGE_PROHIBITED_CONTENT", { body: buildGeminiFinish("IMAGE_PROHIBITED_CONTENT") }, "refused", 1],
    ["IMAGE_RECITATION", { body: buildGeminiFinish("IMAGE_RECITATION") }, "refused", 1],
    ["IMAGE_OTHER", { body: buildGeminiFinish("IMAGE_OTHER") }, "no-image", 1],
    ["text without an image", { body: buildGeminiFinish("STOP", [{ text: "Which one?" }]) }, "no-image", 1],
    [
      "only a draft",
      { body: buildGeminiFinish("STOP", [{ thought: true, inlineData: { data: "AAAA" } }]) },
      "no-image",
      1,
    ],
    ["504, which may have been billed", buildGeminiError(504, "DEADLINE_EXCEEDED"), "overloaded", 1],
  ],
  openrouter: [
    ["502, which is not billed", { status: 502, body: buildOpenRouterError(502, "provider_error") }, "overloaded", 3],
    ["408, which may have been billed", { status: 408, body: buildOpenRouterError(408, "timeout") }, "overloaded", 1],
    ["image_too_large", { status: 400, body: buildOpenRouterError(400, "image_too_large") }, "too-large", 1],
  ],
};
