import { AppError, type ErrorCode } from "../../src/core/errors";
import { formatCount } from "../../src/core/format";
import { PROVIDER_LABELS, SOURCE_LABELS } from "../../src/core/models";
import { IncompleteResponseError } from "./adapters/errors";
import type { Connection } from "./connection";
import { getErrorCauses, type ProviderError, parseProviderError } from "./provider-error";
import { createExcerpt } from "./text-format";

export interface Diagnosis {
  appError: AppError;
  /** The retry delay that the provider requested. */
  retryAfterMs?: number;
  /** True if the request would fail again, although errors with this code are usually retried. */
  isPermanent?: boolean;
  /** True if concurrent calls together filled the server's context. */
  isContextShared?: boolean;
  /** True if the provider rejected the call or never received it. Otherwise the call may have been billed. */
  isUnbilled: boolean;
}

type ErrorDescription = [code: ErrorCode, cause: string, remedy: string, providerMessage?: string];

/** `model` is undefined for a request for the model list. */
interface CallTarget extends Connection {
  name: string;
  model?: string;
}

const NO_VISION_MESSAGE = "reads only text, and was sent images.";
const SCHEMA_SIZE_MESSAGE = "cannot enforce a schema with this many fields.";
const QUOTA_PATTERN =
  /insufficient_quota|credit_balance|spend_limit|usage_limit|payment_required|credits are depleted|billing_hard_limit|billing_error|Exhausted balance|credit balance is too low|PerDay|(key|budget|spend\w*) limit exceeded/i;
/** OpenRouter answers 402 while the calls in flight could use up a share of the balance. It passes when they end. */
const IN_FLIGHT_BUDGET = "openrouter_in_flight_budget";
/** Gemini reports a model that has no free tier as a quota of zero. */
const NO_FREE_TIER_PATTERN = /limit: 0\b/;
const CERTIFICATE_PATTERN = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
const INVALID_KEY_PATTERN = /invalid_api_key|API key not valid|API_KEY_INVALID|API key expired/;
const MODERATION_PATTERN = /moderation|content_policy|content_filter|"refusal"|flagged/i;
const CONTEXT_OVERFLOW_PATTERN =
  /context.(length|size|window)|exceed_context|prompt is too long|exceeds the maximum number of tokens/i;
/** By default, llama.cpp's concurrent calls share one context, and all of them fail with this message when it is full. */
const SHARED_CONTEXT_PATTERN = /Context size has been exceeded/;
/** Anthropic compiles a schema to a grammar, whose size has an unpublished limit. */
const SCHEMA_SIZE_PATTERN = /grammar is too large|too complex for compilation/i;
const PAYLOAD_SIZE_PATTERN = /image_too_large|payload size|too large/i;
const NO_VISION_PATTERN =
  /(support|required).{0,20}image.input|image.(input|url).{0,20}support|(not|n't) support.{0,20}(images|vision)|variant .image_url|not.{0,20}(multi-?modal|vision model)|content.{0,3} must be a string/i;
const UNKNOWN_MODEL_PATTERN = /model_not_found|not a valid model|model '[^']*' not found/i;
/** After these gateway timeouts the model may have continued, so the call may have been billed. */
const TIMEOUT_STATUSES = [408, 504, 524];
const CONNECT_ERROR_PATTERN =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT|CERT|UNABLE_TO_VERIFY|SSL|TLS|bad port/;
const UNBILLED_REASONS = ["not-an-api", "no-vision", "model-overflow"];
const TIMEOUT_PATTERN = /TimeoutError|UND_ERR_(HEADERS|BODY)_TIMEOUT|timed out/;

/** Maps `error` to an `AppError` with a cause, a remedy and the provider's message, in which keys are redacted. */
export function diagnoseError(error: unknown, connection: Connection, model?: string): Diagnosis {
  if (error instanceof AppError) return { appError: error, isUnbilled: true };
  const name = connection.provider === "local" ? "The local server" : PROVIDER_LABELS[connection.provider];
  const target = { ...connection, name, model };
  const causes = getErrorCauses(error);
  const incompleteResponse = causes.find((cause) => cause instanceof IncompleteResponseError);
  const providerError = parseProviderError(error);
  const causeText = causes
    .map((cause) => `${cause.name} ${(cause as NodeJS.ErrnoException).code} ${cause.message}`)
    .join();
  const [code, cause, remedy, providerMessage = providerError?.message ?? incompleteResponse?.providerMessage] =
    providerError
      ? describeProviderError(providerError, target)
      : incompleteResponse
        ? describeIncompleteResponse(incompleteResponse, target)
        : describeNetworkError(causeText, target);
  const quotation = providerMessage ? ` It said: “${redactKeys(providerMessage, connection.key)}”` : "";
  const isRejected = providerError && !TIMEOUT_STATUSES.includes(providerError.status ?? 0);
  return {
    appError: new AppError(code, `${cause} ${remedy}${quotation}`),
    retryAfterMs: providerError?.retryAfterMs,
    isPermanent: exceedsWholeLimit(providerError?.message ?? "") || CERTIFICATE_PATTERN.test(causeText),
    isContextShared: SHARED_CONTEXT_PATTERN.test(providerError?.message ?? ""),
    isUnbilled:
      isRejected ||
      UNBILLED_REASONS.includes(incompleteResponse?.reason ?? "") ||
      CONNECT_ERROR_PATTERN.test(causeText),
  };
}

