/**
 * The status, code and message of each error response. A provider with no entry uses OpenAI's. Transient errors request
 * a retry delay of 1 ms to keep tests fast.
 */
export const ERROR_RESPONSES = {
  "bad-key": {
    openai: [401, "invalid_api_key", "Incorrect API key provided: sk-fake-****6789."],
    gemini: [400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."],
  },
  forbidden: {
    openai: [403, "permission_denied", "This project may not use that model."],
    gemini: [403, "PERMISSION_DENIED", "The caller does not have permission."],
  },
  quota: {
    openai: [429, "insufficient_quota", "You exceeded your current quota."],
    anthropic: [402, "billing_error", "There is a problem with your billing."],
    gemini: [429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", "GenerateRequestsPerDayPerProjectPerModel"],
    openrouter: [402, "payment_required", "Insufficient credits."],
  },
  "no-credit": {
    openai: [429, "credit_balance_exhausted", "Your balance is empty."],
    anthropic: [400, "invalid_request_error", "Your credit balance is too low to access the API."],
    gemini: [429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."],
    openrouter: [402, "payment_required", "Insufficient credits."],
  },
  "rate-limit": {
    openai: [429, "rate_limit_exceeded", "Rate limit reached."],
    anthropic: [429, "rate_limit_error", "This request would exceed the rate limit."],
    gemini: [
      429,
      "RESOURCE_EXHAUSTED",
      "You exceeded your current quota.",
      "GenerateRequestsPerMinutePerProjectPerModel",
    ],
  },
  overloaded: {
    openai: [503, "server_error", "The server is overloaded."],
    anthropic: [503, "overloaded_error", "Overloaded"],
    gemini: [503, "UNAVAILABLE", "The model is overloaded."],
    openrouter: [503, "provider_overloaded", "No provider is available."],
  },
  "server-error": {
    openai: [500, "server_error", "The server had an error."],
    gemini: [500, "INTERNAL", "An internal error has occurred."],
    openrouter: [502, "provider_error", "The model is down."],
  },
  "too-long": {
    openai: [400, "context_length_exceeded", "Your input exceeds the context window of this model."],
    gemini: [400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed."],
    anthropic: [400, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"],
    local: [400, "exceed_context_size_error", "The request exceeds the available context size."],
  },
  "bad-request": {
    openai: [400, "invalid_value", "This model does not take that value."],
    gemini: [400, "INVALID_ARGUMENT", "This model does not take that value."],
  },
  /** The response to an image call that fails with `refusal` or `blocked`, except on Gemini. */
  moderation: {
    openai: [400, "moderation_blocked", "Your request was rejected by the safety system."],
    openrouter: [403, "content_policy_violation", "Your input was flagged."],
  },
};

export function getErrorResponse(name, provider) {
  const [status, code, message, quotaId] = ERROR_RESPONSES[name][provider] ?? ERROR_RESPONSES[name].openai;
  return { status, code, message, quotaId };
}

/** The failure modes that are not error responses. */
export const FAILURE_MODES = {
  refusal: "The model refuses in its reply, or the prompt is blocked",
  blocked: "A filter ends the answer midway",
  "error-in-200": "Status 200, with an out-of-quota error as the body",
  empty: "Status 200, with no choices, candidates or images",
  "error-midway": "Half the text, then an error event",
  "close-midway": "Half the text, then a clean end with no finish reason",
  "cut-midway": "Half the answer, then the socket is destroyed",
  "cut-at-once": "The socket is destroyed before any answer",
  "stall-midway": "Half the text, then no more data",
  "odd-finish": "An unknown finish reason",
  hang: "No response",
  "html-502": "A gateway's error page",
  "html-200": "An HTML page with status 200, as from a wrong base URL",
  redirect: "A redirect to another path of the fake",
};