/**
 * Returns true if `error` means that the model does not accept images. Such a call fails immediately and is not billed.
 */
export function isImageInputRejected(error: unknown): boolean {
  return error instanceof AppError && error.message.includes(NO_VISION_MESSAGE);
}

/** Returns true if `error` means that the provider rejected the request's `schema` for its size, at no charge. */
export function isSchemaTooLarge(error: unknown): boolean {
  return error instanceof AppError && error.message.includes(SCHEMA_SIZE_MESSAGE);
}

/** Returns true if `error` means that the request exceeds the model's context or the provider's size limit. */
export function isRequestTooLarge(error: unknown): boolean {
  return (
    error instanceof AppError && /^The (prompt is too long|images are too large|images total) /.test(error.message)
  );
}

/** Whether `message` says that one request needs more than the limit, as in “Limit 5, Requested 10”. */
function exceedsWholeLimit(message: string): boolean {
  const [, limit, requested] = /Limit:? (\d+),.*Requested:? (\d+)/.exec(message) ?? [];
  return Number(requested) > Number(limit);
}

function describeAccountLimit(error: ProviderError, { name, model }: CallTarget): ErrorDescription | undefined {
  const { status, message, fullText, retryAfterMs = 0 } = error;
  if (fullText.includes(IN_FLIGHT_BUDGET))
    return ["rate-limit", `${name} allows no more calls at once on this balance.`, "Add credit, or try again."];
  if (status === 429 && NO_FREE_TIER_PATTERN.test(fullText))
    return [
      "quota",
      `${model} has no free tier.`,
      `Turn on billing for this key with ${name}, or choose another model.`,
      "",
    ];
  if (status === 402 || QUOTA_PATTERN.test(fullText)) {
    return [
      "quota",
      `${name} says that your credit or quota is used up.`,
      "Add credit or raise the key’s limit with the provider, or choose another provider’s model.",
    ];
  }
  if (status !== 429 && !/rate_limit|slow_down/.test(fullText)) return undefined;
  if (exceedsWholeLimit(message)) {
    return [
      "rate-limit",
      `This one request needs more than your account with ${name} allows in a minute.`,
      "Send fewer images or less text, or raise the limit with the provider.",
    ];
  }
  const minutes = Math.ceil(retryAfterMs / 60_000);
  const wait =
    minutes > 90 ? formatCount(Math.round(minutes / 60), "hour") : minutes > 1 ? `${minutes} minutes` : "a minute";
  return ["rate-limit", `${name} is getting more calls than your account allows.`, `Wait ${wait}, then try again.`];
}

function describeProviderError(error: ProviderError, target: CallTarget): ErrorDescription {
  const { status = 0, message, fullText } = error;
  const { name, model, source, address } = target;
  const accountLimit = describeAccountLimit(error, target);
  if (accountLimit) return accountLimit;
  if (status === 401 || INVALID_KEY_PATTERN.test(fullText)) {
    // The provider's message is omitted because it contains part of the key.
    return ["bad-key", `${name} did not accept the key.`, `Replace it in ${SOURCE_LABELS[source]}.`, ""];
  }
  if (MODERATION_PATTERN.test(fullText)) return describeRefusal(target);
  if (SCHEMA_SIZE_PATTERN.test(fullText))
    return ["bad-request", `${model} ${SCHEMA_SIZE_MESSAGE}`, "Ask for fewer, or choose another model."];
  if (SHARED_CONTEXT_PATTERN.test(fullText))
    return ["overloaded", `${name} has too little context for all of its calls at once.`, LARGER_CONTEXT_REMEDY];
  if (CONTEXT_OVERFLOW_PATTERN.test(fullText)) return describeContextOverflow(target);
  if (NO_VISION_PATTERN.test(message)) return describeNoVision(target);
  if (status === 413 || PAYLOAD_SIZE_PATTERN.test(fullText)) {
    return ["bad-request", `The images are too large for ${model}.`, "Send fewer or smaller ones."];
  }
  if (model && (status === 404 || status === 410 || UNKNOWN_MODEL_PATTERN.test(fullText))) {
    return [
      "bad-request",
      `${name} has no model “${model}” for this. It may be retired or misspelled.`,
      "Choose another model.",
    ];
  }
  if (status === 404 || (status >= 300 && status < 400)) return describeInvalidEndpoint(address);
  if (status === 403) {
    return [
      "bad-key",
      `${name} does not let this key use ${model ?? "its models"}.`,
      "Check the key’s permissions there, or choose another model.",
    ];
  }
  if (status >= 500 || status === 408 || status === 409 || /server_error|overloaded/i.test(fullText)) {
    return [
      "overloaded",
      `${name} is overloaded or down${status ? ` (${status})` : ""}.`,
      "Try again in a moment, or choose another model.",
    ];
  }
  return [
    "bad-request",
    `${name} rejected the request.`,
    "Correct the parameter that it names, or choose another model.",
  ];
}

function describeIncompleteResponse({ reason }: IncompleteResponseError, target: CallTarget): ErrorDescription {
  const { model, provider, address } = target;
  const retryRemedy = "Try again, or choose another model.";
  switch (reason) {
    case "refused":
      return describeRefusal(target);
    case "overflow":
      return describeContextOverflow(target);
    case "model-overflow":
      return [
        "bad-request",
        `The prompt is too long for ${model}, even with its largest context.`,
        SHORTER_PROMPT_REMEDY,
      ];
    case "no-vision":
      return describeNoVision(target);
    case "not-an-api":
      return describeInvalidEndpoint(address);
    case "closed":
      return ["unreachable", `The connection closed before ${model} had finished.`, "Try again."];
    case "deadline":
      return [
        "timeout",
        `${model} ran out of time while it was reasoning.`,
        "Ask for less at once, or choose another model.",
      ];
    case "no-image":
      return [
        "bad-reply",
        `${model} answered without an image.`,
        "Describe the image that you want, or choose another model.",
      ];
    case "empty":
      return [
        "bad-reply",
        `${model} sent an empty answer.`,
        provider === "local" ? `The prompt may not fit its context. ${LARGER_CONTEXT_REMEDY}` : retryRemedy,
      ];
    case "unknown":
      return ["bad-reply", `${model} stopped before it had finished.`, retryRemedy];
  }
}

function describeNetworkError(causeText: string, { name, provider, address }: CallTarget): ErrorDescription {
  const remedy = provider === "local" ? "Check that it is running." : "Check your connection, then try again.";
  if (CERTIFICATE_PATTERN.test(causeText))
    return [
      "unreachable",
      `The certificate of ${address} is not trusted.`,
      "If your company inspects web traffic, set NODE_EXTRA_CA_CERTS to its certificate file and start Burnish again.",
    ];
  if (CONNECT_ERROR_PATTERN.test(causeText))
    return ["unreachable", `${name} could not be reached at ${address}.`, remedy];
  if (causeText.includes("NoProgressError"))
    return [
      "timeout",
      `${name} kept the connection open, but the model produced nothing for too long.`,
      "Try again, or choose another model.",
    ];
  if (TIMEOUT_PATTERN.test(causeText))
    return ["timeout", `${name} sent no data before the timeout.`, "Try again, or choose a faster model."];
  if (/terminated|fetch failed|Incomplete JSON/.test(causeText)) {
    return ["unreachable", `${name} dropped the connection before it had answered in full.`, remedy];
  }
  return [
    "bad-reply",
    `${name} sent an answer that could not be read.`,
    `Check that ${address} is the address of its API.`,
  ];
}

const LARGER_CONTEXT_REMEDY = "Give the model a larger context on its server.";
const SHORTER_PROMPT_REMEDY = "Shorten it, or choose a model with a larger context.";

function describeContextOverflow({ model, provider }: CallTarget): ErrorDescription {
  const remedy = provider === "local" ? LARGER_CONTEXT_REMEDY : SHORTER_PROMPT_REMEDY;
  return ["bad-request", `The prompt is too long for ${model}.`, remedy];
}

function describeNoVision({ model }: CallTarget): ErrorDescription {
  return ["bad-request", `${model} ${NO_VISION_MESSAGE}`, "Choose a model with vision."];
}

function describeRefusal({ model }: CallTarget): ErrorDescription {
  return ["refused", `${model} declined this request.`, "Reword the prompt or change the images."];
}

function describeInvalidEndpoint(address: string): ErrorDescription {
  return ["bad-request", `${address} does not answer as a model’s API does.`, "Check the address."];
}

function redactKeys(message: string, key: string | undefined): string {
  const text = (key ? message.replaceAll(key, "[key]") : message).replace(/\b(sk-|AIza)[\w*-]{6,}/g, "[key]");
  return createExcerpt(text, 300);
}
